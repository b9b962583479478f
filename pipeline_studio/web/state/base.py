"""What the pages' states share."""

import logging
from asyncio import to_thread
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any

import reflex as rx
from reflex.event import EventSpec

from pipeline_studio.common.documents import Document, decode, encode
from pipeline_studio.common.errors import UserError
from pipeline_studio.store.tables import Feed

log = logging.getLogger(__name__)


@dataclass
class Link:
    label: str
    href: str


def feed_links(feeds: Iterable[Feed]) -> list[Link]:
    return [Link(feed.name, f"/feeds/{feed.id}") for feed in feeds]


def id_in_path(state: rx.State) -> int:
    """The number in a path such as /feeds/7/search; 0, which nothing has, if there is none."""
    part = [*state.router.url.path.split("/"), "", ""][2]
    return int(part) if part.isdecimal() and len(part) < 10 else 0


def show_error(exception: Exception) -> EventSpec:
    if isinstance(exception, UserError):
        return rx.toast.error(f"{exception}.", duration=8000)  # type: ignore[no-any-return]
    log.error("A page's request broke", exc_info=exception)
    return rx.toast.error("Something went wrong. The server's log has the details.")  # type: ignore[no-any-return]


class FormState(rx.State, mixin=True):
    """The server's side of a SettingsForm."""

    form: str = ""
    form_error: str = ""
    form_success: str = ""
    is_saving: bool = False

    def _open_form(self, schema: Document, values: Document) -> None:
        self.form = encode({"schema": schema, "values": values}).decode()
        self.form_error = self.form_success = ""

    async def _submit(self, saving: Awaitable[Any]) -> AsyncIterator[Any]:
        """Yields what `saving` returns. A refusal is shown in the form, which keeps what was typed."""
        self.is_saving, self.form_error, self.form_success = True, "", ""
        yield
        try:
            events = await saving
        except UserError as error:
            self.form_error, events = str(error), None
        finally:
            self.is_saving = False
        yield events

    async def _saved(self, save: Callable[[Document], None], values: str, then: Any) -> Any:
        await to_thread(save, decode(values))
        return [then, rx.toast.success("Saved.")]

    async def _checked(self, check: Callable[[Document], str], values: str) -> None:
        self.form_success = await to_thread(check, decode(values))
