"""One feed's page: its destination card, settings and push log."""

from asyncio import to_thread
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.engine.documents import encode
from pipeline_studio.engine.nodes.base import counted
from pipeline_studio.operations import estimates, feed_status, feeds, rebuilds
from pipeline_studio.operations.feeds import ExtraWork
from pipeline_studio.store import spending
from pipeline_studio.store.catalog import NotFound
from pipeline_studio.store.tables import Run, now
from pipeline_studio.sync.timing import is_due, is_paused
from pipeline_studio.web.estimate_wording import describe_estimate
from pipeline_studio.web.state.base import id_in_path
from pipeline_studio.web.state.feeds import FeedLine, feed_line
from pipeline_studio.web.wording import dollars, duration_text, status_of, when

_RUNS_SHOWN = 20
_FAILURES_SHOWN = 100
RUN_COUNTS = ("read", "written", "removed", "unchanged", "filtered", "failed")


@dataclass
class RunLine:
    id: int
    started: str
    exact_start: str
    status: str
    color: str
    took: str
    counts: list[str]
    message: str
    failed: int


@dataclass
class FailureLine:
    key: str
    title: str
    node: str
    reason: str


@dataclass
class Card:
    label: str = ""
    address: str = ""
    former_address: str = ""
    is_builtin: bool = False
    pipeline_id: int = 0
    next_run: str = ""
    is_busy: bool = False
    stage: str = ""
    percent: int = 0
    message: str = ""
    held_run: int = 0
    can_rebuild: bool = False
    is_rebuilding: bool = False
    awaits_switch: bool = False


@dataclass
class Totals:
    documents: int = 0
    waiting: int = 0
    filtered: int = 0
    failed: int = 0
    by_older_versions: int = 0
    held: int = 0
    held_examples: list[str] = field(default_factory=list)
    spend: str = ""
    spend_by_node: list[str] = field(default_factory=list)


def _ai_text(calls: int, reused: int, cost: float) -> str:
    if not (calls or reused or cost):
        return ""
    return f"{counted(calls, 'AI call')} for {dollars(cost)}; {counted(reused, 'saved answer')} reused."


def _run_line(run: Run) -> RunLine:
    end = run.finished_at or (now() if run.status == "running" else None)
    took = duration_text((end - run.started_at).total_seconds()) if end else ""
    counts = [f"{getattr(run, name):,}" for name in RUN_COUNTS]
    remark = f"{run.message} {_ai_text(run.ai_calls, run.ai_cached, run.ai_cost)}"
    exact = f"{run.started_at:%Y-%m-%d %H:%M:%S} UTC"
    return RunLine(run.id, when(run.started_at), exact, *status_of(run), took, counts, remark.strip(), run.failed)


def _card(view: feed_status.FeedView) -> Card:
    feed, run = view.feed, view.runs[0] if view.runs else None
    card = Card(DESTINATION_TYPES[feed.destination_type].label, feed.address, feed.former_address)
    card.is_builtin, card.pipeline_id = feed.destination_type == "builtin", feed.pipeline_id or 0
    card.can_rebuild = DESTINATION_TYPES[feed.destination_type].can_rebuild
    card.is_rebuilding, card.awaits_switch = feed.rebuild.get("stage") == "filling", bool(feed.rebuild.get("shown"))
    card.next_run = f"Next sync {when(feed.next_run_at)}" if feed.next_run_at else "Syncs only on request"
    if run and run.status == "running":
        card.is_busy, card.percent = True, 100 * run.done // max(run.to_run, run.done, 1)
        card.stage = f"{run.stage}: " + (f"{run.done:,} of {run.to_run:,} jobs" if run.to_run else f"{run.read:,} jobs")
    elif is_due(feed):
        card.is_busy, card.stage = True, "Starting"
    elif run and run.status != "succeeded":
        card.message, card.held_run = run.message, run.id
        if is_paused(feed):
            card.message += " The feed is paused, and resumes by itself when a connection check passes."
    return card


def _totals(view: feed_status.FeedView) -> Totals:
    standing, waiting = view.standing()
    totals = Totals(waiting=waiting, held_examples=view.plan.ledger.held_examples(), **standing._asdict())
    if by_node := spending.by_node(view.feed.id):
        month = dollars(sum(spent.cost for spent in by_node.values()))
        totals.spend = f"AI spend this month: {month} of {dollars(view.feed.ai_budget)}"
        totals.spend_by_node = [f"{node}: {_ai_text(*spent)}" for node, spent in by_node.items()]
    return totals


