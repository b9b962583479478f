"""The search page of a built-in index."""

import re
from dataclasses import asdict, dataclass, field

import reflex as rx

from pipeline_studio.common.documents import pretty
from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.feeds import feed_status
from pipeline_studio.services.jobs import builtin_search
from pipeline_studio.services.types import Facet, Query
from pipeline_studio.web.pages.shared.state import Address, PageState

_FACET = "f."  # before a field's name, in the page's address
_PAGE = 20
_MAX_JSON_LENGTH = 50_000
_MAX_FACET_VALUES = 2_000  # shown at once; a search narrows them
_YES_OR_NO = {"true": "Yes", "false": "No"}
_TITLES = {"company.name": "Company", "location.country": "Country", "is_remote": "Remote", "published_at": "Published"}
_WAYS = {"-": "descending", "+": "ascending"}


@dataclass
class Result:
    key: str
    title: str
    url: str
    company: str
    place: str
    pay: str
    date: str
    summary: str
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
    more: str  # the text of the link that lists all values, or fewer again
    more_link: str
    note: str
    minimums: dict[str, str]  # for numbers, in place of the lines


def _title(path: str) -> str:
    return _TITLES.get(path) or re.sub(r"[._]+", " ", path).strip().capitalize()


def _group(facet: Facet, address: Address) -> FacetGroup:
    if facet.steps:
        minimums = {"": "Any"} | {f"{each:.15g}..": f"{each:,.15g} or more" for each in facet.steps}
        minimums |= {each: minimums.get(each, each) for each in address.query.get(_FACET + facet.field, ())}
        return FacetGroup(_FACET + facet.field, _title(facet.field), [], "", "", "", minimums)
    is_expanded, total = address.text("all") == facet.field, len(facet.counts) + facet.more
    picked = address.query.get(_FACET + facet.field, ())
    lines = [
        FacetValue(value, _YES_OR_NO.get(value, value), f"{count:,}")
        for at, (value, count) in enumerate(facet.counts)
        if at < _MAX_FACET_VALUES or value in picked
    ]
    more = "Show fewer" if is_expanded else f"Show all {total:,}" if facet.more else ""
    note = f"Search to find the other {total - len(lines):,}." if is_expanded and total > len(lines) else ""
    link = address.changed(all="" if is_expanded else facet.field)
    return FacetGroup(_FACET + facet.field, _title(facet.field), lines, more, link, note, {})


def _result(found: builtin_search.Result) -> Result:
    card = {name: value if name == "url" else value[:200] for name, value in asdict(found.card).items()}
    return Result(key=found.key, summary=found.summary, json=pretty(found.document)[:_MAX_JSON_LENGTH], **card)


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
        first, query = page * _PAGE, Query(text, picked, order[1:], order.startswith("-"), [address.text("all")])
        total, hits, facets, sortable = builtin_search.search(address.id, query, _PAGE, first)
        orders = {sign + each: f"{_title(each)}, {way}" for each in sortable for sign, way in _WAYS.items()}
        return Search(
            feed_id=address.id,
            feed_name=feed_status.get_feed(address.id).feed.name,
            summary=counted(total, "job")
            + (f", showing {first + 1} to {first + len(hits)}" if hits and total > _PAGE else ""),
            is_narrowed=bool(text or picked),
            results=[_result(each) for each in builtin_search.results(address.id, hits)],
            facets=[_group(facet, address) for facet in facets if facet.counts or facet.steps],
            orders={"": "Best match" if text else "Newest"} | orders if orders else {},
            without_filters=address.changed(page=0, **{_FACET + name: "" for name in picked}) if picked else "",
            previous_page=address.changed(page=page - 1) if page else "",
            next_page=address.changed(page=page + 1) if first + len(hits) < total else "",
        )
