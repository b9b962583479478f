"""One sync of one feed. This is the only place that acts on an adapter's errors."""

import logging
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from dataclasses import replace

from sqlalchemy.exc import OperationalError
from sqlmodel import Session, select

from pipeline_studio.common.documents import without_nul
from pipeline_studio.common.errors import JobError, StopSync, TryAgain, UserError
from pipeline_studio.common.text.wording import counted
from pipeline_studio.destinations.base import Connection, OwnIndex, SharedIndex
from pipeline_studio.store import builtin_indexes, catalog, fill_rates, pruning, spending
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.ledger import changes, counts, removals
from pipeline_studio.store.ledger.removals import Removals
from pipeline_studio.store.locks import feed_lock, wait_for_chunks
from pipeline_studio.store.tables import Feed, HoldKind, Run, Scope, SourceRow, now
from pipeline_studio.sync.deliver import daily_rerun, existing_documents
from pipeline_studio.sync.deliver.pages import Unfinished
from pipeline_studio.sync.deliver.pending import deliver
from pipeline_studio.sync.deliver.rebuild import Rebuilder, RebuildState, rebuild_state
from pipeline_studio.sync.deliver.removals import pull_hidden, remove
from pipeline_studio.sync.fetch import absent_fields, lost_fields, reconversion
from pipeline_studio.sync.fetch.source import FailedRecord, Fetched
from pipeline_studio.sync.overlay.refresh import refresh
from pipeline_studio.sync.plan import Plan, configured_destination
from pipeline_studio.sync.report import Report, Watcher
from pipeline_studio.sync.schedule import timing
from pipeline_studio.sync.schedule.alerts import send_alerts
from pipeline_studio.sync.schedule.troubles import Ending, note_troubles
from pipeline_studio.sync.shared_reads import Read, read_source

SOURCE = "source"
_CANCELLED = "Cancelled. The next sync goes on where this one stopped"
_INTERRUPTED = "The sync was interrupted. The next one goes on where it stopped."

log = logging.getLogger(__name__)


def sync_feed(feed_id: int, *, allow_removals: bool = False, watcher: Watcher | None = None) -> Run:
    """Raises AlreadySyncing if a sync of this feed is running in any process."""
    with feed_lock(feed_id):
        return _Sync(feed_id, "sources", allow_removals, watcher).run()


def sync_feed_if_due(feed_id: int, may_read: bool = True) -> Run | None:
    with feed_lock(feed_id):
        with writing() as session:  # another scheduler may have got here first
            feed = catalog.by_id(session, Feed, feed_id)
            scope = timing.due_scope(feed, may_read)
        return _Sync(feed_id, scope, is_scheduled=True).run() if scope else None


def close_interrupted_runs(session: Session, feed_id: int) -> Run | None:
    """Call with the feed's lock held: whatever is still marked as running has died. Returns it, unless cancelled."""
    runs = session.exec(select(Run).where(Run.feed_id == feed_id, Run.status == "running")).all()
    for run in runs:
        run.status, run.message = (
            ("cancelled", f"{_CANCELLED}.") if run.is_cancel_requested else ("failed", _INTERRUPTED)
        )
        run.note_spent(spending.of_run(session.connection(), run.id))
    return next((run for run in runs if run.status == "failed"), None)


def clash_reason(source_name: str) -> str:
    return f"an earlier source of this feed has a job with this id. Give “{source_name}” an id_prefix"


