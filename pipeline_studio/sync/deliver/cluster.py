"""Pages of jobs on a Dask cluster. Its workers read and write the same PostgreSQL database as this process."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice

from pipeline_studio.common.errors import StopSync, TryAgain
from pipeline_studio.destinations.base import Destination
from pipeline_studio.engine.ai.endpoint import Endpoint
from pipeline_studio.store.database import URL_VARIABLE, is_postgresql, writing
from pipeline_studio.store.ledger import Page
from pipeline_studio.store.locks import chunk_lock, wait_for_chunks
from pipeline_studio.store.tables import ChunkStart, Run
from pipeline_studio.sync.ai.session import current_endpoint
from pipeline_studio.sync.deliver.batch import Batch, Done
from pipeline_studio.sync.deliver.pages import CLUSTER_VARIABLE, Sink, Unfinished, run_pages
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.report import Report, Tally
from pipeline_studio.sync.transform import transformer

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.5
_SECONDS_WITHOUT_WORKERS = 15  # time for one to be restarted
_CHUNKS_PER_THREAD = 2


@dataclass(frozen=True)
class _Task:
    plan: Plan
    run_id: int
    destination: Destination | None  # None if the coordinator writes
    endpoint: Endpoint


@dataclass
class _Reply:
    tally: Tally
    unwritten: list[Done] = field(default_factory=list)
    unfinished: Unfinished = field(default_factory=Unfinished)


def run_on_cluster(
    address: str, plan: Plan, destination: Destination, pages: Sequence[Page], sink: Sink, report: Report
) -> Unfinished:
    unfinished, remaining = Unfinished(), iter(pages)
    running: set[Future[_Reply]] = set()
    with _cluster(address) as (executor, threads, require_workers):
        endpoint = current_endpoint()
        share = endpoint.model_copy(update={"concurrency": max(endpoint.concurrency // min(threads, len(pages)), 1)})
        is_local = destination.is_built_in or destination.writes_files  # only this process has that disk
        task = _Task(plan, report.run.id, None if is_local else destination, share)
        if transformer(plan.recipe).waits:  # here, so that a model is tried with a few calls, not a few for each worker
            unfinished = run_pages(plan, [next(remaining)], sink, report)
        try:
            while True:
                room = 0 if unfinished.fault else threads * _CHUNKS_PER_THREAD - len(running)
                running |= {executor.submit(_run_chunk, task, page) for page in islice(remaining, room)}
                if not running:
                    return unfinished
                ended, running = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
                for reply in map(_reply_of, ended):
                    unfinished.add(reply.unfinished)
                    report.add(reply.tally)
                    sink(reply.unwritten)
                report.progress()
                require_workers()
        finally:
            for future in running:
                future.cancel()
            wait_for_chunks(plan.feed.id)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int, Callable[[], None]]]:
    """With how many threads its workers have, and a check to make while waiting: Dask would wait for ever."""
    if not is_postgresql():
        raise StopSync(f"{CLUSTER_VARIABLE} needs a database that its workers share. Set {URL_VARIABLE} to PostgreSQL")
    try:
        from distributed import Client
    except ImportError:
        raise StopSync(f"{CLUSTER_VARIABLE} needs Dask. Install Pipeline Studio with its [cluster] extra") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        raise TryAgain(f"The Dask scheduler at {address} cannot be reached") from None
    with client:
        if not (threads := sum(client.nthreads().values())):
            raise TryAgain(f"The Dask scheduler at {address} has no workers")
        seen_at = time.monotonic()

        def require_workers() -> None:
            nonlocal seen_at
            with suppress(OSError):  # the scheduler is gone too
                if client.status == "running" and client.nthreads():
                    seen_at = time.monotonic()
            if time.monotonic() - seen_at > _SECONDS_WITHOUT_WORKERS:
                raise TryAgain(f"The Dask cluster at {address} has lost all its workers")

        yield client.get_executor(pure=False), threads, require_workers


def _reply_of(future: Future[_Reply]) -> _Reply:
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        raise TryAgain("Several of the cluster's workers died on one chunk") from None
    except CancelledError, OSError:
        raise TryAgain("The connection to the Dask scheduler was lost") from None


def _run_chunk(task: _Task, page: Page) -> _Reply:
    """Runs on a worker. Dask runs it again if that worker is lost."""
    plan, reply = task.plan, _Reply(Tally(Run(id=task.run_id, feed_id=task.plan.feed.id)))
    try:
        if not is_postgresql():
            raise StopSync(f"A worker of the cluster has no {URL_VARIABLE}. Give it the one that this server has")
        with chunk_lock(plan.feed.id):
            # A request of the lost worker's may still land, so its repeat is not the last word.
            is_repeat = _note_start(task, page)
            if task.destination is None:
                reply.unfinished = run_pages(plan, [page], reply.unwritten.extend, reply.tally, task.endpoint)
                return reply
            with closing(task.destination.connect()) as connection:
                batch = Batch(plan, connection, task.destination.limits, reply.tally, leaves_doubt=is_repeat)
                reply.unfinished = run_pages(plan, [page], batch.add, reply.tally, task.endpoint)
                batch.send()
    except (StopSync, TryAgain) as error:
        reply.unfinished.fault = error
    return reply


def _note_start(task: _Task, page: Page) -> bool:
    """Returns whether the chunk was started before. A rebuild's chunks are told from the live index's by their sign."""
    first_job = -page.job_ids[0] if task.plan.is_rebuild else page.job_ids[0]
    with writing() as session:
        run = session.get(Run, task.run_id)
        if not run or run.status != "running" or run.feed_id != task.plan.feed.id:
            raise StopSync(f"A worker's database does not know this sync. Check its {URL_VARIABLE}")
        if session.get(ChunkStart, (task.run_id, first_job)):
            return True
        session.add(ChunkStart(run_id=task.run_id, first_job=first_job))
    return False
