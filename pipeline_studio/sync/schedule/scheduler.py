"""Starts a few processes at a time for the feeds that are due, so that no sync slows the dashboard."""

import logging
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from apscheduler.schedulers.background import BackgroundScheduler
from sqlmodel import col, select

from pipeline_studio.common.errors import AlreadySyncing, NotFound
from pipeline_studio.common.limits import MAX_AI_SECONDS
from pipeline_studio.store import catalog, pruning, spending
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.locks import feed_lock
from pipeline_studio.store.tables import Feed, Run, now
from pipeline_studio.sync.feed_sync import close_interrupted_runs
from pipeline_studio.sync.overlay.refresh import end_features
from pipeline_studio.sync.report import CANCELLING
from pipeline_studio.sync.schedule import queue, timing
from pipeline_studio.sync.schedule.alerts import has_unsent_alerts, send_alerts
from pipeline_studio.sync.schedule.due import Task
from pipeline_studio.sync.schedule.troubles import Ending, note_troubles

_TICK_SECONDS = 0.25
# Deliveries have places of their own, so that a posted job never waits for other feeds' syncs.
_AT_ONCE, _DELIVERIES_AT_ONCE = 2, 2
_SECONDS_UNTIL_SLOW = 10  # a slower process gives up its place, so that one stuck feed holds up no other
_MAX_SLOW = 4
_SECONDS_TO_NOTICE_CANCEL = 2
_SECONDS_TO_STOP = 10
_SECONDS_AFTER_A_CRASH = 60
_SECONDS_BETWEEN_RESENDS = 60
_FEATURE_CHECK_SECONDS = 10
_FIRST_PRUNING = timedelta(minutes=5)

log = logging.getLogger(__name__)


@dataclass
class _Child:
    task: Task
    process: subprocess.Popen[bytes]
    reads: list[int]  # the sources that it has yet to read, in order
    started_at: datetime = field(default_factory=now)
    signal_at: float | None = None  # for a sync that has not noticed its Cancel by then

    @property
    def is_slow(self) -> bool:
        return (now() - self.started_at).total_seconds() > _SECONDS_UNTIL_SLOW


class Scheduler:
    def __init__(self) -> None:
        self._timer = BackgroundScheduler(timezone="UTC", job_defaults={"misfire_grace_time": None})
        self._syncs: dict[int, _Child] = {}  # by feed
        self._readers: dict[int, _Child] = {}  # by source
        self._not_before: dict[int, float] = {}
        self._unreadable: set[int] = set()  # their reader broke, so the next sync reads them and reports why

    def start(self) -> None:
        logging.getLogger("apscheduler").setLevel(logging.ERROR)  # it would remark on every slow tick
        self._timer.add_job(self._tick, "interval", seconds=_TICK_SECONDS, next_run_time=now())
        self._timer.add_job(_send_unsent_alerts, "interval", seconds=_SECONDS_BETWEEN_RESENDS)
        self._timer.add_job(end_features, "interval", seconds=_FEATURE_CHECK_SECONDS)
        self._timer.add_job(pruning.daily, "interval", days=1, next_run_time=now() + _FIRST_PRUNING)
        self._timer.start()

    def stop(self) -> None:
        """Cancel the running syncs, whose AI calls end first. They go on at the next start."""
        self._timer.shutdown()
        self._reap()
        for child in self._children:
            child.process.terminate()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for reader in self._readers.values():
            _end(reader, deadline)
        for feed_id, child in self._syncs.items():
            _end(child, deadline + (MAX_AI_SECONDS if _may_have_calls_in_flight(feed_id) else 0))
            _resume_at_next_start(feed_id)

    @property
    def _children(self) -> list[_Child]:
        return [*self._syncs.values(), *self._readers.values()]

    def _tick(self) -> None:
        self._reap()
        with reading() as session:
            running = {run.feed_id: run for run in session.exec(select(Run).where(Run.status == "running"))}
            read_times = queue.read_times(session) if self._syncs else {}
            due = queue.due_feeds(session)
        for child in self._syncs.values():
            child.reads = [each for each in child.reads if read_times.get(each, child.started_at) <= child.started_at]
        for feed_id, run in running.items():
            if feed_id not in self._syncs:
                _recover_if_dead(feed_id)
            elif run.is_cancel_requested and run.stage != CANCELLING:
                _force_cancel(self._syncs[feed_id])
        for source_id in self._readers.keys() - {source_id for each in due for source_id in each.unread}:
            _force_cancel(self._readers[source_id])  # its feeds were cancelled, paused or deleted
        for each in due:
            feed_id = each.feed.id
            is_free = feed_id not in running and feed_id not in self._syncs
            if is_free and time.monotonic() >= self._not_before.get(feed_id, 0):
                self._advance(each)

    def _advance(self, due: queue.DueFeed) -> None:
        """A sync that somebody asked for reads its sources itself, to show its progress. Others wait for readers."""
        feed, unread = due.feed, due.unread
        being_read = {child.reads[0] for child in self._children if child.reads}
        # One whose destination is down must check that before it reads anything.
        reads_itself = timing.is_asked_for(feed) or timing.is_paused(feed) or not self._unreadable.isdisjoint(unread)
        is_ready = being_read.isdisjoint(unread) and (reads_itself or not unread)
        is_only_delivery = due.has_requests and not timing.is_due(feed)
        if is_ready and not is_only_delivery and self._has_room("sync"):
            self._syncs[feed.id] = _start("sync", feed.id, unread)
            self._unreadable.difference_update(unread)
        elif due.has_requests and timing.due_scope(feed, may_read=False) and self._has_room("deliver"):
            self._syncs[feed.id] = _start("deliver", feed.id, [])
        for source_id in () if reads_itself else unread:
            if source_id not in being_read and self._has_room("read"):
                after = timing.takes_reads_after(feed).isoformat()
                self._readers[source_id] = _start("read", source_id, [source_id], after)

    def _has_room(self, task: Task) -> bool:
        children, is_delivery = self._children, task == "deliver"
        slow = [each for each in children if each.is_slow][:_MAX_SLOW]
        taken = sum((each.task == "deliver") == is_delivery for each in children if each not in slow)
        return taken < (_DELIVERIES_AT_ONCE if is_delivery else _AT_ONCE)

    def _reap(self) -> None:
        for feed_id, status in _ended(self._syncs):
            if status > 0:  # it could not even record a run, so it would fail again at once
                log.error("The sync of feed %d could not start; it is tried again in a minute", feed_id)
                self._not_before[feed_id] = time.monotonic() + _SECONDS_AFTER_A_CRASH
        self._unreadable.update(source_id for source_id, status in _ended(self._readers) if status)


