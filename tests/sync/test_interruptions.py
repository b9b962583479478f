"""The ledger stays true wherever a sync breaks."""

import json
import os

import psutil
import pytest

from pipeline_studio.services.feeds.feed_status import get_feed
from pipeline_studio.store.ledger import Ledger
from pipeline_studio.store.ledger.removals import Removals
from pipeline_studio.store.locks import feed_lock
from tests.support.preloaded import forked_sync
from tests.support.servers import wait_until
from tests.support.studio import chain, jobs, liquid

LOOPING = liquid('{% for i in (1..data.rounds) %}{% assign n = data.title | append: i %}{% endfor %}{"n": "{{ n }}"}')


def sync_breaking_before_the_commit(studio, owner, method, call):
    """The destination has confirmed, and the process is stopped before the ledger hears of it."""
    real, calls = getattr(owner, method), []

    def breaking(*arguments):
        calls.append(method)
        if len(calls) == call:
            raise KeyboardInterrupt
        real(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, method, breaking)
        assert studio.sync()["status"] == "cancelled"


def test_a_write_in_doubt_is_undone_when_the_job_reverts_or_leaves(studio):
    a, b, c = jobs(3)
    studio.set_up([a, b])
    studio.sync()
    studio.write_jobs([a | {"title": "Briefly"}, b, c])
    sync_breaking_before_the_commit(studio, Ledger, "confirm", call=1)
    assert len(studio.delivered()) == 3

    studio.write_jobs([a, b])
    assert studio.sync().pick("written", "removed") == (1, 1)
    assert studio.delivered() == {"j0": a, "j1": b}


def test_a_removal_in_doubt_is_undone_when_the_job_returns(studio):
    a, b = jobs(2)
    studio.set_up([a, b])
    studio.sync()
    studio.write_jobs([a])
    sync_breaking_before_the_commit(studio, Removals, "removed", call=1)
    assert studio.delivered() == {"j0": a}

    studio.write_jobs([a, b])
    studio.sync()
    assert studio.delivered() == {"j0": a, "j1": b}


def test_a_killed_sync_goes_on_where_it_stopped(studio, gatekeeper):
    studio.set_up(jobs(3_000, rounds=1), chain(LOOPING), destination=gatekeeper.settings())
    gatekeeper.fault = lambda request: gatekeeper.hold() if gatekeeper.documents else None
    with forked_sync() as process:
        wait_until(lambda: gatekeeper.is_holding_one)
        process.kill()
    gatekeeper.recover()
    gatekeeper.release()

    assert 0 < studio.sync()["written"] < 3_000
    assert gatekeeper.documents == {f"j{n}": {"n": f"Job {n}1"} for n in range(3_000)}


def test_no_second_sync_starts(studio):
    studio.set_up(jobs(1))
    with feed_lock(1):
        report = studio.sync()
    assert report.pick("status", "written") == ("failed", 0)
    assert "is running" in report["message"]


@pytest.mark.skipif(os.cpu_count() == 1, reason="one core gets no workers")
def test_a_killed_worker_ends_the_sync_and_loses_nothing(studio):
    records = jobs(4_000, rounds=1)
    # The first thousand are run without workers. Of the others, a few would keep those busy for long.
    slow = [job | {"rounds": 100_000} if at >= 1_000 and at % 10 == 0 else job for at, job in enumerate(records)]
    studio.set_up(slow, chain(LOOPING))
    with forked_sync() as process:
        wait_until(lambda: (runs := get_feed(1).runs) and runs[0].stage == "Delivering")
        wait_until(psutil.Process(process.pid).children)[0].kill()
        assert "A worker process died" in json.loads(process.communicate()[0])["message"]
    studio.write_jobs(records)
    studio.sync()
    assert len(studio.delivered()) == 4_000
