"""A run's counts and failures, saved as it goes so that the dashboard can show them."""

import time
from collections.abc import Callable
from typing import Any

from sqlalchemy import bindparam, update
from sqlmodel import col

from pipeline_studio.common.documents import without_nul
from pipeline_studio.common.errors import TryAgain
from pipeline_studio.common.text.causes import cause_of
from pipeline_studio.store.database import writing, writing_without_fsync
from pipeline_studio.store.tables import Failure, Run, now

CANCELLING = "Cancelling"
FAILURES_KEPT = 1_000  # for each run; the ledger has every job's
_FAILURES_KEPT_PER_CAUSE = 20
_MAX_CAUSES = 100
_OTHER_CAUSES = ("", "other causes")
_SECONDS_BETWEEN_SAVES = 0.5
_SUMMED = ("done", "unchanged", "filtered", "written", "ai_calls", "ai_cached", "ai_cost", "ai_set_aside")
_SAVE = (
    update(Run)
    .where(col(Run.id) == bindparam("run_id"), col(Run.status) == "running")
    .returning(col(Run.is_cancel_requested))
)

Watcher = Callable[[Run], None]
Failed = tuple[str, str, str, str]  # identity, title, node, reason


class Cancelled(KeyboardInterrupt):
    """The user pressed Cancel, which ends a sync as Ctrl-C does."""


class Tally:
    """The counts of some of a run's work."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.failures: list[Failed] = []
        self.pulled: set[str] = set()  # hidden during this run, so what it read of their rows no longer holds

    def fail(self, *failed: str) -> None:
        key, title, node, reason = map(without_nul, failed)
        self.failures.append((key, title, node, reason))

    def progress(self) -> None:
        pass


class Report(Tally):
    def __init__(self, run: Run, watcher: Watcher | None = None) -> None:
        super().__init__(run)
        self.between_steps: Callable[[], None] | None = None
        self._watcher = watcher
        self._causes: dict[tuple[str, str], int] = {}
        self._unsaved: list[Failure] = []
        self._saved_at = time.monotonic()

    def fail(self, *failed: str) -> None:
        key, title, node, reason = map(without_nul, failed)
        cause: Any = (node, cause_of(reason))
        is_other = cause not in self._causes and len(self._causes) >= _MAX_CAUSES
        place = self._count(_OTHER_CAUSES, _OTHER_CAUSES, 1) if is_other else self._count(cause, (node, reason), 1)
        if self.run.failed <= FAILURES_KEPT or self.run.causes[place][-1] <= _FAILURES_KEPT_PER_CAUSE:
            self._unsaved.append(
                Failure(run_id=self.run.id, key=key, title=title, node=node, reason=reason, cause=place)
            )

    def count_unlisted(self, failures: int) -> None:
        if failures:
            self._count(_OTHER_CAUSES, _OTHER_CAUSES, failures)

    def _count(self, cause: tuple[str, str], example: tuple[str, str], failures: int) -> int:
        """Returns the cause's place in the run's list."""
        place = self._causes.setdefault(cause, len(self._causes))
        if place == len(self.run.causes):
            self.run.causes.append([*example, 0])
        self.run.causes[place][-1] += failures
        self.run.failed += failures
        return place

    def add(self, tally: Tally) -> None:
        for name in _SUMMED:
            setattr(self.run, name, getattr(self.run, name) + getattr(tally.run, name))
        for failed in tally.failures:
            self.fail(*failed)

    def enter(self, stage: str) -> None:
        self.run.stage, self.run.stage_started_at = stage, now()
        self._saved_at = 0
        self.progress()

    def progress(self) -> None:
        """Called between steps. Raises Cancelled if the user has asked for that."""
        if self._watcher:
            self._watcher(self.run)
        if time.monotonic() - self._saved_at < _SECONDS_BETWEEN_SAVES:
            return
        is_cancel_requested = self.save()
        if is_cancel_requested is None:
            raise TryAgain("The connection to the database broke, and another sync took over")
        if is_cancel_requested:
            self.run.stage = CANCELLING
            self.save()
            raise Cancelled
        if self.between_steps:
            self.between_steps()

    def save(self) -> bool | None:
        """Returns whether the user wants the run cancelled; None if it has been closed."""
        values = self.run.model_dump(exclude={"id", "is_cancel_requested"}) | {"run_id": self.run.id}
        with writing() if self.run.finished_at else writing_without_fsync() as session:
            is_cancel_requested: bool | None = session.connection().scalar(_SAVE, values)
            session.add_all(self._unsaved)
        self._unsaved, self._saved_at = [], time.monotonic()
        return is_cancel_requested
