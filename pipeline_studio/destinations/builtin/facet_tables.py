"""The built-in index's facets and sort orders.

A facet value's documents are a bitmap of row ids, so counting within a search reads no document.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pyroaring import BitMap

from pipeline_studio.common.documents import Document
from pipeline_studio.common.paths import values_at
from pipeline_studio.common.values import as_number, as_text
from pipeline_studio.destinations.shared.search_fields import SearchFields

SCHEMA = """
CREATE TABLE IF NOT EXISTS facet (field TEXT, block INTEGER, value TEXT, ids BLOB, UNIQUE (field, block, value));
CREATE TABLE IF NOT EXISTS ordering (field TEXT, value, id INTEGER, PRIMARY KEY (field, value, id)) WITHOUT ROWID;
"""
_BLOCK_BITS = 18  # a write rewrites the bitmaps of its blocks only, however large the index
_VALUES_SHOWN = 10
_LONGEST_VALUE = 200
_LARGEST_NUMBER = 10**308

Rows = Sequence[tuple[int, Document]]


class Facet(NamedTuple):
    field: str
    counts: list[tuple[str, int]]  # the commonest values, and the picked ones
    more: int  # how many other values there are


class Facets:
    def __init__(self, database: sqlite3.Connection, fields: SearchFields) -> None:
        self._database, self._filterable, self._sortable = database, fields.filterable or [], fields.sortable or []

    def __bool__(self) -> bool:
        return bool(self._filterable or self._sortable)

    def clear(self) -> None:
        self._database.execute("DELETE FROM facet")
        self._database.execute("DELETE FROM ordering")

    def update(self, removed: Rows, added: Rows) -> None:
        self._database.executemany("DELETE FROM ordering WHERE (field, value, id) = (?, ?, ?)", self._places(removed))
        self._database.executemany("INSERT INTO ordering VALUES (?, ?, ?)", self._places(added))
        run, gone, new = self._database.execute, self._bitmaps(removed), self._bitmaps(added)
        for entry in sorted(gone.keys() | new.keys()):
            stored = run("SELECT rowid, ids FROM facet WHERE (field, block, value) = (?, ?, ?)", entry).fetchone()
            if not stored:
                run("INSERT INTO facet VALUES (?, ?, ?, ?)", (*entry, new[entry].serialize()))
            elif ids := BitMap.deserialize(stored[1]) - gone[entry] | new[entry]:
                run("UPDATE facet SET ids = ? WHERE rowid = ?", (ids.serialize(), stored[0]))
            else:
                run("DELETE FROM facet WHERE rowid = ?", stored[:1])

    def narrow(self, matches: BitMap, picked: Mapping[str, Sequence[str]]) -> tuple[BitMap, list[Facet]]:
        """The matches with any picked value of each field. A field's counts heed the other fields' picks only."""
        passing = {field: self._holding(field, picked[field]) for field in self._filterable if picked.get(field)}
        facets = []
        for field in self._filterable:
            among = BitMap.intersection(matches, *(ids for other, ids in passing.items() if other != field))
            facets.append(self._facet(field, among, picked.get(field, ())))
        return BitMap.intersection(matches, *passing.values()), facets

    def in_order(self, ids: BitMap, field: str, descending: bool) -> Iterator[int]:
        """Those without a value come last."""
        way, rest = "DESC" if descending else "ASC", BitMap(ids)
        query = f"SELECT id FROM ordering WHERE field = ? ORDER BY value {way}, id {way}"
        for (row,) in self._database.execute(query, (field,)):
            if row in rest:
                rest.remove(row)
                yield row
        yield from rest

    def _holding(self, field: str, values: Sequence[str]) -> BitMap:
        query = f"SELECT ids FROM facet WHERE field = ? AND value IN ({', '.join('?' * len(values))})"
        found = self._database.execute(query, (field, *values))
        return BitMap.union(BitMap(), *(BitMap.deserialize(ids) for (ids,) in found))

    def _facet(self, field: str, among: BitMap, picked: Sequence[str]) -> Facet:
        counts: Counter[str] = Counter()
        for value, ids in self._database.execute("SELECT value, ids FROM facet WHERE field = ?", (field,)):
            if count := among.intersection_cardinality(BitMap.deserialize(ids)):
                counts[value] += count
        shown = dict(counts.most_common(_VALUES_SHOWN)) | {value: counts[value] for value in picked}
        return Facet(field, list(shown.items()), len(counts.keys() - shown.keys()))

    def _bitmaps(self, rows: Rows) -> defaultdict[tuple[str, int, str], BitMap]:
        bitmaps: defaultdict[tuple[str, int, str], BitMap] = defaultdict(BitMap)
        for row, document in rows:
            for field in self._filterable:
                for value in _scalars(document, field):
                    bitmaps[field, row >> _BLOCK_BITS, as_text(value)[:_LONGEST_VALUE]].add(row)
        return bitmaps

    def _places(self, rows: Rows) -> Iterator[tuple[str, float | str, int]]:
        for row, document in rows:
            for field in self._sortable:
                for value in _scalars(document, field)[:1]:
                    yield field, _sort_key(value), row


def _scalars(document: Document, field: str) -> list[object]:
    return [value for value in values_at(document, field) if not isinstance(value, dict)]


def _sort_key(value: object) -> float | str:
    if (number := as_number(value)) is None:
        return as_text(value)[:_LONGEST_VALUE].casefold()
    return float(max(-_LARGEST_NUMBER, min(number, _LARGEST_NUMBER)))
