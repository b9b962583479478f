"""Fills a fresh index beside the live one, with ledger rows of its own, and then switches to it.

The feed's `rebuild` says how far it has got, so any sync carries it on.
"""

from contextlib import closing, suppress
from dataclasses import replace
from typing import Literal

from sqlmodel import Session

from pipeline_studio.common.errors import StopSync, TryAgain
from pipeline_studio.common.settings import Settings
from pipeline_studio.common.text.wording import counted
from pipeline_studio.destinations.base import Destination, Rebuild
from pipeline_studio.store import catalog, ledger
from pipeline_studio.store.database import writing
from pipeline_studio.store.ledger import counts
from pipeline_studio.store.ledger.removals import Removals
from pipeline_studio.store.tables import Feed, HoldKind
from pipeline_studio.sync.deliver.pending import deliver
from pipeline_studio.sync.deliver.removals import is_drastic, make_removals
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.report import Report

Stage = Literal["filling", "switching", "discarding"]


class Loss(Settings):
    """What a switch would take out of the index."""

    foreign: int = 0  # documents that the feed did not write
    digest: str = ""  # of the identities of its own, where they need consent


class RebuildState(Settings):
    tag: str
    stage: Stage = "filling"
    allowed: Loss = Loss()
    shown: Loss | None = None  # while it waits for consent


def rebuild_state(feed: Feed) -> RebuildState | None:
    return RebuildState.model_validate(feed.rebuild) if feed.rebuild else None


def change_state(feed: Feed, **changes: object) -> None:
    if state := rebuild_state(feed):
        feed.rebuild = state.model_copy(update=changes).model_dump()


def drop_state(session: Session, feed: Feed) -> None:
    ledger.forget(session, feed.id, of_rebuild=True)
    feed.rebuild = {}


class Rebuilder:
    def __init__(self, plan: Plan, destination: Destination, report: Report, state: RebuildState) -> None:
        self._live, self._plan = plan.ledger, replace(plan, is_rebuild=True)
        self._destination, self._report, self._state = destination, report, state
        self._fresh: Rebuild = destination.rebuild(state.tag)
        self.holds: list[tuple[HoldKind, str]] = []
        self.notes: list[str] = []

    def resume(self) -> None:
        """If this raises, the live index and its ledger are as they were, or a switch is left to finish."""
        stage = self._state.stage
        if stage == "filling":
            try:
                stage = self._fill()
            except StopSync as error:
                self._enter("discarding")
                with suppress(StopSync, TryAgain):  # the next sync tries again
                    self._discard()
                raise StopSync(f"The rebuild was given up, and the live index is as it was. {error}") from None
        if stage == "switching":
            self._switch()
        elif stage == "discarding":
            self._discard()

    def _fill(self) -> Stage:
        plan, limits, rows = self._plan, self._destination.limits, self._plan.ledger
        self._fresh.prepare()
        with closing(self._fresh.connect()) as connection:
            connection.configure()
            if (written := rows.some_written()) and not connection.holds_any(written):
                with writing() as session:
                    ledger.forget(session, plan.feed.id, of_rebuild=True)
            left = deliver(plan, self._destination, connection, self._report, "Filling a fresh index")
            if left.fault:
                raise left.fault
            removals = Removals(rows)
            removals.tidy()
            make_removals(removals, connection, limits, self._report)
        if waiting := rows.count_pending():
            causes: dict[HoldKind, object] = {
                "budget": left.for_ai,
                "lost_fields": left.for_lost_fields,
                "mapping": left.for_mapping,
                "rebuild": waiting,
            }
            kind = next(each for each in causes if causes[each])
            self.holds.append((kind, f"The rebuild switches once no job waits, and {waiting:,} still do"))
            return "filling"
        if not counts.standing(rows, plan.version_id).documents:
            raise StopSync("No document reached the fresh index")
        return self._enter("switching") if self._may_switch() else "filling"

    def _may_switch(self) -> bool:
        ours, losses = counts.standing(self._live, None).documents, counts.lost_by_rebuild(self._live)
        needs_consent = losses.failed or is_drastic(losses.count, ours)
        loss = Loss(foreign=max(self._fresh.live_count() - ours, 0), digest=losses.digest if needs_consent else "")
        allowed = self._state.allowed
        if loss.foreign <= allowed.foreign and loss.digest in ("", allowed.digest):
            return True
        with writing() as session:
            change_state(catalog.by_id(session, Feed, self._plan.feed.id), shown=loss)
        parts = []
        if losses.count:
            examples = ", ".join(losses.examples)
            parts.append(f"{counted(losses.count, 'document')} of this feed that failed or were left out ({examples})")
        if loss.foreign:
            parts.append(f"{counted(loss.foreign, 'document')} that it did not write")
        what = " and ".join(parts)
        self.holds.append(
            ("switch", f"The fresh index is ready. Switching would remove {what}, so it waits for you to allow that")
        )
        return False

    def _enter(self, stage: Stage) -> Stage:
        """Gives the stage that now holds: the user may have cancelled meanwhile."""
        with writing() as session:
            feed = catalog.by_id(session, Feed, self._plan.feed.id)
            if feed.rebuild.get("stage") != "filling":
                return "discarding"
            change_state(feed, stage=stage)
        return stage

    def _switch(self) -> None:
        self._report.enter("Switching to the fresh index")
        self._fresh.switch()
        with writing() as session:
            feed = catalog.by_id(session, Feed, self._plan.feed.id)
            ledger.adopt_rebuild(session, feed.id)
            feed.rebuild, feed.caught_up, feed.settled_run = {}, {}, self._report.run.id
        self.notes.append("The index was rebuilt")

    def _discard(self) -> None:
        self._fresh.discard()
        with writing() as session:
            drop_state(session, catalog.by_id(session, Feed, self._plan.feed.id))
        self.notes.append("The fresh index was dropped")
