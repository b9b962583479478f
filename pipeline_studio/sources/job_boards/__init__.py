import itertools
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import unquote

import httpx
from pydantic import AfterValidator, Field, field_validator, model_serializer, model_validator

from pipeline_studio.common.documents import Document, encode
from pipeline_studio.common.settings import Settings, widget
from pipeline_studio.jobs import tolerant
from pipeline_studio.sources import http
from pipeline_studio.sources.base import Part, Record, Source
from pipeline_studio.sources.company import Company
from pipeline_studio.sources.formats.error_replies import opening, reports_error
from pipeline_studio.sources.formats.records import Unreadable, listed_records
from pipeline_studio.sources.job_boards.boards import Board, parse_board, without_query

_MOST_AT_ONCE = 8
_NAMES_SHOWN = 3


def _checked(address: str) -> str:
    parse_board(address)
    return without_query(address)


class BoardEntry(Settings):
    url: Annotated[str, AfterValidator(_checked)] = Field(title="Address", description="The board's, or its API's.")
    company: Company = Field(
        Company(), title="Company", description="A name, url and logo for its jobs. Each one given replaces their own."
    )

    @model_validator(mode="before")
    @classmethod
    def _may_be_an_address(cls, entry: Any) -> Any:
        return {"url": entry} if isinstance(entry, str) else entry

    @model_serializer
    def _as_short_as_it_can_be(self) -> Any:
        return {"url": self.url, "company": given} if (given := self.company.given()) else self.url


class JobBoardsSource(Source):
    """The public job boards of companies that hire with Greenhouse, Lever or Ashby. They need no key."""

    label = "Job boards"
    has_own_ids = has_boards = True

    boards: list[BoardEntry] = Field(
        min_length=1,
        title="Boards",
        description="The address of each board, or of its API. Lever and Ashby name no company, so add it.",
        json_schema_extra=widget(
            "boards", placeholder="https://job-boards.greenhouse.io/larkfield\nhttps://jobs.lever.co/skerryline"
        ),
    )

    @field_validator("boards")
    @classmethod
    def _have_different_names(cls, entries: list[BoardEntry]) -> list[BoardEntry]:
        first: dict[str, Board] = {}
        for board in (parse_board(entry.url) for entry in entries):
            if first.setdefault(board.key, board).api != board.api:
                raise ValueError(f"{board.key} is listed on two servers, and their ids would be confused. Remove one")
        return entries

    def _distinct(self) -> list[Board]:
        entries = map(BoardEntry.model_validate, self.boards)  # `origin` is also asked of unvalidated settings
        return list({board.key: board for board in (parse_board(entry.url) for entry in entries)}.values())

    @cached_property
    def _companies(self) -> dict[str, Company]:
        return {parse_board(entry.url).key: entry.company for entry in self.boards if entry.company.given()}

    def completed(self, job: Document) -> Document:
        company = self._companies.get(job["extra"]["board_id"])
        return company.put_on(job) if company else job

    def job_settings(self) -> object:
        return [super().job_settings(), {key: company.given() for key, company in self._companies.items()}]

    def origin(self) -> str:
        names = [unquote(board.name) for board in self._distinct()]
        more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
        return ", ".join(names[:_NAMES_SHOWN]) + more

    def parts(self) -> Iterator[Part]:
        with http.new_client() as client, ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
            rested_at = 0.0
            for boards in _rounds(self._distinct()):
                pause = max(board.provider.seconds_between for board in boards)
                if pause:
                    time.sleep(max(rested_at - time.monotonic(), 0))
                for board, download in [(each, pool.submit(_download, client, each)) for each in boards]:
                    yield Part(board.key, _records(board, download), unit="job", id_prefix=f"{board.key}:")
                rested_at = time.monotonic() + pause


def _rounds(boards: list[Board]) -> Iterator[list[Board]]:
    """The boards to download together: from each provider, as many as it takes at once."""
    queues = {
        name: iter([board for board in boards if board.provider.name == name])
        for name in dict.fromkeys(board.provider.name for board in boards)
    }
    at_once = {board.provider.name: board.provider.at_once for board in boards}
    while turn := [board for name, queue in queues.items() for board in itertools.islice(queue, at_once[name])]:
        yield turn


def _download(client: httpx.Client, board: Board) -> list[Any]:
    def attempt() -> Any:
        with closing(http.get(client, board.url, {"Accept": "application/json"}, {})) as response:
            return http.json_body(response)

    reply = http.with_retries(attempt)
    postings = reply.get("jobs") if isinstance(reply, dict) else reply
    if isinstance(postings, list) and (any(postings) or not (postings or reports_error(tolerant.fields(reply)))):
        return postings
    raise Unreadable(f"the reply holds no list of jobs: {opening(encode(reply).decode())}")


def _records(board: Board, download: Future[list[Any]]) -> Iterator[Record]:
    named = {"board": unquote(board.name), "board_id": board.key}
    yield from listed_records(download.result(), board.provider.fields, named)
