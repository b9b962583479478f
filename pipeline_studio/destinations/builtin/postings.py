"""What the built-in index looks documents up by: words, facet values and sort orders.

The documents with a word or a value are a bitmap of row ids, so searching and counting read no document.
"""

import math
import sqlite3
from array import array
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import repeat
from typing import Any

import msgspec
from pyroaring import BitMap

from pipeline_studio.common.documents import Document, title_of
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.paths import values_at
from pipeline_studio.common.values import as_number, as_text
from pipeline_studio.destinations.builtin import words
from pipeline_studio.jobs.dates import read_date

SCHEMA = (
    "CREATE TABLE posting (field TEXT, block INTEGER, value TEXT, ids BLOB, UNIQUE (field, block, value))",
    "CREATE TABLE ordering (field TEXT, value, id INTEGER, PRIMARY KEY (field, value, id)) WITHOUT ROWID",
)
# No field's path has a star.
TITLE, TEXT, PRIVATE_TEXT, NEWEST = "*title", "*text", "*private", "*newest"
# Bitmaps are stored per block of row ids, so a write costs the same however large the index is.
WORD_BLOCK_BITS, FACET_BLOCK_BITS = 13, 18
_FEW_ROWS = 150
_MAX_VALUE_LENGTH = 200
_MAX_NUMBER = 10**308

_new_ids = partial(array, "I")
_NOTHING = BitMap()

_Place = tuple[str, int]  # a field and a block
type _RowsBy[Text] = defaultdict[_Place, defaultdict[Text, list[int]]]


class Layout(msgspec.Struct):
    """All that decides a document's postings."""

    searchable: list[str]
    filterable: list[str]
    sortable: list[str]
    private: list[str]
    date_field: str
    words_version: str  # of the rules that split text, and the size of a block


def is_within(path: str, fields: Iterable[str]) -> bool:
    return any(f"{path}.".startswith(f"{each}.") for each in fields)


class Indexed(msgspec.Struct, gc=False):
    """What one document is looked up by."""

    texts: list[bytes]  # its title, its other public text, and its private text
    values: list[tuple[str, str]]  # by facet
    sort_keys: list[tuple[str, float | str]]

    @classmethod
    def of(cls, layout: Layout, document: Document) -> Indexed:
        sort_keys = [(field, _sort_key(each)) for field in layout.sortable for each in _scalars(document, field)[:1]]
        return cls(
            [words.as_one(_texts_in(values)) for values in _searched(layout, document)],
            [
                (field, as_text(value)[:_MAX_VALUE_LENGTH])
                for field in layout.filterable
                for value in _scalars(document, field)
            ],
            [(NEWEST, _timestamp(_scalars(document, layout.date_field))), *sort_keys],
        )


class Postings:
    """Those of some documents, which need not stay in memory."""

    def __init__(self) -> None:
        self._passages: _RowsBy[bytes] = defaultdict(lambda: defaultdict(list))
        self._values: _RowsBy[str] = defaultdict(lambda: defaultdict(list))
        self.sort_keys: list[tuple[str, float | str, int]] = []

    def __bool__(self) -> bool:
        return bool(self.sort_keys)

    def add(self, row: int, indexed: Indexed) -> None:
        for field, text in zip((TITLE, TEXT, PRIVATE_TEXT), indexed.texts, strict=True):
            rows_of = self._passages[field, row >> WORD_BLOCK_BITS]
            for passage in words.passages_of(text):
                rows_of[passage].append(row)
        for field, value in indexed.values:
            self._values[field, row >> FACET_BLOCK_BITS][value].append(row)
        self.sort_keys += [(field, key, row) for field, key in indexed.sort_keys]

    def places(self) -> set[_Place]:
        return self._passages.keys() | self._values.keys()

    def bitmaps(self, place: _Place) -> dict[str, BitMap]:
        """By word or value."""
        if place in self._passages:
            return _bitmaps_of_block(place[1], _rows_by_word(self._passages[place]))
        return {value: BitMap(rows, optimize=False) for value, rows in self._values.get(place, {}).items()}


def rows_after(last_row: int, count: int) -> range:
    """Ids for new documents, within one block if they fit: much of a write's work is done once for each block."""
    next_block = ((last_row >> WORD_BLOCK_BITS) + 1) << WORD_BLOCK_BITS
    first = last_row + 1 if last_row + count < next_block else next_block
    return range(first, first + count)


