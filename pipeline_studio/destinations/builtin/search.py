"""Searches the built-in index. What searches have in common is kept in memory until the index changes."""

import heapq
import math
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import lz4.block
from pyroaring import BitMap

from pipeline_studio.common.documents import content_hash, decode, encode
from pipeline_studio.common.errors import TryAgain
from pipeline_studio.common.values import as_number
from pipeline_studio.destinations.builtin import postings, words
from pipeline_studio.destinations.builtin.postings import NEWEST, PRIVATE_TEXT, TEXT, TITLE, Layout, is_within
from pipeline_studio.destinations.builtin.recent import Recent

_TOP_VALUES = 10
_IDS_PER_RUN = 256
_MAX_CACHED_WORDS = 500
_MAX_CACHED_FACETS = 1_000


class Query(NamedTuple):
    words: str = ""
    picked: Mapping[str, Sequence[str]] = {}  # by field: facet values, or ranges such as 10..20, 10.. and ..20
    sort_by: str = ""  # without it: the best match first, and then the newest
    descending: bool = False
    expanded: Collection[str] = ()  # the facets that list all their values
    private: Sequence[str] = ()  # the fields that are not searched, counted or sorted by
    excluded: frozenset[str] = frozenset()  # keys


class Hit(NamedTuple):
    key: str
    body: bytes
    changed_at: int | None  # Unix seconds


class Facet(NamedTuple):
    field: str
    counts: list[tuple[str, int]]  # the most common values first, and the picked ones
    more: int  # how many other values there are
    steps: list[float]  # for a field of many numbers: some round minimums to filter by


class Found(NamedTuple):
    total: int
    hits: list[Hit]
    facets: list[Facet]
    sortable: list[str]


class _Matches(NamedTuple):
    anywhere: BitMap
    in_title: BitMap
    exactly: BitMap  # as a whole word
    exactly_in_title: BitMap


class _Order:
    """Row ids in runs, each with a bitmap, so that a search skips the runs where it has no match."""

    def __init__(self, ids: list[int]) -> None:
        self.ids = BitMap(ids, optimize=False)
        runs = (array("I", ids[at : at + _IDS_PER_RUN]) for at in range(0, len(ids), _IDS_PER_RUN))
        self._runs = [(run, BitMap(run)) for run in runs]

    def arrange(self, ids: BitMap, descending: bool, skip: int = 0) -> Iterator[int]:
        """Those without a value come last."""
        for run, members in reversed(self._runs) if descending else self._runs:
            if (count := members.intersection_cardinality(ids)) > skip:
                yield from islice(filter(ids.__contains__, reversed(run) if descending else run), skip, None)
            skip = max(skip - count, 0)
        yield from islice(ids - self.ids, skip, None)


class _Cache(NamedTuple):
    tables: dict[object, Any]
    words: Recent[_Matches]
    facets: Recent[list[Facet]]


@lru_cache(maxsize=64)
def _caches_of(_file: Path) -> dict[bytes, _Cache]:
    """By the index's version. It holds the latest only."""
    return {}


