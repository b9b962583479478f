"""Reads a file of jobs as a stream of records, whatever its format."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.json_file import read_json
from pipeline_studio.sources.formats.records import Unreadable

_GZIP_MARK = b"\x1f\x8b"
_BUFFER_BYTES = 1 << 20


def read_file(path: Path) -> Iterator[Record]:
    """Raises Unreadable, after the records that could be read, unless the whole file was."""
    line = 0
    try:
        with path.open("rb", buffering=_BUFFER_BYTES) as file:
            before = os.fstat(file.fileno())
            for record in _read_stream(cast(io.BufferedReader, file)):
                line = record.line
                yield record
            after = os.fstat(file.fileno())
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Unreadable(f"the gzip data is cut short or damaged after line {line:,}") from None
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}") from None
    if path.is_file() and (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise Unreadable("the file changed while it was read. Write it under another name, then rename it")


def _read_stream(stream: io.BufferedReader) -> Iterator[Record]:
    if stream.peek().startswith(_GZIP_MARK):
        stream = io.BufferedReader(gzip.GzipFile(fileobj=stream), _BUFFER_BYTES)
    if stream.peek().startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    start = stream.peek().lstrip()
    if not start:
        raise Unreadable("the file is empty. A list with no jobs is written []")
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Unreadable("the file is UTF-16. Save it as UTF-8")
    if not start.startswith((b"{", b"[")):
        raise Unreadable("line 1 does not start with { or [. The file must be JSON or NDJSON, plain or gzipped")
    return read_json(cast(BinaryIO, stream))
