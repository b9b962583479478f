"""What a sync does when a source's fields are not what its feed needs, or are converted differently."""

import pytest

from pipeline_studio.services.feeds.feed_status import get_feed
from pipeline_studio.services.sources.source_details import sources_to_map
from pipeline_studio.sync.fetch import reconversion
from tests.support.openrouter import KEY, OpenRouter, ai
from tests.support.studio import chain

OLD = {"id": 1, "title": "Cook", "Location": "Plano, TX", "date_posted": "2024-05-30"}
NEW = {"id": 2, "title": "Baker", "Location": "Leeds, UK", "date_posted": "2999-01-01"}


@pytest.mark.parametrize(
    ("feed", "words", "kept"),
    [
        ({"max_age_days": 30}, "published_at, which the feed needs for its age limit", "2"),
        ({"filters": {"locations": ["United States"]}}, "location, which the feed needs for its Locations filter", "1"),
    ],
)
def test_a_raw_source_without_the_field_is_held_until_it_is_mapped(studio, feed, words, kept):
    studio.set_up([OLD, NEW], **feed)
    report = studio.sync()
    assert report.pick("status", "written", "filtered") == ("held", 0, 0)
    assert words in report["message"]
    assert [each.name for each in sources_to_map(get_feed(1).feed)] == ["jobs"]
    studio.set_up(source={"fields": "auto"}, **feed)
    assert (studio.sync()["status"], list(studio.delivered())) == ("succeeded", [kept])
    assert sources_to_map(get_feed(1).feed) == []


def test_a_new_filter_that_cannot_work_removes_nothing(studio):
    studio.set_up([OLD, NEW])
    studio.sync()
    studio.set_up(filters={"is_remote": True})
    assert studio.sync().pick("status", "removed") == ("held", 0)
    studio.write_jobs([OLD, NEW | {"is_remote": 1}])
    assert (studio.sync()["status"], list(studio.delivered())) == ("succeeded", ["2"])


@pytest.mark.parametrize(("feed", "written"), [({}, 1), ({"max_age_days": 36_500}, 0)])
def test_the_date_order_is_asked_once_and_jobs_wait_only_if_the_feed_needs_dates(studio, feed, written):
    studio.set_up([OLD | {"date_posted": "03/04/2026"}], source={"fields": "auto"}, **feed)
    report = studio.sync()
    assert (*report.pick("status", "written"), "`date_order`" in report["message"]) == ("held", written, True)
    studio.set_up(source={"fields": "auto", "date_order": "day-first"}, **feed)
    assert (studio.sync()["status"], studio.delivered()["1"]["published_at"]) == ("succeeded", "2026-04-03T00:00:00Z")


def test_jobs_with_no_title_wait(studio):
    studio.set_up([{"id": 1, "f1": "Cook"}], source={"fields": "auto"})
    assert studio.sync().pick("status", "written") == ("held", 0)
    studio.set_up(source={"fields": {"title": "f1"}})
    assert studio.sync().pick("status", "written") == ("succeeded", 1)


def test_a_sync_says_that_no_job_has_a_field(studio):
    mappings = [{"from": name, "to": name} for name in ("location", "salary")]
    studio.set_up([OLD], chain(("field_mapper", {"mappings": mappings})))
    assert "No job has the field “salary” (read by node “n1”). The jobs have" in studio.sync()["message"]
    assert studio.delivered()["1"]["location"] == "Plano, TX"
    studio.write_jobs([OLD, NEW | {"salary": 1}])
    assert studio.sync()["message"] == ""


@pytest.fixture
def model(monkeypatch):
    with OpenRouter().running() as server:
        monkeypatch.setenv("OPENROUTER_BASE_URL", server.url)
        monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
        monkeypatch.setattr("pipeline_studio.engine.ai.endpoint._catalogues", {})
        yield server


def test_a_new_conversion_pays_again_only_when_allowed(studio, model):
    studio.set_up([OLD], chain(ai()))
    studio.sync()
    live = studio.delivered()["1"]
    studio.set_up([OLD, NEW], chain(ai()), source={"fields": "auto"})
    for calls in (1, 0):  # the new job is paid for as usual
        report = studio.sync()
        assert (*report.pick("status", "ai_calls"), studio.delivered()["1"]) == ("held", calls, live)
    assert "--allow-ai-calls" in report["message"]
    assert studio.sync("--allow-ai-calls").pick("status", "ai_calls") == ("succeeded", 1)


def test_a_release_that_changes_no_prompt_asks_nothing(studio, model, monkeypatch):
    studio.set_up([OLD], chain(ai()))
    studio.sync()
    monkeypatch.setattr(reconversion, "SHAPE_VERSION", 0)
    studio.write_jobs([OLD, NEW])
    assert studio.sync().pick("status", "ai_calls") == ("succeeded", 1)
    studio.write_jobs([OLD | {"title": "Chef"}, NEW])
    assert studio.sync().pick("status", "ai_calls") == ("succeeded", 1)