class _Sync:
    def __init__(
        self,
        feed_id: int,
        scope: Scope,
        allow_removals: bool = False,
        watcher: Watcher | None = None,
        is_scheduled: bool = False,
    ) -> None:
        with writing() as session:
            feed = catalog.by_id(session, Feed, feed_id)
            close_interrupted_runs(session, feed_id)
            existing_documents.follow_address(session, feed)
            self._is_extra_try = is_scheduled and timing.is_before_retry(feed)
            self._reads_after = timing.takes_reads_after(feed) if is_scheduled else None
            if scope == "sources":
                timing.schedule(feed, timing.next_regular_run(feed))
            if scope != "edits" or not feed.delivers_all or timing.is_due(feed):
                feed.deliver_at, feed.delivers_all = None, False
            # Where a held run has shown removals, the user's consent covers only those.
            self._allow_all = allow_removals and not removals.confirm(session, feed_id)
            self._plan = plan = Plan.of(session, feed)
            run = Run(feed_id=feed_id, stage="Starting", scope=scope, revisions=plan.revisions)
            run.version = plan.version.number if plan.version else None
            session.add(run)
        self._report = Report(run, watcher)
        self._errors: list[str] = []
        self._notes: list[str] = []
        self._holds: list[tuple[HoldKind, str]] = []
        self._last_request = 0
        self._stop = ""  # the error that ended the run, if only the user can fix it
        self._try_again = self._source_may_recover = self._has_ended = False
        self._has_unread_source = scope != "sources" and not all(source.fetched_at for source in plan.sources)

    def run(self) -> Run:
        cancelled = False
        try:
            self._work()
            self._has_ended = True
        except KeyboardInterrupt:
            cancelled = True
            self._notes.append(_CANCELLED)
        except (TryAgain, BrokenExecutor, OperationalError) as error:
            self._try_again = True
            self._errors.append(_temporary_error(error))
            self._notes.append("Jobs stay waiting")
        except (StopSync, JobError, UserError) as error:
            self._stop = str(error)
        except Exception as error:
            log.exception("The sync of “%s” broke", self._plan.feed.name)
            self._stop = f"Unexpected {type(error).__name__}: {getattr(error, 'orig', error)!s:.300}"
        return self._finish(cancelled)

    def _work(self) -> None:
        self._destination = destination = configured_destination(self._plan.feed)
        report, run = self._report, self._report.run
        wait_for_chunks(run.feed_id)  # a killed sync's may still be writing
        if timing.is_paused(self._plan.feed):
            destination.connect().close()
        report.between_steps = self._pull_hidden
        if run.scope == "sources":
            reads = [self._read(source) for source in self._plan.sources]
            run.jobs = sum(each.fetched.stored for each in reads)
            with writing() as session:
                timing.follow_reads(catalog.by_id(session, Feed, run.feed_id), [each.started_at for each in reads])
        elif run.scope == "stored":
            run.jobs = sum(source.job_count for source in self._plan.sources)
        latest_change = self._refresh_overlay()
        clashes = sum(self._list_clashes(source) for source in self._plan.sources[1:])
        if state := rebuild_state(self._plan.feed):
            self._rebuild(state)
        with closing(destination.connect()) as connection:
            connection.configure()
            if (found := connection.state()) != self._plan.feed.destination_state:
                self._change_feed(destination_state=found)
                self._destination = destination.with_state(found)
            if is_whole := run.scope != "edits":
                self._refill_if_emptied(connection)
                self._look_at_documents(connection)
                run.still_failed = counts.count_still_failed(self._plan.ledger)
            left = Unfinished()
            try:
                self._deliver(connection, left)
            finally:
                pending = run.to_run + left.for_lost_fields + left.for_mapping
                run.waiting = pending - run.done
                if is_whole:
                    run.unchanged += max(run.jobs - clashes - run.merged - pending - run.still_failed, 0)
                else:
                    run.jobs = pending
            is_waiting = self._explain(left)
            if is_whole:
                self._notes.append(absent_fields.warning(self._plan))
            report.enter("Removing")
            if held := remove(self._plan, connection, destination.limits, report, self._allow_all):
                self._holds.append(("removals", held))
        if left.fault:  # only now, as closed jobs must go even while a model is out of use
            raise left.fault
        is_caught_up = not (
            is_waiting or held or clashes or (run.merged and Removals(self._plan.ledger).has_duplicates_left())
        )
        with writing() as session:
            unseen = changes.keys_after(latest_change, self._plan.ledger.source_ids)
            changes.clear_requests(session, run.feed_id, self._last_request, unseen)
            if is_whole and is_caught_up:
                feed, rows = catalog.by_id(session, Feed, run.feed_id), self._plan.ledger
                changes.advance(feed, rows.generation, rows.source_ids, latest_change)
        if run.scope == "sources" and not (self._errors or is_waiting or self._plan.feed.rebuild):
            reconversion.settle(run.feed_id, self._plan.sources)

    def _refresh_overlay(self) -> int:
        """Returns the last change that this sync deals with."""
        report, feed = self._report, self._plan.feed
        if feed.duplicates == "merge":
            report.enter("Finding duplicates")
        latest_change = refresh(self._plan, report.progress)
        with reading() as session:
            self._last_request = changes.latest_request(session, feed.id)
        up_to_request = self._last_request if report.run.scope == "edits" else None
        self._plan = replace(self._plan, overlay_change=latest_change, up_to_request=up_to_request)
        report.run.merged = counts.count_merged(self._plan.ledger) if feed.duplicates == "merge" else 0
        return latest_change

    def _deliver(self, connection: Connection, left: Unfinished) -> None:
        if self._report.run.scope != "edits" and self._plan.feed.rerun_on != (today := now().date()):
            for rerun in daily_rerun.reruns(self._plan):
                self._change_feed(caught_up={})  # the change log knows nothing of what a rerun leaves to do
                left.add(deliver(rerun, self._destination, connection, self._report, "Running jobs for today's date"))
            if not (left.for_ai or left.fault):
                self._change_feed(rerun_on=today)
        left.add(deliver(self._plan, self._destination, connection, self._report, "Delivering"))

    def _explain(self, left: Unfinished) -> bool:
        """Returns whether any job waits."""
        for reason, count in left.for_ai.items():
            self._holds.append(("budget", f"{counted(count, 'job')} waiting: {reason}"))
        if left.for_lost_fields:
            with reading() as session:
                losses = fill_rates.with_losses(session, self._plan.ledger.source_ids)
            message = (
                f"A source has changed: {lost_fields.describe(losses, self._plan.sources)}. The live documents are "
                f"kept, with {counted(left.for_lost_fields, 'job')} waiting until that is fixed or you accept it"
            )
            self._holds.append(("lost_fields", message))
        self._holds += [("mapping", each) for each in dict.fromkeys(left.mapping_holds)]
        return bool(left.for_ai or left.for_lost_fields or left.for_mapping)

    def _change_feed(self, **changed: object) -> None:
        with writing() as session:
            catalog.by_id(session, Feed, self._plan.feed.id).sqlmodel_update(changed)
        self._plan = self._plan.with_feed(**changed)

    def _look_at_documents(self, connection: Connection) -> None:
        rows = self._plan.ledger
        if isinstance(connection, OwnIndex) and rows.after_change is None:
            existing_documents.drop_unknown(rows, connection)
        if isinstance(connection, SharedIndex) and not self._plan.feed.has_looked_for_documents:
            self._report.enter("Looking at the index")
            if existing_documents.inherit(rows, connection, self._report) and not self._has_unread_source:
                self._change_feed(has_looked_for_documents=True)

    def _read(self, source: SourceRow) -> Read:
        report, run = self._report, self._report.run
        read_before = run.read

        def show(so_far: Fetched) -> None:
            run.read = read_before + so_far.read
            report.progress()

        def fail(record: FailedRecord) -> None:
            place = f"{source.name}, {record.place}"
            found = f"{place} ({record.title})" if record.title else place
            reason = f"{record.reason}. Found at: {found}" if record.key else record.reason
            report.fail(record.key or place, record.title, SOURCE, reason)

        report.enter(f"Reading {source.name}")
        read = read_source(source.id, self._reads_after, fail, show)
        fetched = read.fetched
        report.count_unlisted(read.unlisted_failures)
        show(fetched)
        run.duplicates += fetched.duplicates
        self._holds += [("scan", f"Source “{source.name}”: {hold}") for hold in fetched.holds]
        self._has_unread_source |= not fetched.stored and bool(fetched.errors or fetched.holds)
        if fetched.errors:
            self._errors.append(f"Source “{source.name}”: {'; '.join(fetched.errors)}")
            self._source_may_recover |= fetched.is_worth_retrying
            self._notes.append("Nothing is removed for what could not be read")
        return read

    def _list_clashes(self, source: SourceRow) -> int:
        clashes = self._plan.ledger.shadowed(source.id)
        for key, title in clashes:
            self._report.fail(key, title, SOURCE, clash_reason(source.name))
        return len(clashes)

    def _rebuild(self, state: RebuildState) -> None:
        rebuilder = Rebuilder(self._plan, self._destination, self._report, state)
        self._plan = self._plan.with_feed(caught_up={})  # a switch gives the feed another ledger
        rebuilder.resume()
        self._holds += rebuilder.holds
        self._notes += rebuilder.notes

    def _pull_hidden(self) -> None:
        """A hidden job does not wait for the end of a long sync. If this fails, the removals try again."""
        with suppress(TryAgain, StopSync):
            pulled = pull_hidden(self._plan.ledger, self._destination, self._report.pulled)
            self._report.run.removed += pulled

    def _refill_if_emptied(self, connection: Connection) -> None:
        written = self._plan.ledger.some_written()
        if written and not connection.holds_any(written):
            with writing() as session:
                feed = catalog.by_id(session, Feed, self._plan.feed.id)
                # After an edit since this sync began, its rows must stay older than the feed's generation.
                generation = feed.generation + 1
                feed.generation = generation + (feed.generation != self._plan.feed.generation)
            self._plan = self._plan.with_feed(generation=generation)
            self._notes.append("The destination had lost its documents, so it is filled again")

    def _finish(self, cancelled: bool) -> Run:
        run = self._report.run
        errors = [*self._errors, self._stop] if self._stop else self._errors
        statuses = {"failed": errors, "cancelled": cancelled, "held": self._holds, "partial": run.failed}
        run.status = next((status for status, applies in statuses.items() if applies), "succeeded")
        if run.failed:
            self._notes.append(f"{counted(run.failed, 'job')} failed")
        if run.still_failed:
            self._notes.append(f"{counted(run.still_failed, 'job')} failed in earlier syncs and did not change since")
        if run.duplicates:
            self._notes.append(f"{counted(run.duplicates, 'record')} repeated an id; the last of each was used")
        run.holds = list(dict.fromkeys(kind for kind, _ in self._holds))
        run.message = _sentences([*errors, *(message for _, message in self._holds), *self._notes])
        run.finished_at, run.stage = now(), ""
        run.note_spent(run.spent)  # which rounds the workers' sums
        outcome = f"{run.written:,} written, {run.removed:,} removed. {run.message}"
        log.info("Feed “%s” %s: %s", self._plan.feed.name, run.status, outcome.strip())
        try:
            self._record_end(cancelled)
        except OperationalError as error:  # the next sync finds this one interrupted
            run.status, run.message = "failed", _sentences([_temporary_error(error), "Jobs stay waiting"])
        return run

    def _record_end(self, cancelled: bool) -> None:
        run = self._report.run
        holds = {kind: _sentences([text for each, text in self._holds if each == kind]) for kind in run.holds}
        ending = Ending(run, holds, _sentences([self._stop]), self._has_ended)
        with writing() as session:
            feed = catalog.by_id(session, Feed, run.feed_id)
            if self._try_again:
                timing.retry_later(feed, run.scope, self._is_extra_try)
            elif self._source_may_recover:
                timing.retry_while_retries_last(feed, self._is_extra_try)
            elif not cancelled:
                feed.failures_in_a_row, feed.retry_at = 0, None
            note_troubles(session, feed, ending)
        self._report.save()
        pruning.after_sync(run.feed_id)
        if self._plan.ledger.after_change is None:  # it may have left a built-in index
            builtin_indexes.erase_unused()
        send_alerts(run.feed_id)


def _temporary_error(error: Exception) -> str:
    if isinstance(error, OperationalError):
        return f"Pipeline Studio's database failed: {str(error.orig).splitlines()[0]}"
    return str(error) if isinstance(error, TryAgain) else "A worker process died"


def _sentences(parts: list[str]) -> str:
    return without_nul(" ".join(f"{part.rstrip('.')}." for part in dict.fromkeys(parts) if part))
