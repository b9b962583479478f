"""Taking over an index that already has documents."""

from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from pipeline_studio.cli import main
from pipeline_studio.common.errors import AlreadySyncing, UserError
from pipeline_studio.destinations.elasticsearch import index as elasticsearch_index
from pipeline_studio.destinations.meilisearch import index as meilisearch_index
from pipeline_studio.services.consent import Consent
from pipeline_studio.services.feeds import feed_specs, feed_status, saving, syncing, takeover
from pipeline_studio.services.jobs import hiding
from pipeline_studio.services.specs import FeedSpec
from pipeline_studio.store.database import reading
from pipeline_studio.store.locks import feed_lock
from pipeline_studio.store.tables import Feed
from tests.destinations.targets import THEIRS, only
from tests.support.clock import days_later
from tests.support.openrouter import ai
from tests.support.studio import branches, chain, jobs, keep, liquid

engines = only("algolia", "elasticsearch", "meilisearch")
DIVIDING = liquid('{"title": "{{ 1 | divided_by: data.n }}"}')
FAILING_AND_FILTERING = chain(keep("id", "not_equals", "filtered"), DIVIDING)


def counts(found):
    return found.own, found.replaced, found.added, found.kept, found.leftovers


def preview(form, feed_id=0):
    with reading() as session:
        plan = feed_specs.planned(session, FeedSpec.model_validate(form), session.get(Feed, feed_id))
    return takeover.preview_if_filled(plan)


@engines
def test_a_form_is_previewed_before_anything_is_saved_or_written(studio, target, monkeypatch):
    for module in (elasticsearch_index, meilisearch_index):
        monkeypatch.setattr(module, "_IDS_PER_PAGE", 500)
    studio.write_jobs(jobs(5, start=1198))
    studio.apply(sources=[{"name": "jobs", "type": "file", "path": "jobs.ndjson"}])
    form = {"name": "site", "source": ["jobs"], "destination": target.settings}
    assert preview(form) is None

    target.add_theirs([job["id"] for job in jobs(1200)])
    found = preview(form)
    assert (found.documents, counts(found)) == (1200, (0, 2, 3, 0, 1198))
    assert found.primary_key == {"algolia": "objectID", "elasticsearch": "_id"}.get(target.settings["type"], "job_key")
    assert found.examples[:2] == ["Not from a feed (j0)", "Not from a feed (j1)"]
    assert (target.sizes_of_writes(), feed_status.list_feeds()) == ([], [])

    feed_id = saving.save_feed(None, FeedSpec.model_validate(form)).id
    assert saving.save_feed(feed_id, saving.get_spec(feed_id), Consent({})).id == feed_id  # with no question
    assert takeover.remove_leftovers(feed_id, found.consent) == 1198
    assert target.documents() == [THEIRS] * 2


@engines
def test_only_what_no_job_stands_for_is_removed(studio, target):
    hashed = "old--" + "0" * 32  # a job with this identity would get another id
    target.add_theirs(["j0", "filtered", "failing", "waiting", hashed])
    ours = [{"id": each, "n": int(each != "failing")} for each in ("j0", "req/7", "é" * 300, "filtered", "failing")]
    studio.set_up(ours, FAILING_AND_FILTERING, destination=target.settings)
    assert counts(takeover.preview(1)) == (0, 1, 2, 1, 3)
    assert studio.sync().pick("written", "removed") == (3, 0)
    assert len(target.documents()) == 7

    studio.write_jobs([*ours[1:], {"id": "waiting", "n": 1}])
    found = takeover.preview(1)
    assert counts(found) == (3, 1, 0, 1, 2)
    assert found.examples == ["Not from a feed (filtered)", f"Not from a feed ({hashed})"]
    assert takeover.remove_leftovers(1, found.consent) == 2
    assert sorted(each["title"] for each in target.documents()) == ["1"] * 3 + [THEIRS["title"]] * 2


@engines
def test_consent_covers_only_what_was_shown(studio, target):
    target.add_theirs(["a", "b"])
    studio.set_up(jobs(1), destination=target.settings)
    shown = takeover.preview(1)
    assert "No job has the id of a document" in shown.notes[0]
    with feed_lock(1), pytest.raises(AlreadySyncing):
        takeover.remove_leftovers(1, shown.consent)
    target.add_theirs(["c"])
    with pytest.raises(UserError, match="none was removed"):
        takeover.remove_leftovers(1, shown.consent)
    assert len(target.documents()) == 3


@only("algolia")
def test_nothing_is_removed_while_a_source_cannot_be_read(studio, target):
    target.add_theirs(["j0"])
    studio.set_up(destination=target.settings)
    found = takeover.preview(1)
    assert "“jobs” has not been read in full" in found.obstacle
    with pytest.raises(UserError, match="not been read in full"):
        takeover.remove_leftovers(1, found.consent)
    assert target.documents() == [THEIRS]


def test_the_ledger_of_a_former_address_claims_nothing(studio, algolia):
    studio.set_up(jobs(3), destination=algolia.settings("first"))
    studio.sync()
    algolia.index("second")["records"] = {each: {"objectID": each} for each in ("j0", "j2")}
    studio.write_jobs(jobs(2))
    form = {"name": "site", "source": ["jobs"], "destination": algolia.settings("second")}
    assert counts(preview(form, 1)) == (0, 1, 1, 0, 1)


