"""CSV and TSV, with whichever separator makes a table of the first rows."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from pipeline_studio.common.limits import MAX_JOB_BYTES
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.context import FileContext
from pipeline_studio.sources.formats.records import TOO_LARGE, Unreadable
from pipeline_studio.sources.formats.table import ROWS_SEARCHED, Row, find_header, read_table

_SEPARATORS = ",;\t|"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*')  # a first line that Excel understands
_JSON_START = re.compile(r'\s*(?:[\[{]\s*$|\[?\{"[^"]+":)')
_SAMPLE_CHARACTERS = 200_000
_NO_TABLE = (
    "no header of two or more columns was found. The file must be JSON, NDJSON, XML, xlsx, "
    "or a table separated by commas, semicolons, tabs or bars"
)


def read_csv(stream: io.BufferedReader, context: FileContext) -> Iterator[Record]:
    csv.field_size_limit(MAX_JOB_BYTES)
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    try:
        lines = iter(partial(text.readline, MAX_JOB_BYTES + 1), "")
        sample = _sample(lines)
        separator, header = _layout(sample)
        yield from read_table(header, _rows(itertools.chain(sample, lines), separator, len(header.cells)), context)
    finally:
        if not stream.closed:
            text.detach()  # the stream is the caller's to close


def _sample(lines: Iterator[str]) -> list[str]:
    sample, size = [], 0
    while size < _SAMPLE_CHARACTERS and (line := next(lines, "")):
        sample.append(line)
        size += len(line)
    return sample


def _layout(sample: list[str]) -> tuple[str, Row]:
    """The separator that gives the most rows that fit their header, and that header."""
    if any(map(_JSON_START.match, sample[:3])):
        raise Unreadable("line 1: other text stands before the JSON. Remove it")
    hint = _SEPARATOR_HINT.fullmatch(sample[0])
    layouts = []
    for separator in hint[1] if hint else _SEPARATORS:
        rows: list[Row] = []
        with suppress(Unreadable):
            filled = (row for row in _rows(iter(sample), separator) if not row.is_blank)
            rows.extend(itertools.islice(filled, ROWS_SEARCHED))
        if header := find_header(rows):
            widths = [len(row.cells) for row in rows]
            fitting = sum(1 < width <= len(header.cells) for width in widths)
            layouts.append(((fitting, widths.count(len(header.cells)), header.filled), separator, header))
    if not layouts:
        raise Unreadable(_NO_TABLE)
    return max(layouts, key=lambda layout: layout[0])[1:]


def _rows(lines: Iterator[str], separator: str, width: int = 0) -> Iterator[Row]:
    start, size, last_line = 1, 0, ""

    def measured() -> Iterator[str]:
        nonlocal size, last_line
        for last_line in lines:
            size += len(last_line)
            if size > MAX_JOB_BYTES:
                raise Unreadable(f"line {start:,}: {TOO_LARGE}, or a quote is never closed")
            yield last_line

    reader = csv.reader(measured(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            row = Row(start, cells)
            if len(cells) < width and not last_line.endswith(("\n", "\r")) and not row.is_blank:
                raise Unreadable(f"line {start:,}: the file ends after {len(cells)} of {width} cells; it was cut short")
            yield row
            start, size = reader.line_num + 1, 0
    except csv.Error as error:
        if "end of data" in str(error):
            raise Unreadable(f"line {start:,}: a quote is never closed, or the file was cut short") from None
        raise Unreadable(
            f'line {reader.line_num:,}: text follows a closing quote. Write a quote inside a cell as ""'
        ) from None
