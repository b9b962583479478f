"""The search page of a built-in index."""

import re
from asyncio import to_thread
from dataclasses import dataclass
from typing import Any

import reflex as rx

from pipeline_studio.destinations.builtin import MATCH_END, MATCH_START, Hit
from pipeline_studio.engine.documents import decode, pretty, title_of
from pipeline_studio.engine.html_text import plain_text
from pipeline_studio.engine.nodes.base import counted
from pipeline_studio.engine.paths import parse_path, read_path
from pipeline_studio.errors import UserError
from pipeline_studio.operations import builtin_search, feed_status
from pipeline_studio.web.state.base import id_in_path

_PAGE = 20
_LONGEST_JSON = 50_000
# A pipeline can give documents any shape. These are the usual places of what a result should show.
_FACTS = (
    ("company.name", "company", "employer"),
    ("location.city", "location", "city", "place"),
    ("location.country", "country"),
)
_SUMMARY = ("meta_description", "summary", "description", "text", "body")


@dataclass
class Piece:
    text: str
    is_match: bool


@dataclass
class Result:
    key: str
    title: str
    facts: str
    snippet: list[Piece]
    json: str


def _first_text(document: Any, paths: tuple[str, ...]) -> str:
    return next(
        (found for path in paths if isinstance(found := read_path(document, parse_path(path)), str) and found), ""
    )


def _result(hit: Hit) -> Result:
    document = decode(hit.body)
    facts = " · ".join(filter(None, (_first_text(document, paths)[:80] for paths in _FACTS)))
    snippet = hit.snippet or plain_text(_first_text(document, _SUMMARY)[:2000])[:240]
    pieces = [
        Piece(text, index % 2 == 1) for index, text in enumerate(re.split(f"[{MATCH_START}{MATCH_END}]", snippet))
    ]
    return Result(hit.key, title_of(document) or hit.key, facts, pieces, pretty(document)[:_LONGEST_JSON])


class SearchState(rx.State):
    feed: int = 0
    feed_name: str = ""
    error: str = ""
    query: str = ""
    page: int = 0
    has_more: bool = False
    summary: str = ""
    results: list[Result] = []

    @rx.event
    async def load(self) -> None:
        self.feed, self.query, self.page, self.error = id_in_path(self), "", 0, ""
        try:
            self.feed_name = (await to_thread(feed_status.get_feed, self.feed)).feed.name
            await self._search()
        except UserError as error:
            self.error = f"{error}."

    @rx.event
    async def search(self, query: str) -> None:
        self.query, self.page = query, 0
        await self._search()

    @rx.event
    async def turn_page(self, by: int) -> Any:
        self.page = max(self.page + by, 0)
        await self._search()
        return rx.call_script("scrollTo(0, 0)")

    async def _search(self) -> None:
        first = self.page * _PAGE
        total, hits = await to_thread(builtin_search.search, self.feed, self.query, _PAGE, first)
        self.results, self.has_more = [_result(hit) for hit in hits], first + len(hits) < total
        self.summary = counted(total, "document") + (
            f", showing {first + 1} to {first + len(hits)}" if total > _PAGE else ""
        )