def update(database: sqlite3.Connection, removed: Postings, added: Postings) -> None:
    database.executemany("DELETE FROM ordering WHERE (field, value, id) = (?, ?, ?)", removed.sort_keys)
    database.executemany("INSERT INTO ordering VALUES (?, ?, ?)", added.sort_keys)
    database.create_function("bitmap_union", 2, _union)
    for field, block in removed.places() | added.places():
        before, after = removed.bitmaps((field, block)), added.bitmaps((field, block))
        for value, ids in before.items():
            kept = after.get(value, _NOTHING)
            if gone := ids - kept:
                _subtract(database, (field, block, value), gone)
            if kept <= ids:
                after.pop(value, None)
        database.executemany(
            "INSERT INTO posting VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET ids = bitmap_union(ids, excluded.ids)",
            [(field, block, value, after[value].serialize()) for value in sorted(after)],
        )


def split_private(value: Any, private: Iterable[str]) -> tuple[Any, list[Any]]:
    """A copy without these fields, and their values."""
    taken: list[Any] = []
    for path in private:
        value = _without(value, path, taken)
    return value, taken


def _without(value: Any, path: str, taken: list[Any]) -> Any:
    key, _, rest = path.partition(".")
    if isinstance(value, list):
        return [_without(item, path, taken) for item in value]
    if not isinstance(value, dict):
        return value
    if path in value:  # a spreadsheet's column may have dots in its name
        taken.append((value := dict(value)).pop(path))
    return value | {key: _without(value[key], rest, taken)} if key in value else value


def _union(one: bytes, other: bytes) -> bytes:
    return (BitMap.deserialize(one) | BitMap.deserialize(other)).serialize()


def _subtract(database: sqlite3.Connection, entry: tuple[str, int, str], ids: BitMap) -> None:
    query = "SELECT rowid, ids FROM posting WHERE (field, block, value) = (?, ?, ?)"
    for row, stored in database.execute(query, entry).fetchall():
        if left := BitMap.deserialize(stored) - ids:
            database.execute("UPDATE posting SET ids = ? WHERE rowid = ?", (left.serialize(), row))
        else:
            database.execute("DELETE FROM posting WHERE rowid = ?", (row,))


def _rows_by_word(rows_by_passage: dict[bytes, list[int]]) -> dict[str, array[int]]:
    """An employer's postings share much of their text, which is split only once."""
    groups: defaultdict[tuple[int, ...], list[bytes]] = defaultdict(list)
    for passage, rows in rows_by_passage.items():
        groups[tuple(rows)].append(passage)
    by_chunk: defaultdict[bytes, array[int]] = defaultdict(_new_ids)
    for group, passages in groups.items():
        targets = map(by_chunk.__getitem__, words.chunks_of(passages))
        deque(map(array.extend, targets, repeat(array("I", group))), 0)  # once for every word, so it loops in C
    by_word: defaultdict[str, array[int]] = defaultdict(_new_ids)
    for chunk, ids in by_chunk.items():
        for word in words.words_in(chunk):
            by_word[word] += ids
    return by_word


def _bitmaps_of_block(block: int, rows_of: dict[str, array[int]]) -> dict[str, BitMap]:
    """A sparse bitmap is a sorted list, slow to fill out of order. A neighbouring block makes it dense meanwhile."""
    first = (block ^ 1) << WORD_BLOCK_BITS
    padding = BitMap(array("I", range(first, first + (1 << WORD_BLOCK_BITS))), optimize=False)

    def padded(rows: array[int]) -> BitMap:
        ids = BitMap(padding, optimize=False)
        ids.update(rows)
        return ids - padding

    return {
        word: padded(rows) if len(rows) > _FEW_ROWS else BitMap(rows, optimize=False) for word, rows in rows_of.items()
    }


def _searched(layout: Layout, document: Document) -> tuple[list[Any], list[Any], list[Any]]:
    """The values whose words weigh most, the other public ones, and the private ones."""
    public, private = split_private(document, layout.private)
    if not layout.searchable:
        return [title_of(public)], [public], private
    shown = [values_at(public, path) for path in layout.searchable]
    hidden = [
        every
        for path, some in zip(layout.searchable, shown, strict=True)
        if (every := values_at(document, path)) != some
    ]
    return shown[0], shown[1:], hidden


def _texts_in(values: list[Any]) -> list[str]:
    texts, pending = [], list(values)
    for value in pending:
        if (kind := type(value)) is str:
            if not value.startswith(("http://", "https://")):
                texts.append(value)
        elif kind is dict:
            pending += value.values()
        elif kind is list:
            pending += value
        elif kind is int or kind is float:
            texts.append(str(value))
    return texts


def _scalars(document: Document, field: str) -> list[object]:
    return [value for value in values_at(document, field) if not isinstance(value, dict)]


def _timestamp(values: list[object]) -> float:
    with suppress(JobError):
        if values and (moment := read_date(values[0])):
            return moment.timestamp()
    return -math.inf


def _sort_key(value: object) -> float | str:
    if (number := as_number(value)) is None:
        return as_text(value)[:_MAX_VALUE_LENGTH].casefold()
    return float(max(-_MAX_NUMBER, min(number, _MAX_NUMBER)))
