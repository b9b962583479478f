"""Saves one read's jobs in large transactions, and knows which stored jobs the read has met."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from pyroaring import BitMap64

from pipeline_studio.store import jobs
from pipeline_studio.store.database import checkpoint, writing_in_bulk
from pipeline_studio.store.jobs import NewJob

if TYPE_CHECKING:
    from pipeline_studio.sync.overlay.summaries import Made
    from pipeline_studio.sync.overlay.summarizing import Summary

# Every transaction rewrites pages all over the indexes, so small ones make a large store slow.
_MAX_BYTES, _MAX_JOBS, _MAX_RECORDS = 32_000_000, 15_000, 100_000
_MANY_JOBS = 50_000  # until then, smaller ones keep the writer and the workers busy at once


class JobWriter:
    """A full transaction is saved by a thread, while the read goes on."""

    def __init__(self, source_id: int) -> None:
        self.seen, self._saved = BitMap64(), BitMap64()  # row ids
        self._source_id = source_id
        self._records = 0
        self._make_pools()
        self._saving: Future[list[int]] | None = None
        self._start_over()

    def _make_pools(self) -> None:
        """If two threads took turns at saving, each would keep the memory of a transaction."""
        self._saver, self._checkpointer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    def _start_over(self) -> None:
        self._new: dict[str, tuple[int, NewJob]] = {}  # by identity, with the record's place in the read
        self._unchanged: dict[int, int] = {}  # that place, by row id
        self._summaries: Made = {}
        self._bytes = 0

    @property
    def duplicates(self) -> int:
        """True after `finish`."""
        return self._records - len(self.seen)

    def keep(self, job_id: int) -> bool:
        """Count a record that was this stored job's when it was looked up. False if the job was replaced since."""
        if self._saving:
            self._wait()
        if job_id in self._saved:
            return False
        self._records += 1
        self._unchanged[job_id] = self._records
        return True

    def add(self, job: NewJob, summary: Summary | None) -> None:
        self._records += 1
        self._new[job.key] = self._records, job
        self._bytes += len(job.body)
        if summary:
            self._summaries[job.key, job.hash] = summary

    def save_if_full(self, between_transactions: Callable[[], None]) -> None:
        """The function may write. During a transaction it would have to wait, and the workers with it."""
        is_small = len(self._saved) <= _MANY_JOBS
        max_bytes = _MAX_BYTES / 2 if is_small else _MAX_BYTES
        is_full = self._bytes >= max_bytes or len(self._new) >= _MAX_JOBS or len(self._unchanged) >= _MAX_RECORDS
        if is_full or not self._saving or self._saving.done():
            self._wait()
            between_transactions()
        if is_full:
            self._start_saving()
            if self._saved and is_small:  # a large store's indexes would be copied again each time
                self._checkpointer.submit(checkpoint)

    def finish(self) -> None:
        self._start_saving()
        self._wait()
        self.close()

    def close(self) -> None:
        """Ends the threads, so that workers can be forked. What is not yet being saved stays unsaved."""
        self._saver.shutdown()
        self._checkpointer.shutdown()
        self._make_pools()

    def _wait(self) -> None:
        if self._saving:
            job_ids, self._saving = self._saving.result(), None
            self.seen.update(job_ids)
            self._saved.update(job_ids)

    def _start_saving(self) -> None:
        self._wait()
        self.seen.update(list(self._unchanged))
        if self._new:
            self._saving = self._saver.submit(_save, self._source_id, self._new, self._unchanged, self._summaries)
        self._start_over()


def _save(source_id: int, new: dict[str, tuple[int, NewJob]], unchanged: dict[int, int], summaries: Made) -> list[int]:
    with writing_in_bulk() as session:
        stored = jobs.row_ids(session, source_id, list(new)) if unchanged else {}
        # Of two records with one id the last wins, even if that is the one already stored.
        job_ids = jobs.save(
            session, source_id, [job for at, job in new.values() if at > unchanged.get(stored.get(job.key, 0), 0)]
        )
        if summaries:
            from pipeline_studio.sync.overlay.summaries import save_for_new_jobs

            save_for_new_jobs(session, source_id, summaries)
    return job_ids
