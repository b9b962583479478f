import itertools
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import unquote

from pydantic import AfterValidator, Field, field_validator, model_serializer, model_validator

from pipeline_studio.common.documents import Document
from pipeline_studio.common.settings import Settings, widget
from pipeline_studio.sources import http
from pipeline_studio.sources.base import Intake, Part, Record, Source
from pipeline_studio.sources.company import Company
from pipeline_studio.sources.formats.records import Unreadable
from pipeline_studio.sources.job_boards.boards import Board, parse_board, without_query
from pipeline_studio.sources.job_boards.downloads import NotTried, download_all
from pipeline_studio.sources.job_boards.replies import Download, records_of
from pipeline_studio.sources.producers import SHAPE_VERSION

_NAMES_SHOWN = 3
_READS_PER_FULL_WAIT = 4  # for a silent board, which may only be slow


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
    """Public boards at Greenhouse, Lever, Ashby, Workable, Personio, Teamtailor or Recruitee. They need no key."""

    label = "Job boards"
    has_own_ids = has_boards = has_threads = True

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

    def conversion_settings(self) -> object:
        return {key: company.given() for key, company in self._companies.items()}

    def job_settings(self, part_name: str) -> object:
        company = self._companies.get(part_name)
        return [super().job_settings(part_name), company and company.given()]

    def origin(self) -> str:
        names = [unquote(board.name) for board in self._distinct()]
        more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
        return ", ".join(names[:_NAMES_SHOWN]) + more

    def parts(self, mapping: Document | None = None) -> Iterator[Part]:
        with closing(download_all(self._distinct(), {})) as outcomes:
            yield from itertools.starmap(_part, outcomes)

    def read_into(self, intake: Intake) -> None:
        """An unchanged board costs one request and no parsing."""
        before = intake.bookmark if intake.bookmark.get("shape_version") == SHAPE_VERSION else {}
        known, failures = before.get("boards", {}), before.get("failures", {})
        after: Document = {"shape_version": SHAPE_VERSION, "boards": {}, "failures": {}}
        changed: dict[str, dict[str, str]] = {}
        # Those that failed go last, or a few broken boards could have their provider given up at every read.
        boards = sorted(self._distinct(), key=lambda board: failures.get(board.key, {}).get("reads", 0))
        silent = {key for key, each in failures.items() if each["is_silent"] and each["reads"] % _READS_PER_FULL_WAIT}
        with closing(download_all(boards, {key: each["conditions"] for key, each in known.items()}, silent)) as replies:
            for board, reply in replies:
                key = board.key
                if isinstance(reply, Download) and reply.postings is None and key in known:
                    after["boards"][key] = known[key]
                    intake.keep_part(key, known[key]["jobs"])
                elif isinstance(reply, Exception):
                    intake.take(_part(board, reply))
                    reads = failures.get(key, {}).get("reads", 0) + (not isinstance(reply, NotTried))
                    after["failures"][key] = {"reads": reads, "is_silent": isinstance(reply, http.Silent)}
                else:
                    if intake.bookmark:
                        intake.remember({})  # from here on, the store no longer holds the versions that it names
                    if intake.take(_part(board, reply)) and reply.conditions:
                        changed[key] = reply.conditions
        intake.remove_unseen()
        counts = intake.job_counts() if changed else {}
        after["boards"] |= {key: {"conditions": each, "jobs": counts.get(key, 0)} for key, each in changed.items()}
        if after != intake.bookmark:
            intake.remember(after)


def _part(board: Board, reply: Download | Exception) -> Part:
    def records() -> Iterator[Record]:
        if isinstance(reply, Exception):
            raise reply
        if reply.postings is None:
            raise Unreadable("the server says that nothing has changed, but it was not asked")
        yield from records_of(board, reply)

    return Part(board.key, records(), unit="job", id_prefix=f"{board.key}:")
