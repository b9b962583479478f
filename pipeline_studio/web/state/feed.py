"""One feed's page: its destination card and the list of its runs."""

from asyncio import to_thread
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

import reflex as rx

from pipeline_studio.common.documents import encode
from pipeline_studio.common.errors import NotFound
from pipeline_studio.services.feeds import controls, feed_setup, feed_status, rebuilds
from pipeline_studio.services.feeds.feed_setup import ExtraWork
from pipeline_studio.services.preview import estimates
from pipeline_studio.services.sources import lost_boards
from pipeline_studio.web.estimate_wording import describe_estimate
from pipeline_studio.web.feed_card import Card, Totals, card_of, totals_of
from pipeline_studio.web.run_lines import RUNS_CHARTED, Chart, RunLine, chart_of, run_line
from pipeline_studio.web.state.base import id_in_path
from pipeline_studio.web.state.feeds import FeedLine, feed_line

_RUNS_A_PAGE = 10


class FeedState(rx.State):
    line: FeedLine = FeedLine()
    card: Card = Card()
    totals: Totals = Totals()
    runs: list[RunLine] = []
    chart: Chart = Chart()
    has_older_runs: bool = False
    is_missing: bool = False
    resync_estimate: str = ""
    retry_estimate: str = ""
    wants_fresh_answers: bool = False
    rebuild_question: str = ""
    rebuild_estimate: str = ""
    _runs_shown: int = _RUNS_A_PAGE
    _foreign_shown: int = 0
    _totals_stand_for: str = ""

    @rx.event
    async def load(self) -> AsyncIterator[Any]:
        if self.line.id != id_in_path(self):
            self.reset()  # type: ignore[no-untyped-call]
            yield
        yield await self._refresh()

    @rx.event
    async def refresh(self) -> Any:
        return await self._refresh() if self.line.id == id_in_path(self) else None

    @rx.event
    async def recount(self) -> Any:
        self._totals_stand_for = ""
        return await self._refresh()

    async def _refresh(self) -> Any:
        try:
            view = await to_thread(feed_status.get_feed, id_in_path(self), max(self._runs_shown + 1, RUNS_CHARTED))
        except NotFound:
            self.is_missing = True
            return None
        self.line, self.card, self.chart = feed_line(view), card_of(view), chart_of(view.runs)
        self.runs = [run_line(run) for run in view.runs[: self._runs_shown]]
        self.has_older_runs = len(view.runs) > self._runs_shown
        if view.still_to_run is not None:
            self.totals.waiting = view.still_to_run
        latest = [(run.id, run.status) for run in view.runs[:1]], [each.fetched_at for each in view.plan.sources]
        happened = repr((view.plan.ledger, view.plan.version_id, view.feed.ai_budget, latest))
        if happened == self._totals_stand_for:
            return None
        self._totals_stand_for = happened
        return FeedState.count

    @rx.event(background=True)
    async def count(self) -> None:
        """Counting reads the whole ledger, so it waits until something has happened, and the page does not wait."""
        async with self:
            feed_id, happened = self.line.id, self._totals_stand_for
        with suppress(NotFound):
            totals = await to_thread(lambda: totals_of(feed_status.get_feed(feed_id)))
            async with self:
                if happened == self._totals_stand_for:
                    self.totals = totals

    async def _after(self, operation: Callable[..., object], *arguments: Any) -> Any:
        await to_thread(operation, self.line.id, *arguments)
        return await self._refresh()

    async def _request(self, extra: ExtraWork | None = None, confirm_run: int | None = None) -> Any:
        return await self._after(feed_setup.request_sync, extra, confirm_run)

    @rx.event
    async def show_older_runs(self) -> Any:
        self._runs_shown += 5 * _RUNS_A_PAGE
        return await self._refresh()

    @rx.event
    async def sync_now(self) -> Any:
        return await self._request()

    @rx.event
    async def cancel(self) -> Any:
        return await self._after(controls.cancel_sync)

    @rx.event
    async def pause(self) -> Any:
        return await self._after(controls.pause)

    @rx.event
    async def resume(self) -> Any:
        return await self._after(controls.resume)

    @rx.event
    async def remove_lost_board(self, source_id: int, part: str) -> Any:
        await to_thread(lost_boards.remove_jobs, source_id, part)
        return FeedState.recount

    @rx.event
    async def full_resync(self, fresh_answers: bool) -> Any:
        """With an AI node, this only shows the price and asks."""
        estimate = await to_thread(estimates.estimate_feed, self.line.id, fresh=fresh_answers)
        if not estimate:
            return await self._request(ExtraWork(full=True))
        self.resync_estimate, self.wants_fresh_answers = encode(describe_estimate(estimate)).decode(), fresh_answers
        return None

    @rx.event
    async def confirm_resync(self) -> Any:
        was_asked, self.resync_estimate = self.resync_estimate, ""
        return await self._request(ExtraWork(full=True, fresh_answers=self.wants_fresh_answers)) if was_asked else None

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
    async def confirm_rebuild(self) -> Any:
        self.rebuild_question = ""
        await to_thread(rebuilds.start_rebuild, self.line.id, self._foreign_shown)
        return await self._request()

    @rx.event
    def decline_rebuild(self) -> None:
        self.rebuild_question = ""

    @rx.event
    async def allow_switch(self) -> Any:
        await to_thread(rebuilds.allow_switch, self.line.id)
        return await self._request()

    @rx.event
    async def cancel_rebuild(self) -> Any:
        await to_thread(rebuilds.cancel_rebuild, self.line.id)
        return await self._request()

    @rx.event
    async def retry_failed(self) -> Any:
        """If that needs AI calls, this only shows the price and asks."""
        estimate = await to_thread(estimates.estimate_waiting, self.line.id, with_failed=True)
        if not estimate or (estimate.is_exact and not estimate.calls):
            return await self._request(ExtraWork(retry_failed=True))
        self.retry_estimate = encode(describe_estimate(estimate)).decode()
        return None

    @rx.event
    async def confirm_retry(self) -> Any:
        was_asked, self.retry_estimate = self.retry_estimate, ""
        return await self._request(ExtraWork(retry_failed=True)) if was_asked else None

    @rx.event
    def decline_retry(self) -> None:
        self.retry_estimate = ""

    @rx.event
    async def accept_lost_fields(self, fields: list[str]) -> Any:
        return await self._after(feed_setup.accept_lost_fields, fields)

    @rx.event
    async def allow_removals(self, run_id: int) -> Any:
        return await self._request(confirm_run=run_id)

    @rx.event
    async def remove(self) -> Any:
        await to_thread(feed_setup.delete_feed, self.line.id)
        self.line = FeedLine()
        return rx.redirect("/feeds")
