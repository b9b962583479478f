"""Indeed-style XML, RSS and Atom. Only the job being read is in memory, and no DTD is ever read."""

import html
import io
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from pipeline_studio.common.documents import encode
from pipeline_studio.common.limits import MAX_JOB_BYTES, MAX_NESTING
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.error_replies import ERROR_NAME, reports_error
from pipeline_studio.sources.formats.records import TOO_DEEP, TOO_LARGE, Unreadable
from pipeline_studio.sources.producers import indeed, rss
from pipeline_studio.sources.producers.elements import TEXT, plain_name

_JOB_ELEMENTS = {"job", "vacancy", "position", "posting", "offer", "item", "entry"}
_FEED_ROOTS = {"rss", "feed", "rdf"}
_LIST_ROOTS = {"source", "jobs", *_FEED_ROOTS}
_MOST_ELEMENTS_OF_AN_EMPTY_LIST = 30
# What an Indeed-style list says of itself. RSS and Atom have too many extensions to name.
_ABOUT_A_LIST = re.compile(r"publisher|company|jobs|date|time|generat|updated|total|count|version|title|link|url|lang")
_HTML_ELEMENTS = {"description", "content", "summary", "encoded", "body"}
_BLOCK_BYTES = 1 << 18
_WEB_PAGE = "this is a web page, not a file of jobs"


def read_xml(stream: io.BufferedReader) -> Iterator[Record]:
    start = stream.peek()
    if start.lstrip()[:14].lower() == b"<!doctype html":
        raise Unreadable(_WEB_PAGE)
    blank = stream.read(len(start) - len(start.lstrip()))  # templates often leave some before the declaration
    reader = _Reader(first_line=1 + blank.count(b"\n"))
    while True:
        block = stream.read(_BLOCK_BYTES)
        yield from reader.feed(block)
        if not block:
            return


class _Reader:
    def __init__(self, first_line: int) -> None:
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartDoctypeDeclHandler, parser.SkippedEntityHandler = self._doctype, self._entity
        parser.CharacterDataHandler = self._text_before_jobs
        self._first_line, self._could_be_empty_list = first_line, True
        self._root = self._job_element = ""
        self._depth = self._job_depth = self._job_line = self._other_elements = 0
        self._bytes_fed = self._last_boundary = 0
        self._job: TreeBuilder | None = None
        self._finished: list[Record] = []

    def feed(self, block: bytes) -> Iterator[Record]:
        """The jobs that end in this block. An empty block is the end of the file."""
        try:
            self._parse(block)
        except Unreadable:
            yield from self._finished
            raise
        yield from self._finished
        self._finished = []

    def _parse(self, block: bytes) -> None:
        try:
            self._parser.Parse(block, not block)
        except expat.ExpatError as error:
            if not block:
                raise self._error("the file ends in the middle of the XML; it was cut short") from None
            raise self._error(
                f"not valid XML at column {error.offset + 1}: {expat.ErrorString(error.code)}. "
                "Check for a bare & or <, and that the file is in the encoding it declares"
            ) from None
        except (LookupError, ValueError):
            raise self._error("the declared encoding is not supported. Save the file as UTF-8") from None
        self._bytes_fed += len(block)
        if self._bytes_fed - self._last_boundary > MAX_JOB_BYTES:
            raise self._error(TOO_LARGE)
        is_empty_list = self._root in _LIST_ROOTS and self._other_elements <= _MOST_ELEMENTS_OF_AN_EMPTY_LIST
        if not (block or self._job_element or (is_empty_list and self._could_be_empty_list)):
            raise Unreadable(f"no <job>, <item> or <entry> was found under <{self._root}>")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self._error(TOO_DEEP)
        if self._job is None:
            self._start_outside_job(plain_name(name), attributes)
        if self._job is not None:
            self._job.start(name, attributes)

    def _start_outside_job(self, name: str, attributes: dict[str, str]) -> None:
        self._last_boundary = self._parser.CurrentByteIndex
        if not self._root:
            self._root, self._could_be_empty_list = name, not reports_error(attributes)
            if name == "html":
                raise self._error(_WEB_PAGE)
        elif name == self._job_element or (not self._job_element and name in _JOB_ELEMENTS):
            self._job_element, self._job_depth, self._job_line = name, self._depth, self._line
            self._job = TreeBuilder()
            self._parser.CharacterDataHandler = self._job.data
        else:
            self._other_elements += 1
            is_usual = _ABOUT_A_LIST.search(name) or (self._root in _FEED_ROOTS and name != "message")
            self._could_be_empty_list &= bool(is_usual) and not ERROR_NAME.search(name)

    def _text_before_jobs(self, text: str) -> None:
        if self._depth == 1 and not text.isspace():
            self._could_be_empty_list = False

    def _end(self, name: str) -> None:
        if self._job is not None:
            element = self._job.end(name)
            if self._depth == self._job_depth:
                kind = rss.WRAPPER if self._root in _FEED_ROOTS and self._job_element != "job" else indeed.WRAPPER
                self._finished.append(Record(self._job_line, encode({kind: _fields(element)})))
                self._job = self._parser.CharacterDataHandler = None
        self._depth -= 1

    def _doctype(self, name: str, system_id: str | None, public_id: str | None, has_declarations: bool) -> None:
        if has_declarations:
            raise self._error("the DOCTYPE declares entities or rules, which are never read. Remove it")

    def _entity(self, name: str, is_parameter: bool) -> None:
        """One that the unread DTD would define. In feeds those are HTML's."""
        if self._job is not None:
            self._job.data(html.unescape(f"&{name};"))

    @property
    def _line(self) -> int:
        return self._first_line + self._parser.CurrentLineNumber - 1

    def _error(self, reason: str) -> Unreadable:
        return Unreadable(f"line {self._line:,}: {reason}")


def _fields(element: Element) -> dict[str, Any]:
    """Attributes and children by name. A name that repeats gives a list."""
    found: dict[str, list[Any]] = {
        name: [value] for name, value in element.attrib.items() if not name.startswith("xmlns")
    }
    for child in element:
        found.setdefault(child.tag, []).append(_value(child))
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}


def _value(element: Element) -> Any:
    text = (element.text or "").strip()
    if len(element) and (
        text or plain_name(element.tag) in _HTML_ELEMENTS or any((child.tail or "").strip() for child in element)
    ):
        markup = "".join(tostring(child, encoding="unicode") for child in element)
        return (html.escape(element.text or "", quote=False) + markup).strip()
    fields = _fields(element) if len(element) or element.attrib else None
    return (fields | {TEXT: text} if text else fields) if fields else text
