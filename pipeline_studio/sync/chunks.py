"""Cutting a stream of records into pieces of bounded size."""

from collections.abc import Iterable, Iterator

from pipeline_studio.common.errors import TryAgain
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.records import Unreadable


def in_chunks(records: Iterable[Record], max_records: int, max_bytes: int) -> Iterator[list[Record]]:
    """If the stream breaks off, the records before the break still come, and then the error."""
    chunk: list[Record] = []
    size = 0
    try:
        for record in records:
            chunk.append(record)
            size += len(record.raw)
            if len(chunk) >= max_records or size >= max_bytes:
                yield chunk
                chunk, size = [], 0
    except Unreadable, TryAgain:
        yield chunk
        raise
    yield chunk
