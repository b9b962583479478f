"""The form of a feed, new or old. It asks before taking over a filled index, and before paying a model."""

from asyncio import to_thread
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from typing import Any

import reflex as rx

from pipeline_studio.common.documents import Document, decode, encode
from pipeline_studio.common.errors import NotFound, UserError
from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.feeds import feed_forms, feed_setup
from pipeline_studio.services.feeds.connections import DestinationFault
from pipeline_studio.services.feeds.takeover import remove_leftovers
from pipeline_studio.services.pipelines import drafts
from pipeline_studio.services.sources import source_setup
from pipeline_studio.web.estimate_wording import describe_estimate
from pipeline_studio.web.feed_schema import feed_schema
from pipeline_studio.web.state.base import FormState, id_in_path
from pipeline_studio.web.state.feed import FeedState
from pipeline_studio.web.state.index_card import IndexCardState, TakeoverView, takeover_view


def _schema_for(values: Document) -> Document:
    source_names = [view.row.name for view in source_setup.list_sources()]
    is_published = {view.name: bool(view.version) for view in drafts.list_pipelines()}
    return feed_schema(source_names, is_published, values["every_minutes"])


def _takeover_question(feed_id: int, values: Document) -> TakeoverView | None:
    try:
        found = feed_forms.takeover_of_form(feed_id, values)
    except DestinationFault as fault:
        summary = "The index could not be read. If it has documents, a sync replaces those that have a job's id."
        return TakeoverView(summary, notes=[f"{fault}."])
    return takeover_view(found) if found else None


def _remove_and_sync(feed_id: int, consent: str) -> Any:
    try:
        removed = remove_leftovers(feed_id, consent)
    except UserError as error:
        return rx.toast.warning(f"The feed is saved, but its leftovers are not all gone. {error}.", duration=30_000)
    feed_setup.request_sync(feed_id)
    return rx.toast.success(f"Removed {counted(removed, 'document')}.")


class FeedFormState(FormState, rx.State):
    has_sources: bool = True
    estimate: str = ""
    takeover: TakeoverView = TakeoverView()
    wants_removal: bool = False
    _asked_about: str = ""
    _consent: str = ""  # to remove leftovers, once the feed is saved

    @rx.event
    async def load(self) -> AsyncIterator[None]:
        self.form = ""
        self._forget_questions()
        yield
        await self._fill()

    async def _fill(self) -> None:
        pipeline = self.router.url.query_parameters.get("pipeline", "")
        with suppress(NotFound):  # the page says so
            if feed_id := id_in_path(self):
                values = await to_thread(feed_forms.feed_form, feed_id)
            else:
                values = await to_thread(feed_forms.new_feed_form, int(pipeline) if pipeline.isdecimal() else None)
            self.has_sources = bool(values["source"])
            self._open_form(await to_thread(_schema_for, values), values)

    @rx.event
    async def save(self, values: str) -> AsyncIterator[Any]:
        async def asking_first() -> Any:
            self._forget_questions()
            if question := await to_thread(_takeover_question, id_in_path(self), decode(values)):
                self.takeover, self._asked_about = question, values
                return None
            return await self._ask_to_pay(values)

        async for event in self._submit(asking_first()):
            yield event

    @rx.event
    def want_removal(self, is_wanted: bool) -> None:
        self.wants_removal = is_wanted

    @rx.event
    async def take_over(self) -> AsyncIterator[Any]:
        values, consent = self._asked_about, self.takeover.consent if self.wants_removal else ""
        self._forget_questions()
        if values:
            self._consent = consent
            async for event in self._submit(self._ask_to_pay(values)):
                yield event

    async def _ask_to_pay(self, values: str) -> Any:
        estimate = await to_thread(feed_forms.estimate_form, id_in_path(self), decode(values))
        if not estimate or not (estimate.calls or estimate.has_unread_source):
            return await self._store(values)
        self.estimate, self._asked_about = encode(describe_estimate(estimate)).decode(), values
        return None

    @rx.event
    async def confirm(self) -> AsyncIterator[Any]:
        values, self.estimate, self._asked_about = self._asked_about, "", ""
        if values:
            async for event in self._submit(self._store(values)):
                yield event

    @rx.event
    def decline(self) -> None:
        self._forget_questions()

    def _forget_questions(self) -> None:
        self.estimate = self._asked_about = self._consent = ""
        self.takeover, self.wants_removal = TakeoverView(), False

    async def _store(self, values: str) -> Any:
        consent, self._consent = self._consent, ""
        feed_id = await to_thread(feed_forms.save_feed, id_in_path(self), decode(values))
        removal = [await to_thread(_remove_and_sync, feed_id, consent)] if consent else []
        if feed_id != id_in_path(self):
            return [*removal, rx.redirect(f"/feeds/{feed_id}")]
        await self._fill()
        saved = rx.toast.success("Saved. It applies from the next sync.")
        return [FeedState.refresh, IndexCardState.load, *(removal or [saved])]

    @rx.event
    async def check(self, values: str) -> AsyncIterator[Any]:
        check = partial(feed_forms.check_destination, id_in_path(self))
        async for event in self._submit(self._checked(check, values)):
            yield event
