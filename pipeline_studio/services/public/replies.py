"""Answers a request to a public index."""

import math
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec
from xxhash import xxh3_128_digest

from pipeline_studio.common.documents import content_hash, decode, encode
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.settings import suggestion
from pipeline_studio.destinations.builtin.recent import Recent
from pipeline_studio.destinations.builtin.search import Query, Reader
from pipeline_studio.services.public import access, formats
from pipeline_studio.services.public.access import PublicIndex
from pipeline_studio.services.public.listings import Listing

SITEMAP_URLS = 50_000
_SITEMAP = re.compile(r"sitemap(?:-([1-9][0-9]{0,5}))?\.xml")
_DOWNLOAD_COST = 10  # a download counts as this many requests
_JOBS_PER_CHUNK = 100
_MAX_PER_PAGE, _MAX_QUERY_LENGTH, _MAX_NUMBER = 100, 500, 999_999_999
_MAX_FILTERS = 50
_MAX_CACHED_HIT_BYTES = 20_000
_RELEASE = version("pipeline-studio")

Parameters = Mapping[str, Sequence[str]]

_states: dict[str, tuple[str, int]] = {}  # by index: the last ETag, and when this process first saw it
_hits = Recent[tuple[msgspec.Raw, msgspec.Raw]](4_000)


class Request(NamedTuple):
    name: str  # of the index
    file: str
    parameters: Parameters
    url: str
    visitor: str
    known_etags: str = ""
    known_since: float = 0


class Reply(NamedTuple):
    etag: str
    modified_at: int
    media_type: str = ""
    body: bytes | Iterator[bytes] | None = None  # None if the visitor has it already


def answer(request: Request, open_indexes: access.OpenIndexes) -> Reply:
    index = access.find(request.name)
    is_download = request.file in formats.FEEDS or _SITEMAP.fullmatch(request.file)
    if not is_download and request.file not in ("search", "search.js"):
        raise access.not_found()
    with access.rate_limited(index, request.visitor, _DOWNLOAD_COST if is_download else 1):
        hidden = access.hidden_in(index)
        with open_indexes.get(index.settings).reading() as reader:
            reply = _validators(request.name, [reader.version, index, hidden.text, _RELEASE])
            if _is_known(request, reply):
                return reply
            visible = Query(private=index.settings.private(), excluded=hidden.keys)
            media_type, body = _content(request, index, reader, visible)
    return reply._replace(media_type=media_type, body=body)


def _content(
    request: Request, index: PublicIndex, reader: Reader, visible: Query
) -> tuple[str, bytes | Iterator[bytes]]:
    if request.file == "search.js":
        return "text/javascript", _search_box()
    if request.file == "search":
        return "application/json", _search(index, visible, reader, request.parameters)
    if sitemap := _SITEMAP.fullmatch(request.file):
        return formats.SITEMAP.media_type, _sitemap(index, *reader.newest_first(visible), request.url, sitemap[1])
    _, rows = reader.newest_first(_query(visible, reader, request.parameters, "limit"))
    rows, kind = islice(rows, _number(request.parameters, "limit", _MAX_NUMBER)), formats.FEEDS[request.file]
    return kind.media_type, _stream(index, kind, rows, request.url)


def _validators(name: str, state: object) -> Reply:
    """Hiding a job or changing a setting leaves no time in the index, so a change dates from when it is first seen."""
    etag = content_hash(state).hex()
    last_etag, seen_at = _states.get(name, ("", 0))
    if etag != last_etag:
        seen_at = max(int(time.time()), seen_at + 1)
        _states[name] = etag, seen_at
    return Reply(f'"{etag}"', seen_at)


def _is_known(request: Request, reply: Reply) -> bool:
    if request.known_etags:  # a proxy that compresses may add to a tag
        return request.known_etags == "*" or reply.etag.strip('"') in request.known_etags
    return request.known_since >= reply.modified_at


@cache
def _search_box() -> bytes:
    return files(__package__).joinpath("search_box.js").read_bytes()


def _text(parameters: Parameters, name: str) -> str:
    return parameters.get(name, [""])[-1]


def _number(parameters: Parameters, name: str, default: int, largest: int = _MAX_NUMBER) -> int:
    text = _text(parameters, name) or str(default)
    if not re.fullmatch(r"[0-9]{1,9}", text) or not 1 <= int(text) <= largest:
        raise UserError(f"{name} must be a whole number from 1 to {largest:,}")
    return int(text)


