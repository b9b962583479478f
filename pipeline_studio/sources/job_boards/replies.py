"""Downloads one board's jobs, in its provider's way."""

import io
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import unquote

import httpx

from pipeline_studio.common.documents import Document, decode, encode
from pipeline_studio.jobs import tolerant
from pipeline_studio.sources import http
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.error_replies import opening, reports_error
from pipeline_studio.sources.formats import read_stream
from pipeline_studio.sources.formats.context import FileContext
from pipeline_studio.sources.formats.records import Unreadable, listed_records
from pipeline_studio.sources.job_boards.boards import PERSONIO, RECRUITEE, TEAMTAILOR, Board
from pipeline_studio.sources.mapping.reader import JobReader
from pipeline_studio.sources.mapping.settings import MappingSettings
from pipeline_studio.sources.paging import Pager
from pipeline_studio.sources.producers.described import PRODUCERS, unwrapped

_ACCEPT = {"Accept": "application/json"}


class Download(NamedTuple):
    postings: list[Any] | None  # None if the board has not changed
    conditions: dict[str, str]  # for the next request
    beside_jobs: Document


def download(client: httpx.Client, board: Board, conditions: dict[str, str]) -> Download:
    return _READERS.get(board.provider.name, _json_list)(client, board, conditions)


def records_of(board: Board, reply: Download) -> Iterator[Record]:
    provider, name = board.provider, unquote(board.name)
    records = listed_records(reply.postings or [], provider.fields, {"board": name, "board_id": board.key})
    if not provider.producer:
        return records
    from pipeline_studio.sources.mapping.field_map import FieldMap

    company = tolerant.text(reply.beside_jobs.get(PRODUCERS[provider.producer].company_key)) or name
    reader = JobReader(MappingSettings(fields="auto"))
    reader.field_map = FieldMap(provider.producer, company=company, source=provider.name)
    return reader.read(records)


def _json_list(client: httpx.Client, board: Board, conditions: dict[str, str], key: str = "jobs") -> Download:
    return _page(client, board.url, conditions, key)[0]


def _page(client: httpx.Client, url: str, conditions: dict[str, str], key: str) -> tuple[Download, httpx.Response]:
    with closing(http.get(client, url, _ACCEPT | conditions, {})) as response:
        if response.status_code == httpx.codes.NOT_MODIFIED:
            return Download(None, conditions, {}), response
        reply = http.json_body(response)
    postings, beside = reply.get(key) if isinstance(reply, dict) else reply, tolerant.fields(reply)
    if isinstance(postings, list) and (any(postings) or not (postings or reports_error(beside))):
        return Download(postings, http.conditions_for(response), beside), response
    raise Unreadable(f"the reply holds no list of jobs: {opening(encode(reply).decode())}")


def _recruitee(client: httpx.Client, board: Board, conditions: dict[str, str]) -> Download:
    try:
        return _json_list(client, board, conditions, "offers")
    except http.Refused as error:
        if error.status != httpx.codes.UNAUTHORIZED:
            raise
        raise Unreadable(
            f"Recruitee asks for the employer's token. Read {board.url} with a URL source instead, "
            "with the token in the header X-Careers-Sites-Token"
        ) from None


def _teamtailor(client: httpx.Client, board: Board, conditions: dict[str, str]) -> Download:
    first, response = _page(client, board.url, conditions, "items")
    pager, page, postings = Pager(board.url, advice="Nothing is removed for this board"), first, []
    while page.postings is not None:
        postings += [decode(raw) for _, raw in pager.watch(Record(0, encode(each)) for each in page.postings)]
        if not (url := pager.next_url(response, page.beside_jobs)):
            return Download(postings, first.conditions if page is first else {}, first.beside_jobs)
        page, response = _page(client, url, {}, "items")
    return first


def _personio(client: httpx.Client, board: Board, conditions: dict[str, str]) -> Download:
    """A job has no text in a language that it was not written in, so the English feed fills the gaps."""
    positions, next_conditions = _positions(client, board.url, conditions)
    if positions and not all(each.get("jobDescriptions") for each in positions):
        english = _positions(client, f"{board.url}?language=en", {})[0] or []
        texts = {str(each.get("id")): each.get("jobDescriptions") for each in english}
        for each in positions:
            each["jobDescriptions"] = each.get("jobDescriptions") or texts.get(str(each.get("id")))
        next_conditions = {}
    linked = positions and [each | {"url": f"{board.api}/job/{each.get('id')}"} for each in positions]
    return Download(linked, next_conditions, {})


def _positions(
    client: httpx.Client, url: str, conditions: dict[str, str]
) -> tuple[list[Document] | None, dict[str, str]]:
    try:
        response = http.get(client, url, conditions, {}, follows_redirects=False)
    except http.Refused:
        raise Unreadable(
            "Personio has no feed here. Check the address, and that the employer has turned the XML feed on"
        ) from None
    with closing(response):
        if response.status_code == httpx.codes.NOT_MODIFIED:
            return None, conditions
        content = http.whole_body(response)
    if b"<workzag-jobs" not in content[:1000]:
        raise Unreadable(f"the reply holds no list of jobs: {opening(content[:1000].decode(errors='replace'))}")
    records = read_stream(io.BufferedReader(io.BytesIO(content)), FileContext())
    return [unwrapped(decode(raw))[1] for _, raw in records], http.conditions_for(response)


_READERS: dict[str, Callable[[httpx.Client, Board, dict[str, str]], Download]] = {
    PERSONIO.name: _personio,
    RECRUITEE.name: _recruitee,
    TEAMTAILOR.name: _teamtailor,
}