def test_a_pipeline_that_asks_a_model_is_not_run(studio, algolia):
    algolia.index("jobs")["records"] = {"j0": {"objectID": "j0"}}
    asking = chain(("ai", {"model": "some/model", "systemPrompt": "Sum up.", "userPrompt": "{{input}}"}))
    studio.set_up(jobs(2), asking, destination=algolia.settings("jobs"))
    found = takeover.preview(1)
    assert (counts(found), "was not run" in found.notes[0]) == ((0, 1, 1, 0, 0), True)


def test_integer_ids_under_the_indexs_own_primary_key(studio, meilisearch, index):
    meilisearch.do("POST", f"/indexes/{index}/documents?primaryKey=ref", [{"ref": 1}, {"ref": 2}])
    studio.set_up([{"id": 1}], destination=meilisearch.settings(index))
    found = takeover.preview(1)
    assert (found.primary_key, counts(found)) == ("ref", (0, 1, 0, 0, 1))
    takeover.remove_leftovers(1, found.consent)
    studio.sync()
    assert meilisearch.documents(index) == [{"id": 1, "ref": "1"}]


def test_colliding_ids_of_two_sources_lead_to_a_prefix(studio, meilisearch, index):
    def apply(**more):
        source = {"type": "file", "path": "jobs.ndjson"}
        feed = {"name": "site", "source": ["one", "two"], "destination": meilisearch.settings(index)}
        studio.apply(sources=[source | {"name": "one"}, source | {"name": "two", **more}], feeds=[feed])

    studio.write_jobs(jobs(2))
    apply()
    (note,) = takeover.preview(1).notes
    assert note.startswith("“two” has 2 jobs") and note.endswith("Give it an id_prefix.")
    assert "Give “two” an id_prefix" in studio.sync().errors
    apply(id_prefix="two-")
    assert takeover.preview(1).notes == []
    assert studio.sync().pick("status", "written") == ("succeeded", 2)
    assert sorted(each["job_key"] for each in meilisearch.documents(index)) == ["j0", "j1", "two-j0", "two-j1"]


def test_other_destinations_have_no_leftovers(studio):
    studio.set_up(jobs(1))
    with pytest.raises(UserError, match="has no leftovers"):
        takeover.preview(1)


def test_the_command_counts_and_removes_only_when_confirmed(studio, meilisearch, index):
    meilisearch.do("POST", f"/indexes/{index}/documents?primaryKey=ref", [{"ref": "j0"}, {"ref": "gone"}])
    studio.set_up(jobs(3), destination=meilisearch.settings(index), every_minutes=None)
    for answer, left in (("n", 2), ("y", 1)):
        result = CliRunner().invoke(main, ["takeover", "site", "--remove-leftovers"], input=answer)
        assert "“ref”: 0 its own, 1 to replace, 2 to add, 1 left over" in result.stdout
        assert len(meilisearch.documents(index)) == left


@engines
@pytest.mark.parametrize("key", ["failing", "filtered", "req/waiting"])
def test_hide_removes_the_old_document_whatever_became_of_its_job(studio, target, key):
    ours = [{"id": each, "n": int(each != "failing")} for each in ("j0", "filtered", "failing", "req/waiting")]
    studio.set_up(ours, name="before", destination=target.settings)
    studio.sync(feed="before")
    syncing.delete_feed(1)
    studio.set_up(ours, FAILING_AND_FILTERING, destination=target.settings)
    if "waiting" not in key:
        studio.sync()
    hiding.hide(2, key)
    assert len(target.documents()) == 3
    studio.sync()
    assert len(target.documents()) == 3


@engines
@pytest.mark.parametrize("ending", ["leaves", "expires"])
def test_the_old_document_goes_when_its_job_does(studio, target, ending):
    target.add_theirs(["failing", "filtered", "waiting", "foreign", "j0", "j1", "j2"])
    end = (datetime.now(UTC) + timedelta(days=2)).isoformat()
    others = [
        {"id": each, "n": int(each != "failing"), "expires_at": end} for each in ("failing", "filtered", "waiting")
    ]
    never_paid_for = [keep("id", "equals", "waiting"), ai()]
    pipeline = branches([keep("id", "not_equals", "filtered"), DIVIDING], never_paid_for, optionalPatch=True)
    studio.set_up(jobs(3, n=1) + others, pipeline, destination=target.settings)
    assert "No OpenRouter key" in studio.sync()["message"]
    assert len(target.documents()) == 7
    if ending == "leaves":
        studio.write_jobs(jobs(3, n=1))
    with days_later(3 if ending == "expires" else 0):
        assert studio.sync().pick("status", "removed") == ("succeeded", 3)
    assert sorted(each["title"] for each in target.documents()) == ["1"] * 3 + [THEIRS["title"]]


@only("algolia")
def test_many_old_documents_of_expired_jobs_are_held(studio, target):
    target.add_theirs([job["id"] for job in jobs(30)])
    studio.set_up(jobs(25, expires_at="2020-01-01") + jobs(5, start=25), destination=target.settings)
    assert (studio.sync()["status"], len(target.documents())) == ("held", 30)
    assert (studio.sync("--allow-removals")["status"], len(target.documents())) == ("succeeded", 5)
