"""One source that loses most of its jobs, or a field, is held like a whole feed."""

import json

import pytest

from pipeline_studio.services.admin import alert_settings
from pipeline_studio.services.feeds import syncing
from pipeline_studio.services.feeds.feed_status import get_feed
from pipeline_studio.services.sources import source_setup, webhooks
from pipeline_studio.store.database import writing
from pipeline_studio.store.tables import FillRate
from tests.support.clock import days_later
from tests.support.receiver import Listener
from tests.support.source_servers import Boards, Reply
from tests.support.studio import jobs

SECRET = "0123456789abcdef"


def post(**body):
    webhooks.receive(*webhooks.admit("jobs", SECRET), json.dumps(body).encode())


@pytest.fixture
def two_sources(studio):
    studio.write_jobs(jobs(200), "large.ndjson")
    files = [{"name": name, "type": "file", "path": f"{name}.ndjson"} for name in ("large", "small")]
    feed = {"name": "site", "source": ["large", "small"], "destination": {"type": "file", "path": "out"}}
    studio.apply(sources=files, feeds=[feed])

    def sync_with(count, *options):
        studio.write_jobs(jobs(count, start=1000), "small.ndjson")
        return studio.sync(*options)

    return sync_with


@pytest.mark.parametrize(("before", "after", "removed"), [(99, 0, 0), (21, 10, 0), (22, 11, 11), (10, 0, 10)])
def test_the_threshold_for_one_source(two_sources, before, after, removed):
    two_sources(before)
    assert two_sources(after).pick("status", "removed") == ("succeeded" if removed else "held", removed)


def test_only_that_sources_removals_wait(studio, two_sources):
    two_sources(40)
    studio.write_jobs(jobs(197), "large.ndjson")
    report = two_sources(5)
    assert report.pick("status", "removed") == ("held", 3)
    assert "remove 35 documents, most of those from “small”" in report["message"]
    assert two_sources(5)["status"] == "held"
    assert two_sources(5, "--allow-removals").pick("status", "removed") == ("succeeded", 35)


def test_taking_a_source_out_of_the_feed_is_no_loss(studio, two_sources):
    two_sources(40)
    studio.apply(feeds=[{"name": "site", "source": "large", "destination": {"type": "file", "path": "out"}}])
    assert studio.sync().pick("status", "removed") == ("succeeded", 40)


def test_the_webhook_guides_examples_are_not_held(studio):
    studio.set_up(source={"type": "webhook", "secret": SECRET})
    post(id="41", title="Warehouse Planner")
    studio.sync()
    post(jobs=[{"id": "42", "title": "Welder"}], delete=["41"])
    assert (studio.sync()["status"], list(studio.delivered())) == ("succeeded", ["42"])


def test_a_few_posted_deletions_pass_a_hold_of_many(studio):
    studio.set_up(source={"type": "webhook", "secret": SECRET})
    post(jobs=jobs(21))
    studio.sync()
    post(delete=[job["id"] for job in jobs(11)])
    assert studio.sync().pick("status", "removed") == ("held", 0)
    post(delete=[job["id"] for job in jobs(10, start=11)])
    assert (*studio.sync().pick("status", "removed"), len(studio.delivered())) == ("held", 10, 11)


def table(header, rows=20):
    return f"id,title,{header}\n" + "".join(f"{n},Job {n},Text {n}\n" for n in range(rows))


def test_a_renamed_column_is_held_until_it_is_accepted(studio):
    studio.set_up()
    studio.jobs_file.write_text(table("description"))
    studio.sync()
    live = studio.delivered()
    studio.jobs_file.write_text(table("body", rows=19))
    with Listener().running() as listener:
        alert_settings.save_alert_settings({"url": listener.url})
        for options in ((), (), ("--full",), ("--allow-removals",)):
            report = studio.sync(*options)
            assert report.pick("status", "written", "unchanged") == ("held", 0, 0)
        assert "description fell from 100% to 0% in jobs" in report["message"]
        assert studio.delivered() == {key: job for key, job in live.items() if key != "19"}
        assert listener.heard() == [("trouble", "held")]
        assert "--accept-lost-fields" in studio.command("sync", "site").stderr
        assert studio.sync("--accept-lost-fields").pick("status", "written") == ("succeeded", 19)
        assert (listener.heard(), studio.sync()["status"]) == ([("recovered", "held")], "succeeded")
    assert [sorted(each.percents) for each in source_setup.fill_rates_of(1, 9, 0)] == [
        ["body", "id", "title"],
        ["description", "id", "title"],
    ]