class FeedState(rx.State):
    line: FeedLine = FeedLine()
    card: Card = Card()
    totals: Totals = Totals()
    runs: list[RunLine] = []
    is_missing: bool = False
    failures: list[FailureLine] = []
    failures_heading: str = ""
    resync_estimate: str = ""
    wants_fresh_answers: bool = False
    rebuild_question: str = ""
    rebuild_estimate: str = ""
    _foreign_shown: int = 0
    _totals_stand_for: str = ""

    @rx.event
    async def load(self) -> AsyncIterator[None]:
        self.reset()  # type: ignore[no-untyped-call]
        yield
        await self._refresh()

    @rx.event
    async def refresh(self) -> None:
        if self.line.id == id_in_path(self):
            await self._refresh()

    async def _refresh(self) -> None:
        try:
            view = await to_thread(feed_status.get_feed, id_in_path(self), _RUNS_SHOWN)
        except NotFound:
            self.is_missing = True
            return
        self.line, self.card, self.runs = feed_line(view), _card(view), [_run_line(run) for run in view.runs]
        # Counting reads the whole ledger, so it waits until something has happened.
        happened = repr(
            (
                view.plan.ledger,
                view.plan.version_id,
                view.feed.ai_budget,
                [(run.id, run.status) for run in view.runs[:1]],
            )
        )
        if happened != self._totals_stand_for:
            self.totals, self._totals_stand_for = await to_thread(_totals, view), happened

    async def _request(self, extra: ExtraWork | None = None, confirm_run: int | None = None) -> None:
        await to_thread(feeds.request_sync, self.line.id, extra, confirm_run)
        await self._refresh()

    @rx.event
    async def sync_now(self) -> None:
        await self._request()

    @rx.event
    async def full_resync(self, fresh_answers: bool) -> None:
        """With an AI node, this only shows the price and asks."""
        estimate = await to_thread(estimates.estimate_feed, self.line.id, fresh=fresh_answers)
        if estimate:
            self.resync_estimate, self.wants_fresh_answers = encode(describe_estimate(estimate)).decode(), fresh_answers
        else:
            await self._request(ExtraWork(full=True))

    @rx.event
    async def confirm_resync(self) -> None:
        if self.resync_estimate:
            self.resync_estimate = ""
            await self._request(ExtraWork(full=True, fresh_answers=self.wants_fresh_answers))

    @rx.event
    def decline_resync(self) -> None:
        self.resync_estimate = ""

    @rx.event
    async def ask_about_rebuild(self) -> None:
        self._foreign_shown = foreign = await to_thread(rebuilds.foreign_documents, self.line.id)
        estimate = await to_thread(estimates.estimate_feed, self.line.id)
        self.rebuild_estimate = encode(describe_estimate(estimate)).decode() if estimate else ""
        self.rebuild_question = (
            "Every job goes into a fresh index with this one's settings, which then takes its place with no downtime. "
            f"Documents that this feed did not write are dropped: there are {foreign:,}."
        )

    @rx.event
    async def confirm_rebuild(self) -> None:
        self.rebuild_question = ""
        await to_thread(rebuilds.start_rebuild, self.line.id, self._foreign_shown)
        await self._request()

    @rx.event
    def decline_rebuild(self) -> None:
        self.rebuild_question = ""

    @rx.event
    async def allow_switch(self) -> None:
        await to_thread(rebuilds.allow_switch, self.line.id)
        await self._request()

    @rx.event
    async def cancel_rebuild(self) -> None:
        await to_thread(rebuilds.cancel_rebuild, self.line.id)
        await self._request()

    @rx.event
    async def retry_failed(self) -> None:
        await self._request(ExtraWork(retry_failed=True))

    @rx.event
    async def allow_removals(self, run_id: int) -> None:
        await self._request(confirm_run=run_id)

    @rx.event
    async def show_failures(self, run_id: int, count: int) -> None:
        failures = await to_thread(feed_status.failures_of, run_id, _FAILURES_SHOWN)
        self.failures = [FailureLine(each.key, each.title, each.node, each.reason) for each in failures]
        self.failures_heading = (
            "Failed jobs" if count <= len(failures) else f"The first {len(failures)} of {count:,} failed jobs"
        )

    @rx.event
    def hide_failures(self) -> None:
        self.failures = []

    @rx.event
    async def remove(self) -> Any:
        await to_thread(feeds.delete_feed, self.line.id)
        self.line = FeedLine()
        return rx.redirect("/feeds")
