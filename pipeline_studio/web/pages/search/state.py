"""The search page of a built-in index."""

import re
from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from pipeline_studio.common.documents import decode, pretty, title_of
from pipeline_studio.common.paths import parse_path, read_path
from pipeline_studio.common.text.html_text import plain_text
from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.feeds import feed_status
from pipeline_studio.services.jobs import builtin_search
from pipeline_studio.services.types import MATCH_END, MATCH_START, Facet, Hit, Query
from pipeline_studio.web.pages.shared.state import Address, PageState

_FACET = "f."  # before a field's name, in the page's address
_PAGE = 20
_MAX_JSON_LENGTH = 50_000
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


@dataclass
class FacetGroup:
    param: str
    title: str
    lines: list[FacetValue]
    more: str


def _title(path: str) -> str:
    return re.sub(r"[._]+", " ", path).strip().capitalize()


def _group(facet: Facet) -> FacetGroup:
    values = [FacetValue(value, _YES_OR_NO.get(value, value), f"{count:,}") for value, count in facet.counts]
    return FacetGroup(
        _FACET + facet.field, _title(facet.field), values, f"and {facet.more:,} more" if facet.more else ""
    )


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
    return Result(hit.key, title_of(document) or hit.key, facts, pieces, pretty(document)[:_MAX_JSON_LENGTH])


@dataclass
class Search:
    feed_id: int = 0
    feed_name: str = ""
    summary: str = ""
    is_narrowed: bool = False
    results: list[Result] = field(default_factory=list)
    facets: list[FacetGroup] = field(default_factory=list)
    orders: dict[str, str] = field(default_factory=dict)
    without_filters: str = ""  # these three are links
    previous_page: str = ""
    next_page: str = ""


class SearchState(PageState, rx.State):
    view: Search = Search()

    def _read(self, address: Address) -> Search:
        text, order, page = address.text("q"), address.text("sort"), address.number("page")
        picked = {
            name.removeprefix(_FACET): values for name, values in address.query.items() if name.startswith(_FACET)
        }
        first, query = page * _PAGE, Query(text, picked, order[1:], descending=order.startswith("-"))
        total, hits, facets, sortable = builtin_search.search(address.id, query, _PAGE, first)
        orders = {sign + each: f"{_title(each)}, {way}" for each in sortable for sign, way in _WAYS.items()}
        return Search(
            feed_id=address.id,
            feed_name=feed_status.get_feed(address.id).feed.name,
            summary=counted(total, "document")
            + (f", showing {first + 1} to {first + len(hits)}" if total > _PAGE else ""),
            is_narrowed=bool(text or picked),
            results=[_result(hit) for hit in hits],
            facets=[_group(facet) for facet in facets if facet.counts],
            orders={"": "Best match" if text else "Last written"} | orders if orders else {},
            without_filters=address.changed(page=0, **{_FACET + name: "" for name in picked}) if picked else "",
            previous_page=address.changed(page=page - 1) if page else "",
            next_page=address.changed(page=page + 1) if first + len(hits) < total else "",
        )
