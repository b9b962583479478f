"""Finds a reply's next page. A list that cannot be read to its end raises Unreadable, so nothing is removed for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
import xxhash

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import TryAgain
from pipeline_studio.common.values import as_number
from pipeline_studio.sources import http
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.records import Unreadable
from pipeline_studio.sources.mapping.names import plain_name

MAX_PAGES = 10_000
_NEXT = ("next", "nexturl", "nextpage", "nextpageurl", "nextlink", "@odata.nextlink")
_CURSORS = {"nextcursor": "cursor", "nextpagetoken": "pageToken", "endcursor": "after"}
_TOTALS = (
    *("total", "totalcount", "totalfound", "totalresults", "totaljobs", "totaljobscount", "totalelements"),
    *("totalitems", "totalrecords", "totalhits", "numfound", "nbhits", "count"),
)
_PAGE_COUNTS = ("totalpages", "pagecount", "lastpage", "nbpages", "pages")
_MORE = ("hasmore", "hasnext", "hasnextpage")
_PAGES = ("page", "pagenumber", "pageno", "pagenum", "pageindex", "paged", "currentpage")
_OFFSETS = ("offset", "start", "skip", "startindex", "$skip")
_HOLDERS = {
    "meta",
    "metadata",
    "links",
    "paging",
    "pagination",
    "pageinfo",
    "page",
    "data",
    "result",
    "response",
    "hits",
}
_ADVICE = "Nothing is removed until every page can be read. If the first page is all you want, turn off follow_pages"


class Pager:
    def __init__(self, url: str, advice: str = _ADVICE) -> None:
        self._advice = advice
        self._first = self._url = httpx.URL(url)
        self._pages, self._read, self._on_page = 1, 0, 0
        self._total: float | None = None
        self._seen: set[object] = {str(self._first)}  # addresses, and hashes of contents
        self._is_repeat = self._is_probe = self._has_ended = self._has_links = False

    def watch(self, records: Iterator[Record]) -> Iterator[Record]:
        """A page that starts with the same job as an earlier one is a repeat, and gives nothing."""
        self._on_page = 0
        for record in records:
            if not self._on_page:
                start = xxhash.xxh3_64_intdigest(record.raw)
                self._is_repeat = start in self._seen
                self._seen.add(start)
                if self._is_repeat:
                    return
            self._on_page += 1
            self._read += 1
            yield record

    @contextmanager
    def reading_next(self) -> Iterator[None]:
        try:
            yield
        except TryAgain as error:
            raise TryAgain(f"page {self._pages:,}: {error}") from None
        except Unreadable as error:
            self._has_ended = self._is_probe and isinstance(error, http.Refused) and error.status in (400, 404)
            if not self._has_ended:
                raise Unreadable(f"page {self._pages:,}: {error}") from None

    def next_url(self, response: httpx.Response, beside_jobs: Document) -> str | None:
        if self._has_ended or (self._is_probe and (self._is_repeat or not self._on_page)):
            return None
        if self._is_repeat:
            raise Unreadable(f"{self._so_far()}, and page {self._pages:,} repeats an earlier page. {self._advice}")
        facts = _facts(beside_jobs)
        total = _number(facts, _TOTALS) or as_number(
            response.headers.get("X-Total-Count") or response.headers.get("X-WP-Total")
        )
        if self._total and total and total < self._total and "count" not in facts:  # the jobs have moved up a place
            raise TryAgain("the list changed while its pages were read")
        self._total = max(self._total or 0, total or 0)
        try:
            linked, self._is_probe = self._linked(response, facts), False
            self._has_links |= bool(linked)
            url = linked or self._counted(facts)
        except httpx.InvalidURL:
            raise Unreadable(f"the link to page {self._pages + 1:,} is not a web address. {self._advice}") from None
        if not url:
            return None
        if not http.is_same_server(self._first, url):
            raise Unreadable(f"the next page is on another server ({url.host}). {self._advice}")
        if str(url) in self._seen:
            raise Unreadable(f"page {self._pages:,} links back to an earlier page. {self._advice}")
        if self._pages == MAX_PAGES:
            raise Unreadable(f"there are more than the limit of {MAX_PAGES:,} pages. {self._advice}")
        self._seen.add(str(url))
        self._url, self._pages = url, self._pages + 1
        return str(url.copy_with(userinfo=self._first.userinfo))

    def _linked(self, response: httpx.Response, facts: Document) -> httpx.URL | None:
        link = response.links.get("next", {}).get("url") or next(filter(None, map(facts.get, _NEXT)), None)
        link = link.get("href") or link.get("url") if isinstance(link, dict) else link
        if isinstance(link, str) and (link.startswith(("http:", "https:", "/")) or "?" in link):
            url = response.url.join(link)
            # A link often leaves out the key that the first address has.
            own = {
                name: value for name, value in self._first.params.items() if plain_name(name) not in _PAGES + _OFFSETS
            }
            return (
                url.copy_with(params=httpx.QueryParams(own).merge(url.params))
                if own.keys() - url.params.keys()
                else url
            )
        if as_number(link):
            return self._url.copy_set_param(self._parameter(_PAGES + _OFFSETS) or "page", link)
        cursors = (
            (name, facts[key])
            for key, name in _CURSORS.items()
            if facts.get(key) and facts.get("hasnextpage") is not False
        )
        name, cursor = next(cursors, ("cursor", link if isinstance(link, str) else None))
        return self._url.copy_set_param(name, cursor) if cursor else None

    def _counted(self, facts: Document) -> httpx.URL | None:
        page, offset = self._parameter(_PAGES), self._parameter(_OFFSETS)
        first_offset = as_number(self._first.params.get(offset or "")) or 0
        pages = _number(facts, _PAGE_COUNTS)
        has_more = self._read + first_offset < (self._total or 0) or self._pages < (pages or 0)
        if not (has_more or any(facts.get(each) is True for each in _MORE)):
            # With a page number in the address and no word on the end, only an empty page shows it.
            self._is_probe = bool((page or offset) and self._on_page) and not (
                self._total or pages or self._has_links or facts.keys() & {*_NEXT, *_MORE}
            )
            if not self._is_probe:
                return None
        elif not self._on_page:
            raise Unreadable(f"{self._so_far()}, and page {self._pages:,} is empty. {self._advice}")
        if offset or (not page and (offset := next((each for each in _OFFSETS if each in facts), None))):
            return self._url.copy_set_param(offset, int(first_offset + self._read))
        current = as_number(self._url.params.get(page)) if page else _number(facts, _PAGES)
        return self._url.copy_set_param(page or "page", int(1 if current is None else current) + 1)

    def _parameter(self, names: tuple[str, ...]) -> str | None:
        return next((name for name in self._url.params if plain_name(name) in names), None)

    def _so_far(self) -> str:
        return f"only {self._read:,} of {self._total:,.0f} jobs were read" if self._total else "the list is incomplete"


def _facts(beside_jobs: Document, depth: int = 3) -> Document:
    facts: Document = {}
    for key, value in beside_jobs.items():
        if plain_name(key) in _HOLDERS and isinstance(value, dict) and depth:
            facts |= _facts(value, depth - 1)
        elif plain_name(key) == "links" and isinstance(value, list):
            facts |= {str(each.get("rel")): each for each in value if isinstance(each, dict)}
        else:
            facts[plain_name(key)] = value
    return facts


def _number(facts: Document, names: tuple[str, ...]) -> Any:
    values = (each.get("value") if isinstance(each := facts.get(name), dict) else each for name in names)
    return next((number for each in values if (number := as_number(each)) is not None), None)