def test_the_hold_ends_when_the_field_is_back_and_nothing_is_sent(studio):
    studio.set_up(jobs(20, company={"name": "Oakum"}))
    studio.sync()
    studio.write_jobs(jobs(14, company={"name": " "}) + jobs(6, start=14, company={"name": "Oakum"}))
    assert "company.name fell from 100% to 30%" in studio.sync()["message"]
    studio.write_jobs(jobs(20, company={"name": "Oakum"}))
    assert studio.sync().pick("status", "written") == ("succeeded", 0)


def test_consent_covers_only_the_fields_that_were_shown(studio):
    studio.set_up(jobs(20, pay=1, team="Ops"))
    studio.sync()
    studio.write_jobs(jobs(20))
    assert "will be held: pay fell from 100% to 0% in jobs; team fell" in source_setup.refresh_source(1)
    syncing.accept_lost_fields(1, ["pay"])
    assert "changed: team fell from 100% to 0% in jobs." in studio.sync()["message"]


def test_jobs_still_expire_during_the_hold(studio):
    with days_later(-9000):
        studio.set_up([*jobs(20, pay=1), *jobs(1, start=20, expires_at="2020-01-01")])
        assert studio.sync()["written"] == 21
    studio.write_jobs([*jobs(20), *jobs(1, start=20, expires_at="2020-01-01")])
    assert studio.sync().pick("status", "removed") == ("held", 1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (jobs(10, pay=1), jobs(10, pay=1) + jobs(30, start=10)),
        (jobs(20, pay=1), jobs(10, pay=1) + jobs(10, start=10)),
        (jobs(15, pay=1) + jobs(5, start=15), jobs(20)),
        (jobs(4, pay=1), jobs(4)),
        (jobs(20, is_remote=True), jobs(20, is_remote=False)),
    ],
    ids=["new jobs lack it", "half lose it", "never nearly all", "a handful", "false is a value"],
)
def test_what_is_no_change_of_shape(studio, before, after):
    studio.set_up(before)
    studio.sync()
    studio.write_jobs(after)
    assert studio.sync()["status"] == "succeeded"


def test_with_no_live_document_there_is_nothing_to_hold(studio):
    studio.set_up(jobs(20, pay=1))
    source_setup.refresh_source(1)
    for title in ("First", "Second"):
        studio.write_jobs(jobs(20, title=title))
        assert studio.sync().pick("status", "written") == ("succeeded", 20)


def test_jobs_stored_before_any_rates_were_kept_are_compared_too(studio):
    studio.set_up(jobs(20, pay=1))
    studio.sync()
    with writing() as session:
        session.delete(session.get(FillRate, 1))
    studio.write_jobs(jobs(20))
    assert studio.sync()["status"] == "held"


def test_one_board_among_others_loses_its_descriptions(studio):
    with Boards() as boards:
        addresses = [boards.publish("greenhouse", name, range(count)) for name, count in (("oakum", 8), ("tar", 90))]
        studio.set_up(source={"type": "job_boards", "boards": addresses})
        studio.sync()
        boards.faults["/v1/boards/oakum/jobs"] = [Reply(boards._greenhouse(range(8), {"pay_transparency": "true"}))]
        boards.publish("greenhouse", "tar", range(91))
        report = studio.sync()
    assert (*report.pick("status", "written"), get_feed(1).standing()[1]) == ("held", 1, 8)
    assert "description fell from 100% to 0% in jobs (greenhouse:oakum)" in report["message"]
    assert all(job["description"] for job in studio.delivered().values())
