"""The source list and its form."""

from asyncio import to_thread
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import reflex as rx

from pipeline_studio.common.documents import decode
from pipeline_studio.common.errors import UserError
from pipeline_studio.services.sources import source_setup
from pipeline_studio.services.sources.source_forms import source_form
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.web.source_schema import source_schema
from pipeline_studio.web.state.base import FormState, Link, feed_links
from pipeline_studio.web.wording import when


@dataclass
class SourceLine:
    id: int
    name: str
    origin: str
    jobs: str
    read: str
    error: str
    feeds: list[Link]
    is_webhook: bool
    is_unpriced: bool
    question: str


def _line(view: source_setup.SourceView) -> SourceLine:
    row = view.row
    return SourceLine(
        id=row.id,
        name=row.name,
        origin=f"{view.label}: {view.origin}",
        jobs=f"{row.job_count:,}",
        read=when(row.fetched_at),
        error=row.error,
        feeds=feed_links(view.feeds),
        is_webhook=row.type == "webhook",
        is_unpriced=view.is_unpriced,
        question=view.question,
    )


class SourcesState(FormState, rx.State):
    lines: list[SourceLine] = []
    is_loaded: bool = False
    is_form_open: bool = False
    edited_id: int = 0
    reading_id: int = 0
    webhook_path: str = ""
    new_secret: str = ""

    @rx.event
    async def load(self) -> None:
        self.lines, self.is_loaded = [_line(view) for view in await to_thread(source_setup.list_sources)], True

    @rx.event
    async def edit(self, source_id: int) -> None:
        """0 stands for a new source."""
        values = await to_thread(source_form, source_id) if source_id else {"source": {"type": "file"}}
        self._open_form(source_schema(is_new=not source_id), values)
        self.edited_id, self.is_form_open = source_id, True

    @rx.event
    def close_form(self) -> None:
        self.is_form_open = False

    @rx.event
    async def save(self, values: str) -> AsyncIterator[Any]:
        async def saving() -> Any:
            saved = await to_thread(source_setup.save_source, self.edited_id or None, decode(values))
            self.is_form_open = False
            if saved.row.type == "webhook":
                self._show_webhook(saved.row.name, saved.new_secret)
            if saved.row.type == "webhook" or SOURCE_TYPES[saved.row.type].is_billed:
                return SourcesState.load
            return [SourcesState.load, SourcesState.read(saved.row.id)]  # type: ignore[misc]

        async for event in self._submit(saving()):
            yield event

    @rx.event
    def show_webhook(self, name: str) -> None:
        self._show_webhook(name, "")

    def _show_webhook(self, name: str, new_secret: str) -> None:
        self.webhook_path, self.new_secret = f"/api/webhooks/{quote(name, safe='')}", new_secret

    @rx.event
    def close_webhook(self) -> None:
        self.webhook_path = self.new_secret = ""

    @rx.event
    async def approve(self, source_id: int, question: str) -> Any:
        if await to_thread(source_setup.approve_spending, source_id, question):
            return [SourcesState.load, rx.toast.success("Approved. Its feeds are syncing.")]
        return [SourcesState.load, SourcesState.read(source_id)]  # type: ignore[misc]

    @rx.event(background=True)
    async def read(self, source_id: int) -> Any:
        async with self:
            self.reading_id = source_id
        try:
            toast = rx.toast.success(await to_thread(source_setup.refresh_source, source_id), duration=6000)
        except UserError as error:
            toast = rx.toast.error(f"{error}.", duration=10000)
        finally:
            async with self:
                self.reading_id = 0
        return [SourcesState.load, toast]

    @rx.event
    async def remove(self, source_id: int) -> Any:
        await to_thread(source_setup.delete_source, source_id)
        return SourcesState.load
