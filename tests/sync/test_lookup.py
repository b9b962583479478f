"""“Where is this job?”, hiding a job, and a run's failures."""

import pytest

from pipeline_studio.common.errors import UserError
from pipeline_studio.services.feeds import feed_status
from pipeline_studio.services.jobs import hiding, lookup, story
from pipeline_studio.store.locks import feed_lock
from pipeline_studio.sync.fetch.source import fetch
from tests.support.studio import chain, jobs, keep, liquid

PIPELINE = chain(keep("team", "not_equals", "legal"), liquid('{"t": "{{ data.title }}", "pay": {{ data.pay }}}'))


def where(text, **options):
    return [(each.key, each.state) for each in lookup.find(1, text, **options)]


def test_every_job_is_accounted_for(studio):
    kept, legal, broken, leaving, edited = jobs(5)
    legal["team"], broken["pay"], kept["title"] = "legal", "lots", "Ärztin für Öl 100%"
    studio.set_up([kept, legal, broken, leaving, edited], PIPELINE)
    studio.sync()
    studio.write_jobs([kept, legal, broken, edited])
    studio.sync()
    studio.write_jobs([kept, legal, broken, edited | {"pay": 1}])
    fetch(1, on_failure=print)

    assert dict(where("job")) == {"j1": "filtered", "j2": "failed", "j3": "removed", "j4": "waiting"}
    assert where("ärztin ÖL") == where("%") == where("j0") == [("j0", "written")]
    assert where("", only="failed") == [("j2", "failed")]
    assert where("nothing like it") == []
    assert lookup.find(1, "j1")[0].reason == 'it does not meet: team not equals "legal"'
    assert "outside quotes" in lookup.find(1, "j2")[0].reason

    studio.apply(pipelines=[chain(liquid("{}"))])
    assert story.written_document(1, "j0") == studio.delivered()["j0"] == {"t": kept["title"], "pay": None}


def test_a_hidden_job_goes_at_once_and_stays_out(studio):
    studio.set_up(jobs(1))
    studio.sync()
    hiding.hide(1, "j0")
    assert studio.delivered() == {}

    studio.write_jobs(jobs(2, pay=5))
    studio.sync("--full")
    assert (list(studio.delivered()), where("j0")) == (["j1"], [("j0", "hidden")])
    hiding.unhide(1, "j0")
    assert studio.sync().pick("status", "written") == ("succeeded", 1)
    assert studio.delivered()["j0"]["pay"] == 5
    with pytest.raises(UserError, match="has no job"):
        hiding.hide(1, "j9")


def test_a_hidden_job_does_not_wait_for_a_hold(studio):
    studio.set_up(jobs(30))
    studio.sync()
    studio.write_jobs(jobs(2))
    with feed_lock(1):
        hiding.hide(1, "j0")
    assert studio.sync().pick("status", "removed") == ("held", 1)
    assert len(studio.delivered()) == 29
    assert "waits for you" not in lookup.find(1, "j1")[0].reason
    assert "you allow its removal" in lookup.find(1, "j2")[0].reason


def test_failures_are_grouped_and_a_rare_cause_is_not_drowned(studio):
    studio.set_up(
        [each | {"pay": f"lots of {each['id']}"} for each in jobs(1500)] + [{"id": "x", "pay": "1", "team": []}],
        chain(liquid('{"pay": {{ data.pay }}}'), liquid("{{ data.pay }}")),
    )
    studio.sync()
    groups = feed_status.failure_groups(1, jobs_each=2)
    assert [(each.node, each.count, [job.key for job in each.jobs]) for each in groups] == [
        ("n1", 1500, ["j0", "j1"]),
        ("out", 1, ["x"]),
    ]
