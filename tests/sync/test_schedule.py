import json
import threading
from datetime import timedelta

import pytest
from sqlmodel import select

from pipeline_studio.services.feeds import controls
from pipeline_studio.services.feeds.feed_status import get_feed, list_feeds
from pipeline_studio.services.feeds.syncing import delete_feed, request_sync
from pipeline_studio.services.jobs import hiding
from pipeline_studio.services.sources import webhooks
from pipeline_studio.store import pruning
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Change, Departure, Failure, Run, now
from pipeline_studio.sync.feed_sync import sync_feed_if_due
from pipeline_studio.sync.schedule.timing import is_paused
from tests.support.clock import days_later, scheduling
from tests.support.preloaded import forked_sync
from tests.support.servers import Meilisearch, wait_until
from tests.support.source_servers import Website
from tests.support.studio import chain, jobs, liquid


def statuses(feed_id):
    return [run.status for run in get_feed(feed_id, runs=10).runs]


def minutes_to_next_run(feed_id):
    return round((get_feed(feed_id).feed.next_run_at - now()) / timedelta(minutes=1))


def test_a_due_feed_runs_once_even_with_two_schedulers(studio, preloader):
    studio.set_up(jobs(3), every_minutes=30)
    studio.set_up(name="manual", every_minutes=None, destination={"type": "builtin"})
    with scheduling(preloader), scheduling(preloader):
        wait_until(lambda: statuses(1) == ["succeeded"])
        assert statuses(2) == []
        request_sync(2)
        wait_until(lambda: statuses(2) == ["succeeded"])
        assert (statuses(1), minutes_to_next_run(1), len(studio.delivered())) == (["succeeded"], 30, 3)


def test_an_unreachable_destination_is_retried_then_paused_then_resumed(studio):
    server = Meilisearch(studio.folder)
    studio.set_up(jobs(3), destination=server.settings("jobs"), every_minutes=600)
    for minutes in (1, 5, 15, 60):
        assert studio.sync().pick("status", "failed") == ("failed", 0)
        assert (minutes_to_next_run(1), is_paused(get_feed(1).feed)) == (minutes, False)
    assert "cannot be reached" in studio.sync()["message"]
    assert is_paused(get_feed(1).feed)

    with server.running():
        assert studio.sync().pick("status", "written") == ("succeeded", 3)
    assert (minutes_to_next_run(1), is_paused(get_feed(1).feed)) == (600, False)


def test_posts_during_an_outage_use_up_no_retries(studio):
    secret = "0123456789abcdef"
    studio.set_up(source={"type": "webhook", "secret": secret}, destination=Meilisearch(studio.folder).settings("jobs"))
    for job in jobs(6):
        webhooks.receive(*webhooks.admit("jobs", secret), json.dumps(job).encode())
        assert sync_feed_if_due(1).status == "failed"
    assert (minutes_to_next_run(1), get_feed(1).feed.failures_in_a_row) == (1, 1)
    with days_later(1):
        sync_feed_if_due(1)
        assert minutes_to_next_run(1) == 5


@pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
@pytest.mark.parametrize("quick_jobs", [0, 3_000], ids=["inline", "on workers"])
def test_cancel_stops_a_slow_template(studio, quick_jobs):
    slow = liquid("{% for i in (1..data.n) %}{% assign a = i | plus: 1 | append: 'x' | slugify %}{% endfor %}{}")
    studio.set_up(jobs(quick_jobs, n=20) + jobs(5_000, start=quick_jobs, n=100_000), chain(slow))
    with forked_sync() as process:
        wait_until(lambda: any(run.to_run for run in get_feed(1).runs))
        controls.cancel_sync(1)
        assert json.loads(process.communicate(timeout=60)[0])["status"] == "cancelled"


def test_a_stuck_feed_holds_up_no_other_and_can_be_cancelled(studio, gatekeeper, preloader):
    gatekeeper.hold()
    studio.set_up(jobs(3), destination=gatekeeper.settings())
    with scheduling(preloader):
        wait_until(lambda: gatekeeper.is_holding_one)
        studio.set_up(name="other")
        wait_until(lambda: statuses(2) == ["succeeded"])
        assert statuses(1) == ["running"]
        controls.cancel_sync(1)
        wait_until(lambda: statuses(1) == ["cancelled"])
    assert (get_feed(1).standing()[1], minutes_to_next_run(1)) == (3, 15)


def test_a_shutdown_cancels_and_the_next_start_goes_on(studio, gatekeeper):
    gatekeeper.hold()
    studio.set_up(jobs(3), destination=gatekeeper.settings(), every_minutes=None)
    request_sync(1)
    with scheduling():
        wait_until(lambda: gatekeeper.is_holding_one)
    assert statuses(1) == ["cancelled"]
    gatekeeper.release()
    with scheduling():
        wait_until(lambda: statuses(1) == ["succeeded", "cancelled"])


