"""Reads a file of jobs as a stream of records. Its content decides the format, not its name."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, cast

from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.csv_file import read_csv
from pipeline_studio.sources.formats.gzip_file import Gunzipped
from pipeline_studio.sources.formats.json_file import read_json
from pipeline_studio.sources.formats.records import NoRows, Unreadable

BUFFER_BYTES = 1 << 20
_USUAL_COLUMNS = ("id", "title", "job id", "job_id", "job title", "job_title")
_GZIP_MARK = b"\x1f\x8b"
_ZIP_MARK = b"PK\x03\x04"
_OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"


def read_file(path: Path, id_fields: Sequence[str] = ()) -> Iterator[Record]:
    """Raises Unreadable, after the records that could be read, unless the whole file was."""
    try:
        with path.open("rb", buffering=BUFFER_BYTES) as file:
            before = os.fstat(file.fileno())
            yield from read_stream(cast(io.BufferedReader, file), id_fields)
            after = os.fstat(file.fileno())
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}") from None
    if path.is_file() and (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise Unreadable("the file changed while it was read. Write it under another name, then rename it")


def read_stream(stream: io.BufferedReader, id_fields: Sequence[str]) -> Iterator[Record]:
    line = 0
    try:
        for record in _unpacked(stream):
            line = record.line
            yield record
    except NoRows as table:
        known = {name.casefold() for name in (*_USUAL_COLUMNS, *id_fields)}
        if known.isdisjoint(map(str.casefold, table.columns)):
            raise
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Unreadable(f"the gzip data is cut short or damaged after line {line:,}") from None


def _unpacked(stream: io.BufferedReader) -> Iterator[Record]:
    if stream.peek().startswith(_GZIP_MARK):
        stream = io.BufferedReader(Gunzipped(stream), BUFFER_BYTES)
    if stream.peek().startswith(_ZIP_MARK):
        from pipeline_studio.sources.formats.zip_file import read_zip

        return read_zip(stream, read_member=_read_text)
    return _read_text(stream)


def _read_text(stream: io.BufferedReader) -> Iterator[Record]:
    if stream.peek().startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    start = stream.peek().lstrip()
    if not start:
        raise Unreadable("the file is empty. A list with no jobs is written []")
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Unreadable("the file is UTF-16. Save it as UTF-8")
    if start.startswith(_OLD_OFFICE_MARK):
        raise Unreadable("the file is an old .xls workbook, or has a password. Save it as .xlsx with none")
    if b"\0" in start[:200].partition(b"\n")[0]:
        raise Unreadable("the file is not UTF-8 text. It must be JSON, NDJSON, CSV, TSV, XML or xlsx")
    if start.startswith((b"{", b"[")):
        return read_json(cast(BinaryIO, stream))
    if start.startswith(b"<"):
        from pipeline_studio.sources.formats.xml_file import read_xml

        return read_xml(stream)
    return read_csv(stream)