def _query(visible: Query, reader: Reader, parameters: Parameters, *options: str) -> Query:
    """A misspelt filter is refused, as ignoring it would give every job."""
    query = visible._replace(words=_text(parameters, "q"))
    if len(query.words) > _MAX_QUERY_LENGTH:
        raise UserError(f"q can have at most {_MAX_QUERY_LENGTH} characters")
    fields = [each for each in reader.filterable(query) if each not in ("q", *options)]
    for name in parameters.keys() - {"q", *fields, *options}:
        if not name.startswith(("utm_", "_")):  # link trackers and cache busters
            raise UserError(f"There is no filter “{name[:100]}”. {suggestion(name[:100], [*fields, 'q', *options])}")
    picked = {each: list(filter(None, parameters.get(each, ()))) for each in fields}
    if sum(map(len, picked.values())) > _MAX_FILTERS:
        raise UserError(f"A search can have at most {_MAX_FILTERS} filter values")
    return query._replace(picked=picked)


def _search(index: PublicIndex, visible: Query, reader: Reader, parameters: Parameters) -> bytes:
    query = _query(visible, reader, parameters, "sort", "page", "per_page", "facet")
    sort, sortable = _text(parameters, "sort"), reader.sortable(query)
    field = sort.removesuffix(":desc").removesuffix(":asc")
    if sort and field not in sortable:
        raise UserError(f"The jobs cannot be sorted by “{field[:100]}”. {suggestion(field[:100], sortable)}")
    query = query._replace(sort_by=field, descending=sort.endswith(":desc"), expanded=parameters.get("facet", ()))
    page, per_page = _number(parameters, "page", 1), _number(parameters, "per_page", 10, _MAX_PER_PAGE)
    found = reader.search(query, per_page, (page - 1) * per_page)
    hits = [_hit(index, key, body) for key, body, _ in found.hits]
    return encode(
        {
            "total": found.total,
            "page": page,
            "pages": math.ceil(found.total / per_page),
            "hits": [document for document, _ in hits],
            "cards": [card for _, card in hits],
            "facets": {each.field: dict(each.counts) for each in found.facets},
            "more_values": {each.field: each.more for each in found.facets},
            "ranges": {each.field: each.steps for each in found.facets if each.steps},
            "sortable": sortable,
        }
    )


def _hit(index: PublicIndex, key: str, body: bytes) -> tuple[msgspec.Raw, msgspec.Raw]:
    """Cached, as cleaning the descriptions costs more than the search."""

    def shown() -> tuple[msgspec.Raw, msgspec.Raw]:
        listing = Listing(key, decode(body), index.settings)
        return msgspec.Raw(encode(listing.document())), msgspec.Raw(encode(listing.card()))

    return shown() if len(body) > _MAX_CACHED_HIT_BYTES else _hits.get((index, key, xxh3_128_digest(body)), shown)


def _sitemap(
    index: PublicIndex, total: int, rows: Iterator[int], url: str, part: str | None
) -> bytes | Iterator[bytes]:
    parts = max(math.ceil(total / SITEMAP_URLS), 1)
    if not part and parts > 1:
        folder = url.partition("?")[0].rpartition("/")[0]
        return formats.sitemap_index(f"{folder}/sitemap-{each + 1}.xml" for each in range(parts)).encode()
    if (number := int(part or 1)) > parts:
        raise access.not_found()
    rows = islice(rows, (number - 1) * SITEMAP_URLS, number * SITEMAP_URLS)
    return _stream(index, formats.SITEMAP, rows, url)


def _stream(index: PublicIndex, kind: formats.Format, rows: Iterator[int], url: str) -> Iterator[bytes]:
    """The jobs that were there at the start, each once. No transaction waits for a slow visitor."""
    site = urlsplit(index.settings.page_url or url)
    yield kind.start(formats.Channel(index.title, f"{site.scheme}://{site.netloc}/", url)).encode()
    separator = ""
    while some := list(islice(rows, _JOBS_PER_CHUNK)):
        index = access.find(index.settings.index)  # the index may be made private, or a job hidden, meanwhile
        hidden = access.hidden_in(index).keys
        with closing(index.settings.connect()) as connection, connection.reading() as reader:
            hits = [hit for hit in reader.hits(some) if hit.key not in hidden]
        if pieces := [
            kind.job(Listing(key, decode(body), index.settings), changed_at) for key, body, changed_at in hits
        ]:
            yield (separator + kind.separator.join(pieces)).encode()
            separator = kind.separator
    yield kind.end.encode()
