"""One sync of one feed. This is the only place that acts on an adapter's errors."""

import logging
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import replace

from sqlmodel import Session, select

from pipeline_studio.destinations.base import Connection
from pipeline_studio.engine.nodes.base import counted
from pipeline_studio.errors import JobError, StopSync, TryAgain, UserError
from pipeline_studio.store import catalog, ledger, spending
from pipeline_studio.store.database import writing
from pipeline_studio.store.locks import feed_lock
from pipeline_studio.store.tables import Feed, Run, SourceRow, now
from pipeline_studio.sync import timing
from pipeline_studio.sync.deliver import deliver
from pipeline_studio.sync.fetch import Fetched, fetch
from pipeline_studio.sync.plan import Plan, configured_destination
from pipeline_studio.sync.rebuild import Rebuilder, rebuild_state
from pipeline_studio.sync.removals import remove
from pipeline_studio.sync.report import Report, Watcher

SOURCE = "source"

log = logging.getLogger(__name__)


def sync_feed(feed_id: int, *, allow_removals: bool = False, watcher: Watcher | None = None) -> Run:
    """Raises AlreadySyncing if a sync of this feed is running in any process."""
    with feed_lock(feed_id):
        return _Sync(feed_id, allow_removals, watcher).run()


def sync_feed_if_due(feed_id: int) -> Run | None:
    with feed_lock(feed_id):
        with writing() as session:  # another scheduler may have got here first
            is_due = timing.is_due(catalog.by_id(session, Feed, feed_id))
        return _Sync(feed_id, False, None).run() if is_due else None


def close_interrupted_runs(session: Session, feed_id: int) -> bool:
    """Call with the feed's lock held: whatever is still marked as running has died."""
    runs = session.exec(select(Run).where(Run.feed_id == feed_id, Run.status == "running")).all()
    for run in runs:
        run.status, run.message = "failed", "The sync was interrupted. The next one goes on where it stopped."
        run.ai_calls, run.ai_cached, run.ai_cost = spending.of_run(session.connection(), run.id)
    return bool(runs)


