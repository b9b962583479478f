"""Runs a feed's pending jobs, here or on a cluster, and has their documents written."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from pipeline_studio.destinations.base import Connection, Destination
from pipeline_studio.errors import StopSync, TryAgain
from pipeline_studio.store.ledger import Page
from pipeline_studio.store.spending import Spent
from pipeline_studio.sync.batch import Batch, Done
from pipeline_studio.sync.executors import Chunk, map_chunks
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.report import Report, Tally
from pipeline_studio.sync.transform import transform_stored, transform_stored_asking, transformer

if TYPE_CHECKING:
    from pipeline_studio.engine.ai.endpoint import Endpoint

CLUSTER_VARIABLE = "PIPELINE_STUDIO_CLUSTER"
_PAGES_AHEAD = 12  # they keep the workers busy while a batch is sent

Sink = Callable[[list[Done]], None]
Unfinished = tuple[int, StopSync | TryAgain | None]  # how many jobs wait for a model, and its fault if it had one


def deliver(plan: Plan, destination: Destination, connection: Connection, report: Report, stage: str) -> int:
    """Returns how many jobs are left waiting for the AI budget."""
    report.pulled.clear()
    pages = plan.ledger.pending()
    report.run.to_run += sum(len(page.job_ids) for page in pages)
    report.enter(stage)
    batch = Batch(plan, connection, destination.limits, report)
    if pages and (address := os.environ.get(CLUSTER_VARIABLE)):
        from pipeline_studio.sync.cluster import run_on_cluster

        waiting, fault = run_on_cluster(address, plan, destination, pages, batch.add, report)
    else:
        waiting, fault = run_pages(plan, pages, batch.add, report)
    batch.send()
    if fault:
        raise fault
    return waiting


def run_pages(
    plan: Plan, pages: Sequence[Page], sink: Sink, tally: Tally, endpoint: "Endpoint | None" = None
) -> Unfinished:
    if not pages:
        return 0, None
    if transformer(plan.recipe).waits:
        return _run_asking(plan, pages, sink, tally, endpoint)
    chunks = (Chunk(*plan.ledger.work(page)) for page in pages)
    with closing(map_chunks(partial(transform_stored, plan.recipe), chunks, _PAGES_AHEAD)) as results:
        for work, page_results in results:
            sink(list(zip(work, page_results, strict=True)))
    return 0, None


def _run_asking(plan: Plan, pages: Sequence[Page], sink: Sink, tally: Tally, endpoint: "Endpoint | None") -> Unfinished:
    # Other syncs start faster without these libraries.
    from pipeline_studio.sync.ai_accounts import Payer, StoredAccounts
    from pipeline_studio.sync.ai_session import ai_session

    run, recipe, waiting = tally.run, plan.recipe, 0
    unanswered: list[Done] = []  # failures only if no outage follows
    accounts = StoredAccounts(Payer(plan.feed.id, run.id, plan.feed.fresh_after))
    accounts.total = Spent(run.ai_calls, run.ai_cached, run.ai_cost)  # a rebuild may have come first
    pending = (each for page in pages for each in zip(*plan.ledger.work(page), strict=True))
    try:
        with ai_session(accounts, endpoint) as session:
            for ended in session.as_they_end(
                lambda each: transform_stored_asking(recipe, session.service, each[1]), pending
            ):
                done = [(work, result) for (work, _), result in ended if result]
                waiting += len(ended) - len(done)
                unanswered += (each for each in done if each[1].may_be_outage)
                run.ai_calls, run.ai_cached, run.ai_cost = accounts.total
                sink([each for each in done if not each[1].may_be_outage])
    finally:
        run.ai_calls, run.ai_cached, run.ai_cost = accounts.total
    if not session.service.fault:
        sink(unanswered)
    return waiting, session.service.fault
