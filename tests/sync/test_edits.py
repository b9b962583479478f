"""The owner's last word: edits, featuring, companies and jobs added by hand."""

from datetime import timedelta

import pytest

from pipeline_studio.common.documents import decode
from pipeline_studio.common.errors import UserError
from pipeline_studio.services.jobs import companies, editing, hiding, lookup, manual, story
from pipeline_studio.store import sampling
from pipeline_studio.store.overlay.reading import View
from pipeline_studio.store.tables import now
from pipeline_studio.sync.feed_sync import sync_feed_if_due
from tests.support.clock import days_later
from tests.support.studio import chain, jobs, liquid

only_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
ACME = {"name": "Acme Inc."}


@pytest.fixture
def live(studio):
    studio.set_up([*jobs(2, company=ACME), *jobs(1, start=2, company="Zoë & Co")], every_minutes=None)
    studio.sync()
    return studio


def deliver(feed_id=1):
    run = sync_feed_if_due(feed_id)
    assert (run.status, run.scope) == ("succeeded", "edits")
    return run.done


def test_an_edit_outlasts_the_source_and_can_be_undone(live):
    editing.edit_job(1, "j0", {"title": "Chef", "locations": "Lyon, France"})
    assert (deliver(), live.delivered()["j0"]["location"]["country"]) == (1, "FR")
    live.write_jobs(jobs(3, title="Cook", pay=2))
    live.sync("--accept-lost-fields")
    assert [live.delivered()["j0"][name] for name in ("title", "pay")] == ["Chef", 2]
    assert story.story(1, "j0").edits[0].model_dump() == {"field": "title", "value": "Chef", "source_value": "Cook"}
    assert [each.key for each in lookup.find(1, "chef lyon", only="edited")] == ["j0"]
    assert live.delivered()["j0"] in [decode(body) for _, body in sampling.spread([1], 5, View(1))]
    editing.undo_edits(1, "j0")
    assert (deliver(), live.delivered()["j0"]) == (1, jobs(1, title="Cook", pay=2)[0])


@only_sqlite
def test_bad_edits_are_refused(live):
    for fields in ({"id": 1}, {"a[*]": 1}, {"a[99999]": 1}, {"a..": 1}, {"expires_at": "soon"}, {"a": "x" * 300_000}):
        with pytest.raises(UserError):
            editing.edit_job(1, "j0", fields)
    assert sync_feed_if_due(1) is None


def test_featuring_ends_by_itself(live):
    editing.feature(1, ["j1"], now().date() + timedelta(days=1))
    assert (deliver(), live.delivered()["j1"]["featured"]) == (1, True)
    with days_later(2):
        assert live.sync()["written"] == 1
    assert "featured" not in live.delivered()["j1"]


def test_a_company_is_edited_and_blocked_for_later_jobs_too(live):
    assert companies.import_companies(b"Company;Website;Size\nACME;https://acme.example;\nzoe;;big\n") == 2
    assert deliver() == 3
    assert live.delivered()["j0"]["company"] == ACME | {"url": "https://acme.example"}
    assert live.delivered()["j2"]["company"] == {"name": "Zoë & Co", "size": "big"}
    companies.put_company("acme", is_blocked=True)
    deliver()
    live.write_jobs([*jobs(1, start=2, company="Zoë & Co"), *jobs(1, start=3, company=ACME)])
    assert (live.sync()["written"], list(live.delivered()), lookup.find(1, "j3")[0].is_blocked) == (0, ["j2"], True)
    companies.put_company("acme", is_blocked=False)
    assert (deliver(), live.delivered()["j3"]["company"]["url"]) == (1, "https://acme.example")
    with pytest.raises(UserError, match="Line 3: it names no company"):
        companies.import_companies(b"company,logo\nBorel,x\n,y\n")
    assert len(companies.list_companies()) == 2


@only_sqlite
def test_a_job_is_hidden_in_all_feeds(live):
    live.set_up(name="other", every_minutes=None, destination={"type": "file", "path": "other"})
    live.sync(feed="other")
    hiding.hide(1, "j0", in_all_feeds=True)
    deliver(2)
    assert list(live.delivered()) == list(live.delivered(live.folder / "other")) == ["j1", "j2"]
    hiding.unhide(2, "j0")
    assert deliver(1) == deliver(2) == 1


def test_a_job_is_added_by_hand_and_deleted(live):
    key = manual.add_job(1, manual.NewJob(title="Chef", company="Borel", location="Berlin"))
    assert (deliver(), live.delivered()[key]["location"]["country"]) == (1, "DE")
    assert live.sync().pick("status", "unchanged") == ("succeeded", 4)
    manual.delete_job(1, key)
    deliver()
    assert key not in live.delivered()
    with pytest.raises(UserError, match="added by hand"):
        manual.delete_job(1, "j0")


@only_sqlite
def test_only_a_pipeline_that_names_first_seen_at_gets_it(live):
    assert "first_seen_at" not in live.delivered()["j0"]
    first_seen_at = story.story(1, "j0").first_seen_at
    with days_later(3):
        live.set_up(jobs(3, pay=1, company=ACME), chain(liquid('{"since": "{{ data.first_seen_at }}"}')))
        live.sync()
    assert live.delivered()["j0"] == story.story(1, "j0").document == {"since": f"{first_seen_at:%Y-%m-%dT%H:%M:%SZ}"}


def test_search_sort_and_paging(live):
    def keys(text="", **options):
        return [each.key for each in lookup.find(1, text, **options)]

    assert keys("zoe") == keys("ZOË job") == ["j2"]
    assert keys(sort="title") == keys(sort="company") == keys(sort="added", only="written") == ["j0", "j1", "j2"]
    assert keys(limit=1, offset=1) == ["j1"]
    assert keys(only="waiting") == keys(only="merged") == keys(only="hidden") == keys(only="featured") == []
