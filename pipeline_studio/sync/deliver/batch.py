"""Sends results to the destination in batches, keeping the ledger true at every moment."""

import time

from pipeline_studio.common.documents import encode, without_nul
from pipeline_studio.destinations.base import Connection, Delivery, Limits
from pipeline_studio.destinations.shared.isolation import FEW
from pipeline_studio.store.database import writing
from pipeline_studio.store.ledger import Entry, Work, row
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.report import Tally
from pipeline_studio.sync.transform import Result

DESTINATION = "destination"
_MAX_BATCH_SECONDS = 3

Done = tuple[Work, Result]


class Batch:
    def __init__(
        self, plan: Plan, connection: Connection, limits: Limits, tally: Tally, leaves_doubt: bool = False
    ) -> None:
        """With `leaves_doubt`, even confirmed documents stay in doubt, so the next sync writes them again."""
        self._ledger, self._version_id, self._run_id = plan.ledger, plan.version_id, tally.run.id
        self._connection, self._limits, self._tally = connection, limits, tally
        self._leaves_doubt, self._trusted = leaves_doubt, plan.trusted_generations
        self._settled: list[Done] = []  # nothing to send for these
        self._outgoing: list[Done] = []
        self._bytes = 0
        self._started_at = time.monotonic()

    def add(self, some: list[Done]) -> None:
        for work, result in some:
            is_delivered = result.output_hash == self._known_output(work)
            would_degrade = result.status == "failed" and work.present_since is not None
            if result.body is None or is_delivered or would_degrade:
                result.body = None
                self._settled.append((work, result))
            else:
                if self._bytes + result.size > self._limits.batch_bytes:
                    self.send()
                self._outgoing.append((work, result))
                self._bytes += result.size
            if len(self._outgoing) + len(self._settled) >= self._limits.batch_documents:
                self.send()
        if time.monotonic() - self._started_at > _MAX_BATCH_SECONDS:
            self.send()
        self._tally.progress()

    def send(self) -> None:
        settled, outgoing = (
            [each for each in some if each[0].key not in self._tally.pulled] for some in (self._settled, self._outgoing)
        )
        self._settled, self._outgoing, self._bytes = [], [], 0
        if settled or outgoing:
            self._record_and_write(settled, outgoing)
            self._tally.progress()
        self._started_at = time.monotonic()  # after the write, or a slow one would cut the next batch short

    def _record_and_write(self, settled: list[Done], outgoing: list[Done]) -> None:
        in_doubt = [self._entry(*each, is_in_doubt=True) for each in outgoing]
        self._ledger.record([self._entry(*each) for each in settled] + in_doubt)
        self._count(settled, written=0)
        if untried := [each for each in outgoing if each[0].node != DESTINATION]:
            self._write(untried)
        # Many that were refused before would, in one write, look like a destination that refuses everything.
        refused = [each for each in outgoing if each[0].node == DESTINATION]
        for start in range(0, len(refused), FEW):
            self._write(refused[start : start + FEW])

    def _write(self, outgoing: list[Done]) -> None:
        refusals = self._connection.write([Delivery(work.key, result.body or b"") for work, result in outgoing])
        for at, (work, result) in enumerate(outgoing if refusals else ()):
            if work.key in refusals:
                outgoing[at] = (
                    work,
                    Result("failed", None, None, DESTINATION, without_nul(refusals[work.key]), result.ends_at),
                )
        if self._leaves_doubt:
            with writing() as session:
                self._ledger.look_again(session, row.key.in_([work.key for work, _ in outgoing]))
        else:
            plain = {work.key for work, result in outgoing if result.status == "success" and not work.answer_ids}
            self._ledger.confirm(list(plain), [self._entry(*each) for each in outgoing if each[0].key not in plain])
        self._count(outgoing, written=len(outgoing) - len(refusals))

    def _known_output(self, work: Work) -> bytes | None:
        """The hash of the job's document at the destination. A full resync trusts none."""
        return work.output_hash if work.output_hash and work.generation in self._trusted else None

    def _entry(self, work: Work, result: Result, is_in_doubt: bool = False) -> Entry:
        """A result with no body leaves the job's document, if it has one, as it is."""
        is_sent, ledger = result.body is not None, self._ledger
        answer_ids = result.answer_ids
        if work.answer_ids and work.present_since and (is_in_doubt or result.status != "success"):
            answer_ids += tuple(work.answer_ids)  # the earlier document may still be there
        return Entry(
            ledger.feed_id,
            ledger.of_rebuild,
            work.key,
            work.title,
            work.job_hash,
            result.output_hash if is_sent else self._known_output(work),
            self._version_id,
            ledger.generation,
            "in_doubt" if is_in_doubt else "written" if result.status == "success" else result.status,
            work.present_since or (self._run_id if is_sent else None),
            result.node,
            result.reason,
            encode(sorted(set(answer_ids))).decode() if answer_ids else None,
            result.ends_at,
            work.source_id,
            work.patch_hash,
        )

    def _count(self, outcomes: list[Done], written: int) -> None:
        run = self._tally.run
        statuses = [result.status for _, result in outcomes]
        run.done += len(outcomes)
        run.written += written
        run.filtered += statuses.count("filtered")
        if not written:
            run.unchanged += statuses.count("success")
        for work, result in outcomes:
            if result.status == "failed":
                self._tally.fail(work.key, work.title, result.node, result.reason)
