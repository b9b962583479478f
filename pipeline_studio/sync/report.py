"""A run's counts and failures, saved as it goes so that the dashboard can show them."""

import time
from collections.abc import Callable

from sqlalchemy import update
from sqlmodel import col

from pipeline_studio.store.database import writing
from pipeline_studio.store.tables import Failure, Run

FAILURES_KEPT = 1_000  # for each run; the ledger has every job's
_SECONDS_BETWEEN_SAVES = 0.5

Watcher = Callable[[Run], None]


class Report:
    def __init__(self, run: Run, watcher: Watcher | None = None) -> None:
        self.run = run
        self._watcher = watcher
        self._unsaved_failures: list[Failure] = []
        self._saved_at = time.monotonic()

    def fail(self, key: str, title: str, node: str, reason: str) -> None:
        self.run.failed += 1
        if self.run.failed <= FAILURES_KEPT:
            self._unsaved_failures.append(Failure(run_id=self.run.id, key=key, title=title, node=node, reason=reason))

    def enter(self, stage: str) -> None:
        self.run.stage = stage
        self.progress()

    def progress(self) -> None:
        if self._watcher:
            self._watcher(self.run)
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        with writing() as session:
            session.connection().execute(update(Run).where(col(Run.id) == self.run.id).values(self.run.model_dump()))
            session.add_all(self._unsaved_failures)
        self._unsaved_failures, self._saved_at = [], time.monotonic()
