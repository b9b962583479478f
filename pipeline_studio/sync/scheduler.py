"""Starts due feeds, each in a process of its own, so that no sync slows the dashboard or another feed."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import timedelta

from apscheduler.schedulers.background import BackgroundScheduler
from sqlmodel import col, select

from pipeline_studio.store import answers, catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.locks import AlreadySyncing, feed_lock
from pipeline_studio.store.tables import Feed, Run, now
from pipeline_studio.sync import timing
from pipeline_studio.sync.feed_sync import close_interrupted_runs

_TICK_SECONDS = 1
_MOST_AT_ONCE = 8
_SECONDS_TO_STOP = 10
_SECONDS_AFTER_A_CRASH = 60


class Scheduler:
    def __init__(self) -> None:
        self._timer = BackgroundScheduler(timezone="UTC")
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._not_before: dict[int, float] = {}
        self._ticking = threading.Lock()

    def start(self) -> None:
        self._timer.add_job(self.tick, "interval", seconds=_TICK_SECONDS, next_run_time=now(), misfire_grace_time=None)
        self._timer.add_job(answers.prune, "interval", days=1, next_run_time=now() + timedelta(minutes=5))
        self._timer.start()

    def stop(self) -> None:
        """Cancel the running syncs. They go on at the next start."""
        self._timer.shutdown()
        running = {feed_id: process for feed_id, process in self._processes.items() if process.poll() is None}
        for process in running.values():
            process.terminate()
        for feed_id, process in running.items():
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_STOP)
            process.kill()
            with writing() as session:
                if feed := session.get(Feed, feed_id):
                    feed.next_run_at = now()

    def tick(self) -> None:
        with self._ticking:
            self._reap()
            with reading() as session:
                running = set(session.exec(select(Run.feed_id).where(Run.status == "running")))
                due = session.exec(
                    select(Feed.id).where(col(Feed.next_run_at) <= now()).order_by(col(Feed.next_run_at))
                ).all()
            for feed_id in running - self._processes.keys():
                _recover_if_dead(feed_id)
            for feed_id in due:
                is_free = feed_id not in running and feed_id not in self._processes
                if (
                    is_free
                    and len(self._processes) < _MOST_AT_ONCE
                    and time.monotonic() >= self._not_before.get(feed_id, 0)
                ):
                    command = [sys.executable, "-P", "-m", "pipeline_studio.sync.due", str(feed_id)]
                    self._processes[feed_id] = subprocess.Popen(
                        command, stdin=subprocess.DEVNULL, start_new_session=True
                    )

    def _reap(self) -> None:
        for feed_id, process in list(self._processes.items()):
            if process.poll() is not None:
                del self._processes[feed_id]
                if process.returncode > 0:  # it could not even record a run, so it would fail again at once
                    self._not_before[feed_id] = time.monotonic() + _SECONDS_AFTER_A_CRASH


def _recover_if_dead(feed_id: int) -> None:
    with suppress(AlreadySyncing), feed_lock(feed_id, wait_seconds=0), writing() as session:
        if close_interrupted_runs(session, feed_id):
            timing.retry_later(catalog.by_id(session, Feed, feed_id))
