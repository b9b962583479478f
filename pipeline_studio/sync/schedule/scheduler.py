"""Starts due feeds, each in a process of its own, so that no sync slows the dashboard or another feed."""

import logging
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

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
from pipeline_studio.sync.schedule import timing
from pipeline_studio.sync.schedule.alerts import has_unsent_alerts, send_alerts
from pipeline_studio.sync.schedule.troubles import Ending, note_troubles

_TICK_SECONDS = 0.5
_MAX_CONCURRENT = 8
_SECONDS_UNTIL_SLOW = 60  # a slower sync no longer counts as one of those
_SECONDS_TO_NOTICE_CANCEL = 2
_SECONDS_TO_STOP = 10
_SECONDS_AFTER_A_CRASH = 60
_SECONDS_BETWEEN_RESENDS = 60
_FEATURE_CHECK_SECONDS = 10
_FIRST_PRUNING = timedelta(minutes=5)

log = logging.getLogger(__name__)


@dataclass
class _Child:
    process: subprocess.Popen[bytes]
    started_at: float
    signal_at: float | None = None  # for a sync that has not noticed its Cancel by then


class Scheduler:
    def __init__(self) -> None:
        self._timer = BackgroundScheduler(timezone="UTC", job_defaults={"misfire_grace_time": None})
        self._children: dict[int, _Child] = {}
        self._not_before: dict[int, float] = {}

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
        for child in self._children.values():
            child.process.terminate()
        stopped_at = time.monotonic()
        for feed_id, child in self._children.items():
            deadline = stopped_at + _SECONDS_TO_STOP + (MAX_AI_SECONDS if _may_have_calls_in_flight(feed_id) else 0)
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(max(deadline - time.monotonic(), 0))
            child.process.kill()
            child.process.wait()
            _resume_at_next_start(feed_id)

    def _tick(self) -> None:
        self._reap()
        is_due = ((col(Feed.next_run_at) <= now()) | (col(Feed.deliver_at) <= now())) & ~col(Feed.is_paused_by_user)
        with reading() as session:
            running = {run.feed_id: run for run in session.exec(select(Run).where(Run.status == "running"))}
            due = session.exec(select(Feed.id).where(is_due).order_by(col(Feed.next_run_at))).all()
        for feed_id, run in running.items():
            if feed_id not in self._children:
                _recover_if_dead(feed_id)
            elif run.is_cancel_requested and run.stage != CANCELLING:
                _force_cancel(self._children[feed_id])
        for feed_id in due:
            if feed_id not in running and self._may_start(feed_id):
                command = [sys.executable, "-P", "-m", "pipeline_studio.sync.schedule.due", str(feed_id)]
                # A group keeps Ctrl-C from it. In a session of its own, Linux would ignore its low priority.
                process = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0)
                self._children[feed_id] = _Child(process, time.monotonic())

    def _may_start(self, feed_id: int) -> bool:
        moment = time.monotonic()
        recent = sum(moment - child.started_at < _SECONDS_UNTIL_SLOW for child in self._children.values())
        return feed_id not in self._children and recent < _MAX_CONCURRENT and moment >= self._not_before.get(feed_id, 0)

    def _reap(self) -> None:
        for feed_id, child in list(self._children.items()):
            if (status := child.process.poll()) is not None:
                del self._children[feed_id]
                if status > 0:  # it could not even record a run, so it would fail again at once
                    log.error("The sync of feed %d could not start; it is tried again in a minute", feed_id)
                    self._not_before[feed_id] = time.monotonic() + _SECONDS_AFTER_A_CRASH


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
