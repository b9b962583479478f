"""The search page of a built-in index."""

import re
from asyncio import to_thread
from dataclasses import dataclass
from typing import Any

import reflex as rx

from pipeline_studio.common.documents import decode, pretty, title_of
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.paths import parse_path, read_path
from pipeline_studio.common.text.html_text import plain_text
from pipeline_studio.common.text.wording import counted
from pipeline_studio.destinations.builtin import MATCH_END, MATCH_START, Hit, Query
from pipeline_studio.destinations.builtin.facet_tables import Facet
from pipeline_studio.services.feeds import feed_status
from pipeline_studio.services.jobs import builtin_search
from pipeline_studio.web.state.base import id_in_path

_PAGE = 20
_LONGEST_JSON = 50_000
# A pipeline can give documents any shape. These are the usual places of what a result should show.
_FACTS = (
    ("company.name", "company", "employer"),
    ("location.city", "location", "city", "place"),
    ("location.country", "country"),
)
_YES_OR_NO = {"true": "Yes", "false": "No"}
_WAYS = {"-": "descending", "+": "ascending"}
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


@dataclass
class FacetValue:
    value: str
    label: str
    count: str
    is_picked: bool


@dataclass
class FacetGroup:
    field: str
    title: str
    lines: list[FacetValue]
    more: str


@dataclass
class Order:
    value: str  # + or -, and the field
    label: str


def _title(field: str) -> str:
    return re.sub(r"[._]+", " ", field).strip().capitalize()


def _group(facet: Facet, picked: list[str]) -> FacetGroup:
    values = [
        FacetValue(value, _YES_OR_NO.get(value, value), f"{count:,}", value in picked) for value, count in facet.counts
    ]
    return FacetGroup(facet.field, _title(facet.field), values, f"and {facet.more:,} more" if facet.more else "")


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
    facets: list[FacetGroup] = []
    has_picks: bool = False
    orders: list[Order] = []
    order: str = ""
    _picked: dict[str, list[str]] = {}

    @rx.event
    async def load(self) -> None:
        self.feed, self.query, self.page, self.error = id_in_path(self), "", 0, ""
        self._picked, self.order = {}, ""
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
    async def pick(self, field: str, value: str, is_on: bool) -> None:
        others = [each for each in self._picked.get(field, []) if each != value]
        self._picked, self.page = {**self._picked, field: others + [value] * is_on}, 0
        await self._search()

    @rx.event
    async def clear_picks(self) -> None:
        self._picked, self.page = {}, 0
        await self._search()

    @rx.event
    async def sort(self, order: str) -> None:
        self.order, self.page = order, 0
        await self._search()

    @rx.event
    async def turn_page(self, by: int) -> Any:
        self.page = max(self.page + by, 0)
        await self._search()
        return rx.call_script("scrollTo(0, 0)")

    async def _search(self) -> None:
        first = self.page * _PAGE
        picked = {field: list(values) for field, values in self._picked.items()}
        query = Query(self.query, picked, self.order[1:], descending=self.order.startswith("-"))
        total, hits, facets, sortable = await to_thread(builtin_search.search, self.feed, query, _PAGE, first)
        self.facets = [_group(facet, picked.get(facet.field, [])) for facet in facets if facet.counts]
        self.has_picks = any(picked.values())
        self.orders = [Order(sign + each, f"{_title(each)}, {way}") for each in sortable for sign, way in _WAYS.items()]
        self.results, self.has_more = [_result(hit) for hit in hits], first + len(hits) < total
        self.summary = counted(total, "document") + (
            f", showing {first + 1} to {first + len(hits)}" if total > _PAGE else ""
        )
