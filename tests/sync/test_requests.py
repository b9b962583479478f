"""Reruns, syncs that read no source, and what a run records."""

import multiprocessing
import time

import pytest

from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.ledger import counts, removals
from pipeline_studio.store.ledger.counts import Totals
from pipeline_studio.store.tables import Feed
from pipeline_studio.sync import executors
from pipeline_studio.sync.feed_sync import sync_feed, sync_feed_if_due
from pipeline_studio.sync.fetch.source import fetch
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.requests import request_delivery, request_full_resync, request_jobs, request_rerun
from tests.support.studio import chain, jobs, keep, liquid


def ask(*requests):
    with writing() as session:
        for request in requests:
            request(catalog.by_id(session, Feed, 1))


def plan():
    with reading() as session:
        return Plan.of(session, catalog.by_id(session, Feed, 1))


@pytest.mark.parametrize(
    ("requests", "written"),
    [
        ([request_rerun], 0),
        ([request_rerun, request_rerun], 0),
        ([request_full_resync, request_rerun], 4),
        ([request_rerun, request_full_resync], 4),
    ],
)
def test_a_rerun_sends_only_what_changed(studio, requests, written):
    studio.set_up(jobs(5), chain())
    studio.sync()
    studio.set_up(pipeline=chain(keep("id", "not_equals", "j0")))
    ask(*requests)
    run = sync_feed(1)
    assert (run.done, run.written, run.removed) == (5, written, 1)


def test_a_delivery_reads_no_source_and_runs_only_what_was_asked(studio):
    studio.set_up(jobs(3), every_minutes=None)
    studio.sync()
    studio.write_jobs(jobs(3, pay=1))
    fetch(1, on_failure=print)
    studio.jobs_file.unlink()
    with writing() as session:
        request_jobs(session, catalog.by_id(session, Feed, 1), ["j1"])
    run = sync_feed_if_due(1)
    assert (run.status, run.scope, run.jobs, run.written) == ("succeeded", "edits", 1, 1)
    assert sync_feed_if_due(1) is None
    ask(request_delivery)
    run = sync_feed_if_due(1)
    assert (run.status, run.scope, run.jobs, run.written, run.unchanged) == ("succeeded", "stored", 3, 2, 1)
    assert (plan().feed.next_run_at, sync_feed_if_due(1)) == (None, None)


def test_held_removals_can_be_allowed_after_a_failed_sync(studio):
    studio.set_up(jobs(20))
    studio.sync()
    studio.write_jobs([])
    assert sync_feed(1).holds == ["removals"]
    studio.out.rename(studio.folder / "aside")
    studio.out.write_text("not a folder")
    assert sync_feed(1).status == "failed"
    assert list(plan().feed.holds) == ["removals"]
    with writing() as session:
        assert removals.confirm(session, 1, counts.standing(plan().ledger, None).held_by) == 20


def test_each_job_is_counted_once(studio):
    records = [*jobs(4, n=1), *jobs(3, start=4, n="x y"), *jobs(2, start=7, n=0)]
    studio.set_up(records, chain(keep("n", "not_equals", 0), liquid('{"n": {{ data.n }}}')))
    studio.sync()
    run = sync_feed(1)
    assert (run.jobs, run.unchanged, run.failed, run.still_failed) == (9, 6, 0, 3)
    assert counts.totals(plan().ledger) == Totals(written=4, waiting=0, filtered=2, failed=3, hidden=0, merged=0)
    studio.write_jobs([each | {"more": 1} if each["id"] in ("j0", "j4") else each for each in records])
    fetch(1, on_failure=print)
    assert counts.totals(plan().ledger) == Totals(written=3, waiting=2, filtered=2, failed=2, hidden=0, merged=0)
    ask(request_full_resync)
    assert counts.totals(plan().ledger) == Totals(written=0, waiting=9, filtered=0, failed=0, hidden=0, merged=0)


def test_a_run_knows_the_settings_that_it_had(studio):
    studio.set_up(jobs(1))
    run = sync_feed(1)
    assert not plan().is_changed_since(run)
    ask(lambda feed: feed.sqlmodel_update({"revision": feed.revision + 1}))
    assert plan().is_changed_since(run)


def test_the_pool_leaves_other_children_alone():
    other = multiprocessing.get_context("fork").Process(target=time.sleep, args=(30,))
    other.start()
    try:
        chunks = (executors.Chunk(number, [1] * 300) for number in range(3))
        assert list(executors.map_chunks(sum, chunks)) == [(0, 300), (1, 300), (2, 300)]
        assert other.is_alive()
    finally:
        other.kill()
