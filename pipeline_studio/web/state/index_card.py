"""The destination card's dialogs about the index itself: its search fields and its leftovers."""

from asyncio import to_thread
from collections.abc import AsyncIterator, Awaitable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from pipeline_studio.common.errors import NotFound, UserError
from pipeline_studio.common.text.wording import counted
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.services.feeds import feed_status, search_fields, takeover
from pipeline_studio.web.state.base import id_in_path, show_error


@dataclass
class TakeoverView:
    summary: str = ""  # empty while there is nothing to show
    own: int = 0
    replaced: int = 0
    added: int = 0
    leftovers: int = 0
    examples: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    can_remove: bool = False
    consent: str = ""


def takeover_view(found: takeover.Takeover) -> TakeoverView:
    return TakeoverView(
        f"The index holds {counted(found.documents, 'document')}. "
        f"Its primary key, “{found.primary_key}”, holds each job's id.",
        found.own,
        found.replaced,
        found.added,
        found.leftovers,
        found.examples,
        found.notes + [f"{found.obstacle}."] * bool(found.obstacle),
        bool(found.leftovers and not found.obstacle),
        found.consent,
    )


@dataclass
class FieldLine:
    path: str
    filled: str
    sample: str


class IndexCardState(rx.State):
    has_search_fields: bool = False
    has_leftovers: bool = False
    working_on: str = ""
    is_choosing: bool = False
    sample_note: str = ""
    lines: list[FieldLine] = []
    chosen: dict[str, list[str]] = {}
    meanings: dict[str, str] = {}
    leftovers: TakeoverView = TakeoverView()
    _chosen_before: dict[str, list[str]] = {}

    @rx.event
    async def load(self) -> None:
        self.reset()  # type: ignore[no-untyped-call]
        with suppress(NotFound):  # the page says so
            kind = DESTINATION_TYPES[(await to_thread(feed_status.get_feed, id_in_path(self))).feed.destination_type]
            self.has_search_fields, self.has_leftovers = kind.has_search_fields(), kind.can_take_over

    @rx.event
    async def open_fields(self) -> AsyncIterator[Any]:
        async for event in self._showing("fields", self._open_fields()):
            yield event

    async def _open_fields(self) -> None:
        found = await to_thread(search_fields.choices, id_in_path(self))
        self.lines = [
            FieldLine(each.path, f"{each.filled / max(found.documents, 1):.0%}", each.sample) for each in found.fields
        ]
        self.sample_note = (
            f"The fields of {counted(found.documents, 'document')}, as this feed makes them."
            if found.documents
            else "This feed makes no document yet. Sync it first, to pick from its fields."
        )
        self.chosen, self._chosen_before = deepcopy(found.chosen), found.chosen
        self.meanings, self.is_choosing = found.meanings, True

    @rx.event
    def tick(self, role: str, path: str, is_on: bool) -> None:
        self.chosen[role] = [each for each in self.chosen[role] if each != path] + [path] * is_on

    @rx.event
    async def save_fields(self) -> AsyncIterator[Any]:
        async def saving() -> Any:
            changed = {role: list(paths) for role, paths in self.chosen.items() if paths != self._chosen_before[role]}
            left_to_do = await to_thread(search_fields.choose, id_in_path(self), changed)
            self.is_choosing = False
            if left_to_do:
                return rx.toast.warning(f"Saved. {left_to_do}.", duration=30_000, close_button=True)
            return rx.toast.success("Saved, and applied to the index.")

        async for event in self._showing("saving", saving()):
            yield event

    @rx.event
    async def open_leftovers(self) -> AsyncIterator[Any]:
        async def looking() -> None:
            self.leftovers = takeover_view(await to_thread(takeover.preview, id_in_path(self)))

        async for event in self._showing("leftovers", looking()):
            yield event

    @rx.event
    async def remove_leftovers(self, consent: str) -> AsyncIterator[Any]:
        async def removing() -> Any:
            try:
                removed = await to_thread(takeover.remove_leftovers, id_in_path(self), consent)
            finally:
                self.leftovers = TakeoverView()
            return rx.toast.success(f"Removed {counted(removed, 'document')}.")

        async for event in self._showing("removing", removing()):
            yield event

    @rx.event
    def close(self) -> None:
        self.is_choosing, self.leftovers = False, TakeoverView()

    async def _showing(self, what: str, work: Awaitable[Any]) -> AsyncIterator[Any]:
        """Yields what `work` returns. Meanwhile the button of that name spins."""
        self.working_on = what
        yield
        try:
            events = await work
        except UserError as error:
            events = show_error(error)
        finally:
            self.working_on = ""
        yield events
