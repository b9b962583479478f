"""Runs the pending jobs and writes their documents, keeping the ledger true at every moment."""

import itertools
import time
from contextlib import closing
from functools import partial
from typing import Any

from pipeline_studio.destinations.base import Connection, Delivery, Limits
from pipeline_studio.store.ledger import Work
from pipeline_studio.store.spending import Spent
from pipeline_studio.sync.ai_accounts import Payer, StoredAccounts
from pipeline_studio.sync.executors import Chunk, map_chunks
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.report import Report
from pipeline_studio.sync.transform import Result, transform_stored, transform_stored_asking, transformer

DESTINATION = "destination"
_SECONDS_TO_FILL_A_BATCH = 3


def deliver(plan: Plan, connection: Connection, limits: Limits, report: Report) -> int:
    """Returns how many jobs are left waiting for the AI budget."""
    batch, recipe = _Batch(plan, connection, limits, report), plan.recipe
    if transformer(recipe).waits:
        return _deliver_asking(plan, batch, report)
    with closing(map_chunks(partial(transform_stored, recipe), map(_chunk, plan.ledger.pending()))) as results:
        for page, page_results in results:
            for work, result in zip(page, page_results, strict=True):
                batch.add(work, result)
            batch.send_if_old()
    batch.send()
    return 0


def _deliver_asking(plan: Plan, batch: "_Batch", report: Report) -> int:
    from pipeline_studio.sync.ai_session import ai_session  # other syncs start faster without its libraries

    run, recipe, waiting = report.run, plan.recipe, 0
    unanswered: list[tuple[Work, Result]] = []  # failures only if no outage follows
    accounts = StoredAccounts(Payer(plan.feed.id, run.id, plan.feed.fresh_after))
    accounts.total = Spent(run.ai_calls, run.ai_cached, run.ai_cost)  # a rebuild may have come first
    try:
        with ai_session(accounts) as session:
            pending = itertools.chain.from_iterable(plan.ledger.pending())
            for page in session.as_they_end(
                lambda work: transform_stored_asking(recipe, session.service, work.body), pending
            ):
                for work, result in page:
                    if result is None:
                        waiting += 1
                    elif result.may_be_outage:
                        unanswered.append((work._replace(body=b""), result))
                    else:
                        batch.add(work, result)
                run.ai_calls, run.ai_cached, run.ai_cost = accounts.total
                batch.send_if_old()
                report.progress()
    finally:
        run.ai_calls, run.ai_cached, run.ai_cost = accounts.total
    for work, result in () if session.service.fault else unanswered:
        batch.add(work, result)
    batch.send()
    session.raise_fault()
    return waiting


def _chunk(page: list[Work]) -> Chunk[list[Work]]:
    bodies = [work.body for work in page]
    return Chunk(page, bodies, sum(map(len, bodies)))


class _Batch:
    def __init__(self, plan: Plan, connection: Connection, limits: Limits, report: Report) -> None:
        self._ledger, self._version_id, self._run_id = plan.ledger, plan.version_id, report.run.id
        self._connection, self._limits, self._report = connection, limits, report
        self._start_over()

    def _start_over(self) -> None:
        self._settled: list[tuple[Work, Result]] = []  # nothing to send for these
        self._outgoing: list[tuple[Work, Result, Delivery]] = []
        self._bytes = 0
        self._started_at = time.monotonic()

    def add(self, work: Work, result: Result) -> None:
        work = work._replace(body=b"")  # a batch holds many jobs, so only what it still needs of each
        is_delivered = result.output_hash == self._known_output(work)
        would_degrade = result.status == "failed" and work.present_since is not None
        if result.body is None or is_delivered or would_degrade:
            self._settled.append((work, result._replace(body=None)))
        else:
            if self._bytes + len(result.body) > self._limits.batch_bytes:
                self.send()
            self._outgoing.append((work, result, Delivery(work.key, result.body)))
            self._bytes += len(result.body)
        if len(self._outgoing) + len(self._settled) >= self._limits.batch_documents:
            self.send()

    def send_if_old(self) -> None:
        if time.monotonic() - self._started_at > _SECONDS_TO_FILL_A_BATCH:
            self.send()

    def send(self) -> None:
        if not self._settled and not self._outgoing:
            return
        settled = [self._row(work, result) for work, result in self._settled]
        in_doubt = [self._sent_row(work, result, "in_doubt") for work, result, _ in self._outgoing]
        self._ledger.record(settled + in_doubt)
        self._count(self._settled, written=0)
        if self._outgoing:
            refusals = self._connection.write([delivery for _, _, delivery in self._outgoing])
            rows, outcomes = [], []
            for work, result, _ in self._outgoing:
                if work.key in refusals:
                    result = Result("failed", None, None, DESTINATION, refusals[work.key])
                rows.append(self._sent_row(work, result) if result.body else self._row(work, result))
                outcomes.append((work, result))
            self._ledger.record(rows)
            self._count(outcomes, written=len(outcomes) - len(refusals))
        self._report.progress()
        self._start_over()

    def _known_output(self, work: Work) -> bytes | None:
        """The hash of the job's document at the destination. A new generation trusts none."""
        return work.output_hash if work.generation == self._ledger.generation else None

    def _row(self, work: Work, result: Result) -> dict[str, Any]:
        """The ledger row of a job whose document, if it has one, stays as it is."""
        earlier_answers = work.answer_ids or () if work.present_since and result.status != "success" else ()
        return {
            "feed_id": self._ledger.feed_id,
            "of_rebuild": self._ledger.of_rebuild,
            "key": work.key,
            "title": work.title,
            "job_hash": work.job_hash,
            "output_hash": self._known_output(work),
            "version_id": self._version_id,
            "generation": self._ledger.generation,
            "state": "written" if result.status == "success" else result.status,
            "present_since": work.present_since,
            "node": result.node,
            "error": result.reason,
            "answer_ids": sorted({*result.answer_ids, *earlier_answers}) or None,
        }

    def _sent_row(self, work: Work, result: Result, state: str | None = None) -> dict[str, Any]:
        row = self._row(work, result)
        row["present_since"] = work.present_since or self._run_id
        row["output_hash"] = None if state else result.output_hash
        row["state"] = state or row["state"]
        if state and work.answer_ids:  # while in doubt, the earlier document may still be there
            row["answer_ids"] = sorted({*work.answer_ids, *result.answer_ids})
        return row

    def _count(self, outcomes: list[tuple[Work, Result]], written: int) -> None:
        run = self._report.run
        statuses = [result.status for _, result in outcomes]
        run.done += len(outcomes)
        run.written += written
        run.filtered += statuses.count("filtered")
        if not written:
            run.unchanged += statuses.count("success")
        for work, result in outcomes:
            if result.status == "failed":
                self._report.fail(work.key, work.title, result.node, result.reason)