def _start(task: Task, number: int, reads: list[int], *more: str) -> _Child:
    command = [sys.executable, "-P", "-m", "pipeline_studio.sync.schedule.due", task, str(number), *more]
    # A group keeps Ctrl-C from it. In a session of its own, Linux would ignore its low priority.
    return _Child(task, subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0), reads)


def _ended(children: dict[int, _Child]) -> list[tuple[int, int]]:
    """Takes them out, and returns their keys and exit statuses."""
    ended = [key for key, child in children.items() if child.process.poll() is not None]
    return [(key, children.pop(key).process.returncode) for key in ended]


def _end(child: _Child, deadline: float) -> None:
    with suppress(subprocess.TimeoutExpired):
        child.process.wait(max(deadline - time.monotonic(), 0))
    child.process.kill()
    child.process.wait()


def _may_have_calls_in_flight(feed_id: int) -> bool:
    with reading() as session:
        runs = session.exec(select(Run.id).where(Run.feed_id == feed_id, Run.status == "running")).all()
        return any(spending.of_run(session.connection(), run_id).set_aside for run_id in runs)


def _resume_at_next_start(feed_id: int) -> None:
    with writing() as session:
        run = session.exec(select(Run).where(Run.feed_id == feed_id).order_by(col(Run.id).desc()).limit(1)).first()
        if run and run.status in ("running", "cancelled") and not run.is_cancel_requested:
            timing.repeat(catalog.by_id(session, Feed, feed_id), run.scope)


def _force_cancel(child: _Child) -> None:
    """A sync that waits on a server looks for no Cancel, so it gets one signal."""
    if child.signal_at is None:
        child.signal_at = time.monotonic() + _SECONDS_TO_NOTICE_CANCEL
    elif time.monotonic() > child.signal_at:
        child.signal_at = float("inf")
        child.process.terminate()


def _recover_if_dead(feed_id: int) -> None:
    with suppress(AlreadySyncing, NotFound), feed_lock(feed_id, wait_seconds=0), writing() as session:
        if run := close_interrupted_runs(session, feed_id):
            feed = catalog.by_id(session, Feed, feed_id)
            log.warning("The sync of “%s” was interrupted", feed.name)
            timing.retry_later(feed, run.scope)
            note_troubles(session, feed, Ending(Run(feed_id=feed_id, message="Its syncs keep being interrupted."), {}))


def _send_unsent_alerts() -> None:
    with reading() as session:
        feeds = catalog.every(session, Feed)
    for feed in filter(has_unsent_alerts, feeds):
        with suppress(AlreadySyncing, NotFound), feed_lock(feed.id, wait_seconds=0):
            send_alerts(feed.id)
