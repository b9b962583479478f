"""NDJSON, a JSON list of jobs, or an object that holds such a list. All are read in flat memory."""

import codecs
import itertools
import json
import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

from pipeline_studio.common.documents import encode
from pipeline_studio.common.limits import MAX_JOB_BYTES
from pipeline_studio.common.paths import parse_path, read_path
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.error_replies import ERROR_REPLY, is_error_record, reports_error
from pipeline_studio.sources.formats import job_lists
from pipeline_studio.sources.formats.context import FileContext
from pipeline_studio.sources.formats.records import NOT_UTF8, TOO_DEEP, TOO_LARGE, Unreadable, parse_json, plain_reason

_MAX_WRAPPERS = 6
_BLOCK_BYTES = 1 << 20
_MAX_BLANK_LINES = 10_000  # kept while looking for a second record
_SPACE = re.compile(r"[ \t\r\n]*")
# Each takes text up to and with the next mark; failing that, all that the block has.
_OUTSIDE_TEXT = re.compile(r'(?=.)[^"\[\]{}]*+(.?)', re.DOTALL)
_IN_TEXT = re.compile(r'(?=[^\\]|\\.)(?:[^"\\]++|\\.)*+("?)', re.DOTALL)


class _PastLimit(Unreadable):
    """A value is too large or too deep to parse."""


def read_json(stream: BinaryIO, context: FileContext) -> Iterator[Record]:
    lines = iter(partial(stream.readline, MAX_JOB_BYTES + 1), b"")
    head, filled = [], []
    for line in lines:
        head.append(line)
        if not line.isspace():
            filled.append(line.strip())
        if len(filled) == 2 or len(head) > _MAX_BLANK_LINES:
            break
    if len(filled) == 2 and filled[0].startswith(b"{") and filled[0].endswith(b"}") and not context.jobs_path:
        return _read_lines(itertools.chain(head, lines))
    return _Document(itertools.chain(head, iter(partial(stream.read, _BLOCK_BYTES), b"")), context).records()


