"""A page's state is only a view of the data, read for the page's address. Every change goes through the API."""

import logging
from asyncio import to_thread
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

import reflex as rx
from reflex.event import EventSpec

from pipeline_studio.common.errors import UserError

log = logging.getLogger(__name__)


class Address:
    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self.path, self.query = parts.path, parse_qs(parts.query)

    @property
    def id(self) -> int:
        """The number in a path such as /feeds/7/search; 0, which nothing has, if there is none."""
        return _number([*self.path.split("/"), "", ""][2])

    def text(self, name: str) -> str:
        return self.query.get(name, [""])[0]

    def number(self, name: str) -> int:
        return _number(self.text(name))

    def changed(self, **values: object) -> str:
        """A link to this page with other query values. An empty one is left out."""
        query = {name: value for name, value in (self.query | values).items() if value}
        return f"{self.path}?{urlencode(query, doseq=True)}".rstrip("?")


def _number(text: str) -> int:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 10 else 0


@dataclass
class Link:
    label: str
    href: str


class PageState(rx.State, mixin=True):
    """A subclass has a `view`, which `_read` makes. `layout.live` shows it and keeps it current."""

    shown_url: str = ""
    answered: int = 0  # the browser's number of the request that the view is for
    error: str = ""
    _started: int = 0
    _finished: int = 0

    def _read(self, address: Address) -> Any:
        raise NotImplementedError

    @rx.event(background=True)
    async def load(self, url: str, request: int) -> None:
        async with self:
            self._started += 1
            turn = self._started
        view, error = None, ""
        try:
            view = await to_thread(self._read, Address(url))
        except UserError as refusal:
            error = str(refusal)
        async with self:
            if turn > self._finished:
                self._finished, self.shown_url, self.answered, self.error = turn, url, request, error
                if view is not None and view != self.get_value("view"):
                    self.view = view


def show_error(exception: Exception) -> EventSpec:
    log.error("A page could not be read", exc_info=exception)
    return rx.toast.error("Something went wrong. The server's log has the details.", id="page-error")
