"""Reads a file of jobs as a stream of records. Its content decides the format, not its name."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.context import FileContext
from pipeline_studio.sources.formats.csv_file import read_csv
from pipeline_studio.sources.formats.gzip_file import Gunzipped
from pipeline_studio.sources.formats.json_file import read_json
from pipeline_studio.sources.formats.records import NoRows, Unreadable
from pipeline_studio.sources.mapping.names import looks_like_job

BUFFER_BYTES = 1 << 20
_USUAL_COLUMNS = ("id", "title", "job id", "job_id", "job title", "job_title")
# A declaration that can be read as ASCII is not in UTF-16, whatever it says.
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]{,100} encoding=["'](?!(?i:utf-?16))([\w.-]+)""")
_GZIP_MARK = b"\x1f\x8b"
_ZIP_MARK = b"PK\x03\x04"
_OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"


def read_file(path: Path, context: FileContext | None = None) -> Iterator[Record]:
    """Raises Unreadable, after the records that could be read, unless the whole file was."""
    try:
        with path.open("rb", buffering=BUFFER_BYTES) as file:
            before = os.fstat(file.fileno())
            yield from read_stream(cast(io.BufferedReader, file), context or FileContext())
            after = os.fstat(file.fileno())
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}") from None
    if path.is_file() and (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise Unreadable("the file changed while it was read. Write it under another name, then rename it")


def read_stream(stream: io.BufferedReader, context: FileContext) -> Iterator[Record]:
    line = 0
    try:
        for record in _unpacked(stream, context):
            line = record.line
            yield record
    except NoRows as table:
        known = {name.casefold() for name in (*_USUAL_COLUMNS, *context.id_fields)}
        is_of_jobs = context.is_lenient and looks_like_job(dict.fromkeys(table.columns))
        if known.isdisjoint(map(str.casefold, table.columns)) and not is_of_jobs:
            raise
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise Unreadable(f"the gzip data is cut short or damaged after line {line:,}") from None


def _unpacked(stream: io.BufferedReader, context: FileContext) -> Iterator[Record]:
    if stream.peek().startswith(_GZIP_MARK):
        stream = io.BufferedReader(Gunzipped(stream), BUFFER_BYTES)
    if stream.peek().startswith(_ZIP_MARK):
        from pipeline_studio.sources.formats.zip_file import read_zip

        return read_zip(stream, context, read_member=_read_text)
    return _read_text(stream, context)


def _read_text(stream: io.BufferedReader, context: FileContext) -> Iterator[Record]:
    start = stream.peek()
    if start.startswith(_OLD_OFFICE_MARK):
        raise Unreadable("the file is an old .xls workbook, or has a password. Save it as .xlsx with none")
    is_utf8_json = start.lstrip().startswith((b"{", b"[")) and (context.charset or "utf-8").lower() == "utf-8"
    if not is_utf8_json:
        from pipeline_studio.sources.formats.decoding import as_utf8

        declared = _XML_ENCODING.match(start)
        stream = as_utf8(stream, declared[1].decode() if declared else context.charset)
    start = stream.peek().lstrip()
    if not start:
        raise Unreadable("the file is empty. A list with no jobs is written []")
    if b"\0" in start[:200].partition(b"\n")[0]:
        raise Unreadable("the file is not text. It must be JSON, NDJSON, CSV, TSV, XML or xlsx")
    if start.startswith((b"{", b"[")):
        return read_json(cast(BinaryIO, stream), context)
    if start.startswith(b"<"):
        from pipeline_studio.sources.formats.xml_file import read_xml

        return read_xml(stream, context)
    return read_csv(stream, context)
