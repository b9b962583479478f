from datetime import timedelta

from pipeline_studio.operations.feed_status import get_feed
from pipeline_studio.operations.feeds import request_sync
from pipeline_studio.store.tables import now
from pipeline_studio.sync.scheduler import Scheduler
from pipeline_studio.sync.timing import is_paused
from tests.support.servers import Meilisearch, wait_until
from tests.support.studio import jobs


def statuses(feed_id):
    return [run.status for run in get_feed(feed_id, runs=10).runs]


def minutes_to_next_run(feed_id):
    return round((get_feed(feed_id).feed.next_run_at - now()) / timedelta(minutes=1))


def test_a_due_feed_runs_once_even_with_two_schedulers(studio):
    studio.set_up(jobs(3), every_minutes=30)
    studio.set_up(name="manual", every_minutes=None, destination={"type": "builtin"})
    schedulers = [Scheduler(), Scheduler()]
    for scheduler in schedulers:
        scheduler.start()
    try:
        wait_until(lambda: statuses(1) == ["succeeded"])
        assert statuses(2) == []
        request_sync(2)
        wait_until(lambda: statuses(2) == ["succeeded"])
        assert (statuses(1), minutes_to_next_run(1), len(studio.delivered())) == (["succeeded"], 30, 3)
    finally:
        for scheduler in schedulers:
            scheduler.stop()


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
