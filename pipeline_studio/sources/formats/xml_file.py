"""Indeed-style XML, RSS and Atom. Only the job being read is in memory, and no DTD is ever read."""

import html
import io
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from pipeline_studio.common.documents import encode
from pipeline_studio.common.limits import MAX_JOB_BYTES, MAX_NESTING
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.error_replies import ERROR_NAME, reports_error
from pipeline_studio.sources.formats.context import FileContext
from pipeline_studio.sources.formats.records import TOO_DEEP, TOO_LARGE, Unreadable
from pipeline_studio.sources.formats.xml_repair import repaired
from pipeline_studio.sources.mapping.names import looks_like_job, plain_name
from pipeline_studio.sources.mapping.values import TEXT
from pipeline_studio.sources.producers.described import FEED_ITEM, XML_JOB

_JOB_ELEMENTS = {"job", "vacancy", "position", "posting", "offer", "item", "entry"}
_FEED_ROOTS = {"rss", "feed", "rdf"}
_LIST_ROOTS = {"source", "jobs", "workzagjobs", *_FEED_ROOTS}
_MAX_ELEMENTS_OF_AN_EMPTY_LIST = 30
# What an Indeed-style list says of itself. RSS and Atom have too many extensions to name.
_ABOUT_A_LIST = re.compile(r"publisher|company|jobs|date|time|generat|updated|total|count|version|title|link|url|lang")
_HTML_ELEMENTS = {"description", "content", "summary", "encoded", "body"}
_MAX_FACTS = 100
_BLOCK_BYTES = 1 << 18
_WEB_PAGE = "this is a web page, not a file of jobs"


def read_xml(stream: io.BufferedReader, context: FileContext) -> Iterator[Record]:
    start = stream.peek()
    if start.lstrip()[:14].lower() == b"<!doctype html":
        raise Unreadable(_WEB_PAGE)
    blank = stream.read(len(start) - len(start.lstrip()))  # templates often leave some before the declaration
    blocks = repaired(iter(partial(stream.read, _BLOCK_BYTES), b""))
    first, context.is_xml = next(blocks), True
    if context.jobs_path:
        job_element = plain_name(re.split(r"[./]", context.jobs_path.removesuffix("[*]"))[-1])
    else:
        job_element = _job_element_in(first) if context.is_lenient else ""
    reader = _Reader(1 + blank.count(b"\n"), context, job_element)
    for block in itertools.chain([first], blocks, [b""]):
        yield from reader.feed(block)


def _job_element_in(start: bytes) -> str:
    """The name of the first element whose children are a job's fields, where none has a usual name."""
    parser, found = expat.ParserCreate("utf-8"), []
    open_elements: list[dict[str, str]] = [{}]

    def opened(name: str, attributes: dict[str, str]) -> None:
        open_elements[-1][name] = ""
        open_elements.append(attributes)

    def closed(name: str) -> None:
        children = open_elements.pop()
        is_job = looks_like_job(children) or (looks_like_job(children, 0) and "id" in map(plain_name, children))
        if is_job and len(open_elements) > 1 and plain_name(name) not in ("channel", "image"):
            found.append((len(open_elements), plain_name(name)))

    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    if b"<!ENTITY" not in start:
        with suppress(expat.ExpatError):
            parser.Parse(start)
    names = [name for _, name in sorted(found)]
    return "" if _JOB_ELEMENTS.intersection(names) else next(iter(names), "")


def _resolved(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:
        return link


class _Reader:
    def __init__(self, first_line: int, context: FileContext, job_element: str) -> None:
        self._context, self._job_names = context, {job_element} if job_element else _JOB_ELEMENTS
        self._outside: list[tuple[str, str]] = []  # the open elements around the jobs, each with its xml:base
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartDoctypeDeclHandler = self._doctype
        parser.CharacterDataHandler = self._text_outside_jobs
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
                "Check for a bare < or a tag that is not closed"
            ) from None
        self._bytes_fed += len(block)
        if self._bytes_fed - self._last_boundary > MAX_JOB_BYTES:
            raise self._error(TOO_LARGE)
        is_empty_list = self._root in _LIST_ROOTS and self._other_elements <= _MAX_ELEMENTS_OF_AN_EMPTY_LIST
        if not (block or self._job_element or (is_empty_list and self._could_be_empty_list)):
            wanted = f"<{min(self._job_names)}>" if len(self._job_names) == 1 else "<job>, <item> or <entry>"
            raise Unreadable(f"no {wanted} was found under <{self._root}>. Set jobs_path to a job's element")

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
        base = self._outside[-1][1] if self._outside else self._context.base_url
        self._outside.append((name, _resolved(base, attributes.get("xml:base", ""))))
        if name == "link" and attributes.get("rel") == "next":
            self._context.beside_jobs["next"] = _resolved(base, attributes.get("href", ""))
        if not self._root:
            self._root, self._could_be_empty_list = name, not reports_error(attributes)
            if name == "html":
                raise self._error(_WEB_PAGE)
        elif name == self._job_element or (not self._job_element and name in self._job_names):
            self._job_element, self._job_depth, self._job_line = name, self._depth, self._line
            self._job = TreeBuilder()
            self._parser.CharacterDataHandler = self._job.data
        else:
            self._other_elements += 1
            is_usual = _ABOUT_A_LIST.search(name) or (self._root in _FEED_ROOTS and name != "message")
            self._could_be_empty_list &= bool(is_usual) and not ERROR_NAME.search(name)

    def _text_outside_jobs(self, text: str) -> None:
        if self._depth == 1 and not text.isspace():
            self._could_be_empty_list = False
        elif not text.isspace() and len(self._context.beside_jobs) < _MAX_FACTS:
            self._context.beside_jobs.setdefault(self._outside[-1][0], text.strip())

    def _end(self, name: str) -> None:
        if self._job is not None:
            element = self._job.end(name)
            if self._depth == self._job_depth:
                kind = FEED_ITEM if self._root in _FEED_ROOTS and self._job_element != "job" else XML_JOB
                for link in element.findall("link[@href]"):
                    link.set("href", _resolved(self._outside[-1][1], link.get("href", "")))
                self._finished.append(Record(self._job_line, encode({kind: _fields(element)})))
                self._job, self._parser.CharacterDataHandler = None, self._text_outside_jobs
        if self._job is None:
            self._outside.pop()
        self._depth -= 1

    def _doctype(self, name: str, system_id: str | None, public_id: str | None, has_declarations: bool) -> None:
        if has_declarations:
            raise self._error("the DOCTYPE declares entities or rules, which are never read. Remove it")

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
    if element.get("type") == "xhtml" and len(element):
        return _xhtml(element)
    if len(element) and (
        text or plain_name(element.tag) in _HTML_ELEMENTS or any((child.tail or "").strip() for child in element)
    ):
        markup = "".join(tostring(child, encoding="unicode") for child in element)
        return (html.escape(element.text or "", quote=False) + markup).strip()
    fields = _fields(element) if len(element) or element.attrib else None
    return (fields | {TEXT: text} if text else fields) if fields else text


def _xhtml(element: Element) -> str:
    """Atom wraps it in a <div>, and may give each tag a prefix."""
    if plain_name(element.tag) not in _HTML_ELEMENTS:
        return " ".join("".join(element.itertext()).split())
    for each in element[0].iter():
        each.tag = each.tag.rpartition(":")[2]
        each.attrib = {name: value for name, value in each.attrib.items() if not name.startswith("xmlns")}
    inner = "".join(tostring(child, encoding="unicode") for child in element[0])
    return (html.escape(element[0].text or "", quote=False) + inner).strip()