def test_runs_missed_in_downtime_come_once_unless_paused(studio, preloader):
    with days_later(-3):
        studio.set_up(jobs(3))
        studio.set_up(name="paused", destination={"type": "builtin"})
    controls.pause(2)
    request_sync(2)
    with scheduling(preloader):
        wait_until(lambda: statuses(1) == ["succeeded"])
        assert (statuses(2), minutes_to_next_run(1)) == ([], 15)
        controls.resume(2)
        wait_until(lambda: statuses(2) == ["succeeded"])
    assert statuses(1) == ["succeeded"]


def test_a_killed_sync_is_noticed_and_retried(studio, gatekeeper, preloader):
    gatekeeper.hold()
    studio.set_up(jobs(3), destination=gatekeeper.settings())
    with forked_sync() as process:
        wait_until(lambda: gatekeeper.is_holding_one)
        process.kill()
    with scheduling(preloader):
        wait_until(lambda: statuses(1) == ["failed"])
    assert minutes_to_next_run(1) == 1


def test_a_command_line_sync_obeys_hide_and_then_delete(studio, gatekeeper):
    gatekeeper.seconds = 0.3
    studio.set_up(jobs(20_000), destination=gatekeeper.settings())
    with forked_sync() as process:
        wait_until(lambda: "j0" in gatekeeper.documents)
        hiding.hide(1, "j0")
        wait_until(lambda: "j0" not in gatekeeper.documents)
        assert statuses(1) == ["running"]
        delete_feed(1)
        assert json.loads(process.communicate()[0])["status"] == "cancelled"
    assert list_feeds() == []


def test_old_runs_and_their_traces_are_pruned(studio, monkeypatch):
    monkeypatch.setattr(pruning, "RUNS_KEPT", 5)
    monkeypatch.setattr(pruning, "RUNS_THAT_KEEP_FAILURES", 2)
    studio.set_up([])
    for day in range(8):
        studio.write_jobs([*jobs(5, start=day), {"title": "No id"}])
        with days_later(day * 20):
            studio.sync()
    with reading() as session:
        counts = [len(session.exec(select(table)).all()) for table in (Run, Failure, Departure, Change)]
    assert counts == [5, 2, 2, 1]


@pytest.fixture
def website():
    with Website() as server:
        server.files["/jobs"] = json.dumps([*jobs(3), {"title": "No id"}]).encode()
        yield server


def set_up_feeds(studio, website, count, *more_sources):
    sources = [{"name": "slow", "type": "url", "url": f"{website.url}/jobs"}, *more_sources]
    names = [each["name"] for each in sources]
    feeds = [
        {"name": f"f{at}", "source": names, "destination": {"type": "file", "path": f"out{at}"}} for at in range(count)
    ]
    assert studio.apply(sources=sources, feeds=feeds).exit_code == 0


def test_feeds_share_a_read_and_fall_into_step(studio, website):
    set_up_feeds(studio, website, 3)
    runs = [sync_feed_if_due(feed_id) for feed_id in (1, 2)]
    assert ([(run.read, run.written, run.failed) for run in runs], len(website.requests)) == ([(4, 3, 1)] * 2, 1)
    with days_later(5 / 1440):
        request_sync(3)
        assert (sync_feed_if_due(3).written, len(website.requests)) == (3, 2)
    with days_later(16 / 1440):  # the read of 11 minutes ago is too old
        assert all(map(sync_feed_if_due, (1, 2)))
    with days_later(21 / 1440):
        assert (sync_feed_if_due(3).unchanged, len(website.requests)) == (3, 3)
        assert len({get_feed(feed_id).feed.next_run_at for feed_id in (1, 2, 3)}) == 1
        studio.sync(feed="f0")
        assert len(website.requests) == 4


@pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
def test_feeds_wait_for_a_read_without_a_process_and_a_post_does_not_wait(studio, website, preloader):
    secret, released, answer = "0123456789abcdef", threading.Event(), website.answer
    set_up_feeds(studio, website, 2, {"name": "hook", "type": "webhook", "secret": secret})
    with days_later(-1):
        for feed_id in (1, 2):
            request_sync(feed_id)
            sync_feed_if_due(feed_id)
    website.requests.clear()
    website.answer = lambda request: released.wait(60) and answer(request)
    with scheduling(preloader):
        wait_until(lambda: website.requests)
        assert statuses(1) == statuses(2) == ["partial"]
        webhooks.receive(*webhooks.admit("hook", secret), json.dumps(jobs(1, start=9)).encode())
        wait_until(lambda: "j9" in studio.delivered(studio.folder / "out0"))
        released.set()
        wait_until(lambda: statuses(1)[0] == statuses(2)[0] == "partial" and not get_feed(2).is_due)
    assert len(website.requests) == 1