def _read_lines(lines: Iterator[bytes]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            yield Record(number, line)
        while len(line) > MAX_JOB_BYTES and not line.endswith(b"\n"):  # the rest of an overlong line
            line = next(lines, b"\n")


class _Document:
    """Walks the outer brackets. The standard library finds where each value inside them ends."""

    def __init__(self, blocks: Iterator[bytes], context: FileContext) -> None:
        self._context, self._is_reply, self._has_jobs = context, False, False
        self._wanted = parse_path(context.jobs_path) if context.jobs_path else None
        self._blocks = blocks
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self._scan = json.JSONDecoder(parse_int=len).raw_decode  # only the extent matters
        self._text, self._at, self._line = "", 0, 1

    def records(self) -> Iterator[Record]:
        while start := self._peek():
            if start == "[":
                yield from self._list((), {})
            elif start == "{":
                yield from self._reply()
            else:
                raise self._error("not valid JSON: more text follows the end")

    def _items(self) -> Iterator[Record]:
        for _ in self._members("]"):
            line = self._line
            try:
                value = self._value()
            except _PastLimit:
                value = self._start_of_skipped_value()
            yield Record(line, value.encode())

    def _start_of_skipped_value(self) -> str:
        """Moves past a value that cannot be parsed. Enough of it is kept to be refused as a record."""
        kept, size, depth, is_in_text = [], 0, 0, False
        while True:
            end, has_ended = self._at, False
            while not has_ended and (mark := (_IN_TEXT if is_in_text else _OUTSIDE_TEXT).match(self._text, end)):
                end, is_in_text = mark.end(), is_in_text != (mark[1] == '"')
                depth += (mark[1] in ("[", "{")) - (mark[1] in ("]", "}"))
                has_ended = depth == 0 and not is_in_text
            if size <= MAX_JOB_BYTES:
                kept.append(self._text[self._at : end])
                size += len(kept[-1])
            self._advance(end)
            if has_ended:
                return "".join(kept)
            if not self._read_more():
                raise self._error(_CUT_SHORT)

    def _reply(self) -> Iterator[Record]:
        """The jobs of a reply such as {"jobs": [...]}; any other object is itself one job."""
        line, self._is_reply, self._has_jobs = self._line, False, False
        raw = (yield from self._object(())).encode()
        self._context.beside_jobs = fields = parse_json(raw)
        if self._has_jobs:
            return
        if self._wanted:
            found = None if self._is_reply else read_path(fields, self._wanted, any_case=True)
            if not self._is_reply and not isinstance(found, list | dict):
                raise Unreadable(
                    f"there is no list at the jobs_path “{self._context.jobs_path}”. "
                    f"The fields are: {', '.join(list(fields)[:12])}"
                )
            inner = job_lists.flattened(found)
        else:
            inner = job_lists.jobs_inside(fields) if self._context.is_lenient else []
        if inner:
            yield from (Record(line, encode(each)) for each in inner)
        elif (reports_error if self._is_reply or self._wanted else is_error_record)(fields):
            raise Unreadable(ERROR_REPLY)
        elif not (self._is_reply or self._wanted):
            self._context.beside_jobs = {}
            yield Record(line, raw)

    def _object(self, path: tuple[str, ...]) -> Generator[Record, None, str]:
        """Yields the jobs in it, and returns the JSON of all else."""
        fields: dict[str, str] = {}
        may_descend = (self._context.is_lenient or self._wanted) and len(path) < _MAX_WRAPPERS
        for _ in self._members("}"):
            if self._peek() != '"':
                raise self._expected("a name in quotes")
            key = self._value()[1:-1]
            self._take(":")
            if self._peek() == "[" and not self._has_jobs:
                fields[key] = yield from self._list((*path, key), fields)
            elif self._peek() == "{" and may_descend and not self._has_jobs and not job_lists.is_one_job(fields):
                fields[key] = yield from self._object((*path, key))
            else:
                fields[key] = self._value()
        return "{" + ",".join(f'"{key}":{value}' for key, value in fields.items()) + "}"

    def _list(self, path: tuple[str, ...], beside: dict[str, str]) -> Generator[Record, None, str]:
        """Yields its items if they are jobs or groups of jobs. Else returns its JSON."""
        items = self._items()
        first = list(itertools.islice(items, 1))
        is_lenient = self._context.is_lenient
        if self._wanted:
            kind = (
                "jobs"
                if [each.lower() for each in path] == [str(each).lower() for each in self._wanted if each is not ...]
                else None
            )
            if not path:
                raise Unreadable("the file is a plain list, so it needs no jobs_path. Remove the setting")
        else:
            kind = job_lists.kind_of_list(path, beside, _parsed(first[0]) if first else job_lists.NO_ITEM, is_lenient)
        if not kind:
            texts, size = [], 0
            for _, raw in itertools.chain(first, items):
                texts.append(raw.decode())
                if (size := size + len(raw)) > MAX_JOB_BYTES:
                    raise self._error(f"{TOO_LARGE}. If “{'.'.join(path)}” is the list of jobs, set jobs_path to it")
            return f"[{','.join(texts)}]"
        self._is_reply, self._has_jobs = True, bool(first)
        for item in itertools.chain(first, items):
            if kind == "jobs":
                yield item
            else:
                yield from (Record(item.line, encode(each)) for each in job_lists.jobs_inside(_parsed(item)))
        return "[]"

    def _members(self, closing: str) -> Iterator[None]:
        """Stops at the start of each member of the list or object that opens here."""
        self._advance(self._at + 1)
        if self._peek() != closing:
            yield
            while self._peek() == ",":
                self._take(",")
                self._peek()
                yield
        if self._peek() != closing:
            raise self._expected(f"a comma or {closing}")
        self._take(closing)

    def _value(self) -> str:
        while True:
            try:
                end = self._scan(self._text, self._at)[1]
            except RecursionError:
                raise _PastLimit(self._error(TOO_DEEP)) from None
            except json.JSONDecodeError as error:
                cut_off = error.msg.startswith("Unterminated") or error.pos > len(self._text) - len("-Infinity")
                if cut_off and len(self._text) - self._at > MAX_JOB_BYTES:
                    raise _PastLimit(self._error(TOO_LARGE)) from None
                if cut_off and self._read_more():
                    continue
                self._advance(error.pos)
                ended = cut_off and (error.msg.startswith("Unterminated") or not self._peek())
                raise self._error(_CUT_SHORT if ended else f"not valid JSON: {plain_reason(error)}") from None
            if len(self._text) - end > 2 or not self._read_more():  # a number may go on in the next block
                value = self._text[self._at : end]
                self._advance(end)
                return value

    def _peek(self) -> str:
        """The next character that is not white space; empty at the end of the file."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _take(self, character: str) -> None:
        if self._peek() != character:
            raise self._expected(character)
        self._advance(self._at + 1)

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        block = next(self._blocks, b"")
        if block:
            try:
                self._text, self._at = self._text[self._at :] + self._decoder.decode(block), 0
            except UnicodeDecodeError as error:
                self._line += self._text.count("\n", self._at) + block.count(b"\n", 0, error.start)
                raise self._error(NOT_UTF8) from None
        return bool(block)

    def _expected(self, what: str) -> Unreadable:
        return self._error(f"not valid JSON: expecting {what}" if self._peek() else _CUT_SHORT)

    def _error(self, reason: str) -> Unreadable:
        return Unreadable(f"line {self._line:,}: {reason}")


_CUT_SHORT = "the file ends in the middle of the JSON; it was cut short"


def _parsed(record: Record) -> Any:
    with suppress(Unreadable):
        return parse_json(record.raw)
    return None
