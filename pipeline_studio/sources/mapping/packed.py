"""A record travels with its field map, so a worker needs nothing else, and another map gives other bytes."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec

from pipeline_studio.common.documents import Document, decode, encode
from pipeline_studio.sources.base import MAPPED
from pipeline_studio.sources.mapping.field_map import FieldMap, Mapper

_SEPARATOR = b"\x1e"  # JSON never holds it


def header(field_map: FieldMap, places: Sequence[Document] = (), is_remote: bool = False) -> bytes:
    """What goes before the record's JSON. `places` and `is_remote` are those of all the rows with its id."""
    return MAPPED + _SEPARATOR.join([encode(field_map), encode([places, is_remote]), b""])


def unpacked(raw: bytes) -> tuple[Mapper, list[Document], bool, bytes]:
    field_map, rows, record = raw.removeprefix(MAPPED).split(_SEPARATOR, 2)
    places, is_remote = decode(rows)
    return _mapper(field_map), places, is_remote, record


@lru_cache(maxsize=64)
def _mapper(field_map: bytes) -> Mapper:
    return Mapper(msgspec.json.decode(field_map, type=FieldMap))
