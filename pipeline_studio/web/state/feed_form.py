"""The form of a feed, new or old. Before a change that would call a model, it shows the price and asks."""

from asyncio import to_thread
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import reflex as rx

from pipeline_studio.engine.documents import Document, decode, encode
from pipeline_studio.operations import feed_forms, pipelines, sources
from pipeline_studio.store.catalog import NotFound
from pipeline_studio.web.estimate_wording import describe_estimate
from pipeline_studio.web.feed_schema import feed_schema
from pipeline_studio.web.state.base import FormState, id_in_path
from pipeline_studio.web.state.feed import FeedState


def _schema_for(values: Document) -> Document:
    source_names = [view.row.name for view in sources.list_sources()]
    is_published = {view.name: bool(view.version) for view in pipelines.list_pipelines()}
    return feed_schema(source_names, is_published, values["every_minutes"])


class FeedFormState(FormState, rx.State):
    has_sources: bool = True
    estimate: str = ""
    _asked_about: str = ""

    @rx.event
    async def load(self) -> AsyncIterator[None]:
        self.form = self.estimate = ""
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
            estimate = await to_thread(feed_forms.estimate_form, id_in_path(self), decode(values))
            if not estimate or not (estimate.calls or estimate.has_unread_source):
                return await self._store(values)
            self.estimate, self._asked_about = encode(describe_estimate(estimate)).decode(), values
            return None

        async for event in self._submit(asking_first()):
            yield event

    @rx.event
    async def confirm(self) -> AsyncIterator[Any]:
        values, self.estimate, self._asked_about = self._asked_about, "", ""
        if values:
            async for event in self._submit(self._store(values)):
                yield event

    @rx.event
    def decline(self) -> None:
        self.estimate = self._asked_about = ""

    async def _store(self, values: str) -> Any:
        feed_id = await to_thread(feed_forms.save_feed, id_in_path(self), decode(values))
        if feed_id != id_in_path(self):
            return rx.redirect(f"/feeds/{feed_id}")
        await self._fill()
        return [FeedState.refresh, rx.toast.success("Saved. It applies from the next sync.")]

    @rx.event
    async def check(self, values: str) -> AsyncIterator[Any]:
        async def checking() -> None:
            self.form_success = await to_thread(feed_forms.check_destination, id_in_path(self), decode(values))

        async for event in self._submit(checking()):
            yield event
