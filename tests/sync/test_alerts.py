import json

import pytest

from pipeline_studio.services.admin import alert_settings
from pipeline_studio.services.feeds import feed_status
from pipeline_studio.sync.schedule import scheduler
from tests.support.clock import scheduling
from tests.support.destination_stand_ins import Reply
from tests.support.receiver import Listener
from tests.support.servers import Meilisearch, wait_until
from tests.support.studio import chain, jobs, liquid


@pytest.fixture
def listener():
    with Listener().running() as server:
        alert_settings.save_alert_settings({"url": f"{server.url}/hook/secret-part"})
        yield server


def test_a_hold_is_told_once_and_so_is_its_end(studio, listener):
    studio.set_up(jobs(30), name="<!channel>")
    studio.sync(feed="<!channel>")
    studio.write_jobs([])
    studio.sync(feed="<!channel>")
    studio.sync(feed="<!channel>")
    assert listener.alerts[0]["text"].startswith("Pipeline Studio, feed “&lt;!channel&gt;”: This sync would remove 30")
    assert listener.heard() == [("trouble", "held")]
    studio.write_jobs(jobs(30))
    studio.sync(feed="<!channel>")
    assert listener.heard() == [("recovered", "held")]
    assert "secret-part" not in json.dumps(alert_settings.alert_form())


def test_a_spike_lasts_until_the_jobs_are_mended(studio, listener):
    studio.set_up(jobs(9, pay="lots") + jobs(20, start=9), chain(liquid('{"pay": {{ data.pay }}}')))
    studio.sync()
    assert listener.heard() == []
    studio.write_jobs(jobs(29, pay="lots"))
    studio.sync()
    assert studio.sync()["status"] == "succeeded"
    assert listener.heard() == [("trouble", "failures")]
    assert "20 jobs failed" in feed_status.get_feed(1).feed.troubles["failures"]
    studio.write_jobs(jobs(9, pay="lots") + jobs(20, start=9))
    studio.sync()
    assert listener.heard() == [("recovered", "failures")]


def test_a_pause_is_told_and_so_is_the_resumption(studio, listener):
    server = Meilisearch(studio.folder)
    studio.set_up(jobs(3), destination=server.settings("jobs"))
    for _ in range(4):
        studio.sync()
    assert listener.heard() == []
    studio.sync()
    assert listener.heard() == [("trouble", "paused")]
    with server.running():
        studio.sync()
    assert listener.heard() == [("recovered", "paused")]


def test_an_alert_that_could_not_be_sent_is_sent_later(studio, listener):
    studio.set_up()
    listener.fault = lambda request: Reply(503)
    for _ in range(3):
        studio.sync()
    listener.recover()
    studio.sync()
    assert listener.heard() == [("trouble", "source")]


def test_the_scheduler_sends_it_when_no_sync_follows(studio, listener, monkeypatch):
    monkeypatch.setattr(scheduler, "_SECONDS_BETWEEN_RESENDS", 0.1)
    studio.set_up(every_minutes=None)
    listener.fault = lambda request: Reply(503)
    for _ in range(3):
        studio.sync()
    listener.recover()
    with scheduling():
        wait_until(lambda: feed_status.get_feed(1).feed.alerted)
    assert listener.heard() == [("trouble", "source")]
    assert len(feed_status.get_feed(1, runs=9).runs) == 3