class _Sync:
    def __init__(self, feed_id: int, allow_removals: bool, watcher: Watcher | None) -> None:
        with writing() as session:
            feed = catalog.by_id(session, Feed, feed_id)
            close_interrupted_runs(session, feed_id)
            _follow_address(session, feed)
            feed.next_run_at = timing.next_regular_run(feed)
            # Where a held run has shown removals, the user's consent covers only those.
            self._allow_all = allow_removals and not ledger.confirm_removals(session, feed_id)
            self._plan = Plan.of(session, feed)
            run = Run(
                feed_id=feed_id, stage="Starting", version=self._plan.version.number if self._plan.version else None
            )
            session.add(run)
        self._report = Report(run, watcher)
        self._errors: list[str] = []
        self._notes: list[str] = []
        self._holds: list[str] = []
        self._try_again = self._source_may_recover = False

    def run(self) -> Run:
        cancelled = False
        try:
            self._work()
        except KeyboardInterrupt:
            cancelled = True
            self._notes.append("Cancelled. The next sync goes on where this one stopped")
        except (TryAgain, BrokenExecutor) as error:
            self._try_again = True
            self._errors += [str(error) if isinstance(error, TryAgain) else "A worker process died"]
            self._notes.append("Jobs stay waiting")
        except (StopSync, JobError, UserError) as error:
            self._errors.append(str(error))
        except Exception as error:
            log.exception("The sync of “%s” broke", self._plan.feed.name)
            self._errors.append(f"Unexpected {type(error).__name__}: {getattr(error, 'orig', error)!s:.300}")
        return self._finish(cancelled)

    def _work(self) -> None:
        destination = configured_destination(self._plan.feed)
        if timing.is_paused(self._plan.feed):
            destination.connect().close()
        stored = sum(self._fetch(source) for source in self._plan.sources)
        report, run = self._report, self._report.run
        if state := rebuild_state(self._plan.feed):
            rebuilder = Rebuilder(self._plan, destination, report, state)
            rebuilder.carry_on()
            self._holds += rebuilder.holds
            self._notes += rebuilder.notes
        with closing(destination.connect()) as connection:
            connection.configure()
            self._refill_if_emptied(connection)
            run.to_run += self._plan.ledger.count_pending()
            run.unchanged += max(stored - run.to_run, 0)
            report.enter("Delivering")
            if waiting := deliver(self._plan, connection, destination.limits, report):
                self._holds.append(
                    f"The AI budget of ${self._plan.feed.ai_budget:,g} for this month is reached, with "
                    f"{counted(waiting, 'job')} waiting. Raise the feed's ai_budget, or wait for next month"
                )
            report.enter("Removing")
            if held := remove(self._plan, connection, destination.limits, report, self._allow_all):
                self._holds.append(
                    f"This sync would remove {counted(held, 'document')}, so it waits for you to allow that"
                )

    def _fetch(self, source: SourceRow) -> int:
        """Returns how many of the source's stored jobs belong to the feed."""
        report, run = self._report, self._report.run
        read_before = run.read

        def show(so_far: Fetched) -> None:
            run.read = read_before + so_far.read
            report.progress()

        report.enter(f"Reading {source.name}")
        fetched = fetch(
            source.id, lambda place, title, why: report.fail(f"{source.name}, {place}", title, SOURCE, why), show
        )
        show(fetched)
        run.duplicates += fetched.duplicates
        self._holds += [f"Source “{source.name}”: {hold}" for hold in fetched.holds]
        if fetched.errors:
            self._errors.append(f"Source “{source.name}”: {'; '.join(fetched.errors)}")
            self._source_may_recover |= fetched.is_worth_retrying
            self._notes.append("Nothing is removed for what could not be read")
        failed_before = run.failed
        for key, title in self._plan.ledger.shadowed(source.id):
            mend = f"an earlier source of this feed has a job with this id. Give “{source.name}” an id_prefix"
            report.fail(key, title, SOURCE, mend)
        return fetched.stored - (run.failed - failed_before)

    def _refill_if_emptied(self, connection: Connection) -> None:
        written = self._plan.ledger.some_written()
        if written and not connection.holds_any(written):
            with writing() as session:
                feed = catalog.by_id(session, Feed, self._plan.feed.id)
                # After an edit since this sync began, its rows must stay older than the feed's generation.
                generation = feed.generation + 1
                feed.generation = generation + (feed.generation != self._plan.feed.generation)
            self._plan = replace(self._plan, feed=self._plan.feed.model_copy(update={"generation": generation}))
            self._notes.append("The destination had lost its documents, so it is filled again")

    def _finish(self, cancelled: bool) -> Run:
        run = self._report.run
        statuses = {"failed": self._errors, "cancelled": cancelled, "held": self._holds, "partial": run.failed}
        run.status = next((status for status, applies in statuses.items() if applies), "succeeded")
        if run.failed:
            self._notes.append(f"{counted(run.failed, 'job')} failed")
        if run.duplicates:
            self._notes.append(f"{counted(run.duplicates, 'record')} repeated an id; the last of each was used")
        run.message = " ".join(
            f"{sentence.rstrip('.')}." for sentence in dict.fromkeys(self._errors + self._holds + self._notes)
        )
        run.finished_at, run.stage, run.ai_cost = now(), "", round(run.ai_cost, 10)
        with writing() as session:
            feed = catalog.by_id(session, Feed, run.feed_id)
            if self._try_again:
                timing.retry_later(feed)
            elif self._source_may_recover:
                timing.retry_while_retries_last(feed)
            elif not cancelled:
                feed.failures_in_a_row = 0
        self._report.save()
        return run


def _follow_address(session: Session, feed: Feed) -> None:
    """The ledger describes one address. Documents at a former one are left there."""
    if feed.ledger_address != feed.address:
        if ledger.forget(session, feed.id):
            feed.former_address = feed.ledger_address
        feed.ledger_address = feed.address