class Reader:
    def __init__(self, database: sqlite3.Connection, file: Path, version: bytes, layout: Layout) -> None:
        self._database, self.version, self._layout = database, version, layout
        caches = _caches_of(file)
        if version not in caches:
            caches.clear()
        self._cache = caches.setdefault(version, _Cache({}, Recent(_MAX_CACHED_WORDS), Recent(_MAX_CACHED_FACETS)))

    def filterable(self, query: Query) -> list[str]:
        return [each for each in self._layout.filterable if not is_within(each, query.private)]

    def sortable(self, query: Query) -> list[str]:
        return [each for each in self._layout.sortable if not is_within(each, query.private)]

    def search(self, query: Query, limit: int, offset: int = 0) -> Found:
        """A page of the documents that have every word, and a picked value of each field."""
        ranks, passing = self._ranks(query), self._passing(query)
        count = partial(self._facets, query, ranks[-1], passing)
        key = content_hash([query.words, query.picked, query.private]), query.excluded  # for every page and order
        facets = count() if query.expanded else self._cache.facets.get(key, count)
        ids, sortable = BitMap.intersection(ranks[-1], *passing.values()), self.sortable(query)
        if query.sort_by in sortable:
            in_order = self._order(query.sort_by).arrange(ids, query.descending, offset)
        else:
            in_order = self._best_first(ids, ranks, offset)
        return Found(len(ids), self.hits(list(islice(in_order, limit))), facets, sortable)

    def newest_first(self, query: Query) -> tuple[int, Iterator[int]]:
        """How many documents match, and their row ids, which can be read after this reader has ended."""
        ids = BitMap.intersection(self._ranks(query)[-1], *self._passing(query).values())
        return len(ids), self._order(NEWEST).arrange(ids, descending=True)

    def hits(self, rows: list[int]) -> list[Hit]:
        # A cross join keeps the rows' order.
        sql = "SELECT document.key, body, changed_at FROM json_each(?) CROSS JOIN document ON document.id = value"
        found = self._database.execute(sql, (encode(rows).decode(),))
        return [Hit(key, lz4.block.decompress(body), changed_at) for key, body, changed_at in found]

    def _best_first(self, ids: BitMap, ranks: list[BitMap], skip: int) -> Iterator[int]:
        for rank in ranks:
            group, ids = ids & rank, ids - rank
            if len(group) > skip:
                yield from islice(self._order(NEWEST).arrange(group, True, skip), len(group) - skip)
            skip = max(skip - len(group), 0)

    def _ranks(self, query: Query) -> list[BitMap]:
        """From the best matches to all of them."""
        every = self._cached(query.excluded, lambda: self._all_but(query.excluded))
        if not (terms := words.terms_of(query.words)):
            return [every]
        if not all(is_within(each, self._layout.private) for each in query.private):
            raise TryAgain("The index still has the words of a private field. The next sync removes them")
        keys = [(term, bool(query.private)) for term in terms]
        matches = [self._cache.words.get(key, partial(self._matches, *key)) for key in keys]
        anywhere, in_title, exactly, exactly_in_title = zip(*matches, strict=True)
        return [
            BitMap.intersection(*exactly_in_title),
            BitMap.intersection(*in_title),
            BitMap.union(*exactly_in_title),
            BitMap.intersection(*exactly),
            BitMap.intersection(every, *anywhere),
        ]

    def _all_but(self, keys: frozenset[str]) -> BitMap:
        sql = "SELECT json_group_array(id) FROM document WHERE key IN (SELECT value FROM json_each(?))"
        rows = decode(self._database.execute(sql, (encode(keys).decode(),)).fetchone()[0])
        return self._order(NEWEST).ids - BitMap(rows)

    def _matches(self, term: words.Term, is_public: bool) -> _Matches:
        fields = [TITLE, TEXT] if is_public else [TITLE, TEXT, PRIVATE_TEXT]
        every = self._order(NEWEST).ids
        blocks = self._cached("blocks", lambda: encode({row >> postings.WORD_BLOCK_BITS for row in every}).decode())
        rows = self._database.execute(
            """SELECT field = ?1, value = ?2, ids FROM posting WHERE value BETWEEN ?2 AND ?3
               AND field IN (SELECT value FROM json_each(?4)) AND block IN (SELECT value FROM json_each(?5))""",
            (TITLE, term.word, term.word + (chr(0x10FFFF) if term.is_prefix else ""), encode(fields).decode(), blocks),
        )
        parts = {(is_title, is_exact): [BitMap()] for is_title in (0, 1) for is_exact in (0, 1)}
        for is_title, is_exact, ids in rows:
            parts[is_title, is_exact].append(BitMap.deserialize(ids))
        prefix, exact, title_prefix, title_exact = (BitMap.union(*some) for some in parts.values())
        in_title = title_prefix | title_exact
        return _Matches(prefix | exact | in_title, in_title, exact | title_exact, title_exact)

    def _passing(self, query: Query) -> dict[str, BitMap]:
        return {
            field: BitMap.union(BitMap(), *(ids for value in query.picked[field] for ids in self._having(field, value)))
            for field in self.filterable(query)
            if query.picked.get(field)
        }

    def _having(self, field: str, value: str) -> list[BitMap]:
        if value in self._values(field):
            return [self._values(field)[value]]
        low, dots, high = value.partition("..")
        least, most = as_number(low) if low else -math.inf, as_number(high) if high else math.inf
        if not dots or least is None or most is None:
            return []
        return [ids for number, ids in self._numbers(field) if least <= number <= most]

    def _numbers(self, field: str) -> list[tuple[float, BitMap]]:
        numbers = ((as_number(value), ids) for value, ids in self._values(field).items())
        return self._cached(("numbers", field), lambda: [(each, ids) for each, ids in numbers if each is not None])

    def _steps(self, field: str) -> list[float]:
        numbers = sorted(number for number, _ in self._numbers(field) if abs(number) < 10**15)
        if len(numbers) <= _TOP_VALUES or len(self._numbers(field)) < len(self._values(field)):
            return []
        return sorted({float(f"{numbers[len(numbers) * tenth // 10]:.2g}") for tenth in range(1, 10)})

    def _facets(self, query: Query, matches: BitMap, passing: dict[str, BitMap]) -> list[Facet]:
        facets = []
        for field in self.filterable(query):  # a field's counts follow the other fields' picks only
            among = BitMap.intersection(matches, *(ids for other, ids in passing.items() if other != field))
            facets.append(self._facet(field, among, query))
        return facets

    def _facet(self, field: str, among: BitMap, query: Query) -> Facet:
        values = self._values(field)
        counts = self._counts(values.values(), among)
        found = len(counts) - counts.count(0)
        wanted = found if field in query.expanded else min(found, _TOP_VALUES)
        least = min(heapq.nlargest(wanted, counts), default=math.inf)
        common = [(value, count) for value, count in zip(values, counts, strict=True) if count >= least]
        shown = dict(sorted(common, key=itemgetter(1), reverse=True)[:wanted])
        for value in query.picked.get(field, ()):
            if value in values or ".." not in value:
                shown[value] = among.intersection_cardinality(values.get(value, BitMap()))
        steps = self._cached(("steps", field), lambda: self._steps(field))
        return Facet(field, list(shown.items()), found - sum(map(bool, shown.values())), steps)

    def _counts(self, groups: Iterable[BitMap], among: BitMap) -> list[int]:
        """A dense bitmap is looked into several times faster than a sparse one, so take whichever side is denser."""
        every = self._order(NEWEST).ids
        if 2 * len(among) > len(every):
            return list(map(among.intersection_cardinality, groups))
        return list(map(BitMap.difference_cardinality, groups, repeat(every - among)))

    def _values(self, field: str) -> dict[str, BitMap]:
        def load() -> dict[str, BitMap]:
            values: defaultdict[str, BitMap] = defaultdict(BitMap)
            for value, ids in self._database.execute("SELECT value, ids FROM posting WHERE field = ?", (field,)):
                values[value] |= BitMap.deserialize(ids)
            return dict(sorted(values.items()))

        return self._cached(("facet", field), load)

    def _order(self, field: str) -> _Order:
        # As one JSON array, which is several times faster than a row each.
        sql = "SELECT json_group_array(id) FROM (SELECT id FROM ordering WHERE field = ? ORDER BY value, id)"
        return self._cached(
            ("order", field), lambda: _Order(decode(self._database.execute(sql, (field,)).fetchone()[0]))
        )

    def _cached[T](self, name: object, load: Callable[[], T]) -> T:
        if name not in self._cache.tables:
            self._cache.tables[name] = load()
        table: T = self._cache.tables[name]
        return table
