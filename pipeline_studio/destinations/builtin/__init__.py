import itertools
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import Field
from pyroaring import BitMap

from pipeline_studio.common.documents import decode, encode
from pipeline_studio.common.errors import StopSync
from pipeline_studio.common.home import home_folder
from pipeline_studio.destinations.base import Delivery, Destination, Limits, OwnIndex, Refusals, holding
from pipeline_studio.destinations.builtin import facet_tables, full_text
from pipeline_studio.destinations.builtin.facet_tables import Facet, Facets, Rows
from pipeline_studio.destinations.shared.search_fields import ROLES, FieldList, SearchFields

MATCH_START, MATCH_END = "\x02", "\x03"

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS document (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, body BLOB NOT NULL);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, prose, facts, tokenize = 'unicode61 remove_diacritics 2');
CREATE TABLE IF NOT EXISTS search_fields (role TEXT PRIMARY KEY, paths BLOB NOT NULL);
"""
# The full-text index keeps the words of deleted documents until it is merged.
_COMPACT = """
INSERT INTO words (words) VALUES ('optimize');
VACUUM;
PRAGMA busy_timeout = 1000;
PRAGMA wal_checkpoint(TRUNCATE);
"""
_SHARE_WORTH_COMPACTING = 0.25
_MOST_RANKED = 20_000


class BuiltinDestination(Destination):
    """A search index inside Pipeline Studio, with a search page and a download. It needs no set-up."""

    label = "Built-in index"
    is_built_in = True
    limits = Limits(batch_documents=1_000)

    index: str = Field(
        "", pattern=r"^[a-z0-9_-]{0,100}$", title="Index", description="Leave it empty to name it after the feed."
    )
    searchable: FieldList | None = Field(None, description="The first weighs most. With none, every field is searched.")
    filterable: FieldList | None = Field(None, description="The facets of the search page.")
    sortable: FieldList | None = Field(None, description="The orders that the search page offers.")

    def address(self) -> str:
        return f"builtin:{self.index}"

    def connect(self) -> "BuiltinIndex":
        return BuiltinIndex(self._file(), SearchFields.of(dict(self)))

    def check(self) -> str:
        if not self.index or not self._file().exists():
            return holding("The index", None)
        with closing(self.connect()) as index:
            return holding("The index", index.count())

    @classmethod
    def on_disk(cls) -> list["BuiltinDestination"]:
        return [cls.model_construct(index=file.stem) for file in home_folder("indexes").glob("*.sqlite")]

    def erase(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._file()}{suffix}").unlink(missing_ok=True)

    def _file(self) -> Path:
        return home_folder("indexes") / f"{self.index}.sqlite"


class Hit(NamedTuple):
    key: str
    body: bytes
    snippet: str  # matches stand between MATCH_START and MATCH_END


class Query(NamedTuple):
    words: str = ""
    picked: Mapping[str, Sequence[str]] = {}  # facet values, by field
    sort_by: str = ""  # without it: the best match, or the last written, first
    descending: bool = False


class Found(NamedTuple):
    total: int
    hits: list[Hit]
    facets: list[Facet]
    sortable: list[str]


class BuiltinIndex(OwnIndex):
    """Writes and searches go by the search fields in the file, which only `configure` changes."""

    def __init__(self, file: Path, wanted: SearchFields) -> None:
        self._file, self._wanted = file, SearchFields(*(paths or [] for paths in wanted))
        self._database = sqlite3.connect(file, timeout=60, isolation_level="IMMEDIATE", check_same_thread=False)
        self._has_removed = False
        with self._transaction():
            self._database.executescript(_SCHEMA + facet_tables.SCHEMA)

    def search_fields(self) -> SearchFields:
        stored = dict(self._database.execute("SELECT role, paths FROM search_fields"))
        return SearchFields(*(decode(stored.get(role, b"[]")) for role in ROLES))

    def configure(self) -> None:
        """Indexes the stored documents again, in one transaction."""
        before, wanted = self.search_fields(), self._wanted
        if before == wanted:
            return
        facets, has_other_words = Facets(self._database, wanted), before.searchable != wanted.searchable
        with self._transaction():
            lists = zip(ROLES, map(encode, wanted), strict=True)
            self._database.executemany("INSERT OR REPLACE INTO search_fields VALUES (?, ?)", lists)
            facets.clear()
            if has_other_words:
                self._database.execute("DELETE FROM words")
            stored = self._database.execute("SELECT id, body FROM document ORDER BY id")
            while rows := [(row, decode(body)) for row, body in stored.fetchmany(1_000)]:
                facets.update([], rows)
                if has_other_words:
                    self._add_words(rows, wanted)

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        self._replace([key for key, _ in deliveries], deliveries)
        return {}

    def remove(self, keys: Sequence[str]) -> None:
        self._replace(keys, [])
        self._has_removed = True

    def holds_any(self, keys: Sequence[str]) -> bool:
        return any(self._database.execute("SELECT 1 FROM document WHERE key = ?", (key,)).fetchone() for key in keys)

    def count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM document").fetchone()[0])

    def search(self, query: Query, limit: int, offset: int = 0) -> Found:
        """A page of the documents that hold every word of the query and a picked value of each field."""
        with self._database:
            self._database.execute("BEGIN")  # one state of the index, whatever a sync writes meanwhile
            fields, match = self.search_fields(), full_text.match_of(query.words)
            facets, sortable = Facets(self._database, fields), fields.sortable or []
            ids, counts = facets.narrow(self._matching(match), query.picked)
            if query.sort_by in sortable:
                in_order = facets.in_order(ids, query.sort_by, query.descending)
                page = list(itertools.islice(in_order, offset, offset + limit))
            elif match:
                page = self._best(match, ids, limit, offset)
            else:
                page = [ids[-1 - place] for place in range(offset, min(offset + limit, len(ids)))]
            return Found(len(ids), self._hits(page, match), counts, sortable)

    def _matching(self, match: str) -> BitMap:
        # As one JSON array, which is several times quicker than a row each.
        if match:
            found = self._database.execute("SELECT json_group_array(rowid) FROM words WHERE words MATCH ?", (match,))
        else:
            found = self._database.execute("SELECT json_group_array(id) FROM document")
        return BitMap(decode(found.fetchone()[0]))

    def _best(self, match: str, ids: BitMap, limit: int, offset: int) -> list[int]:
        """Scoring is the slow part of a search, so very many matches are ranked in groups, the newest group first."""
        groups, place = divmod(offset, _MOST_RANKED)
        end = max(len(ids) - groups * _MOST_RANKED, 0)
        if not limit or not end:
            return []
        group = ids[max(end - _MOST_RANKED, 0) : end]
        best = self._among(group, match, "rowid", "ORDER BY bm25(words, 10, 1, 3), rowid DESC")
        page = [row for (row,) in itertools.islice(best, place, place + limit)]
        return page + self._best(match, ids, limit - len(page), (groups + 1) * _MOST_RANKED)

    def _hits(self, page: list[int], match: str) -> list[Hit]:
        snippet = f"rowid, snippet(words, 1, '{MATCH_START}', '{MATCH_END}', '…', 28)"
        snippets = dict(self._among(BitMap(page), match, snippet)) if match and page else {}
        return [
            Hit(key, body, snippets.get(row, "").replace(full_text.SEPARATOR, ""))
            for row in page
            for key, body in self._database.execute("SELECT key, body FROM document WHERE id = ?", (row,))
        ]

    def _among(self, ids: BitMap, match: str, columns: str, order: str = "") -> sqlite3.Cursor:
        # The + keeps SQLite from running the match once for each id.
        return self._database.execute(
            f"""SELECT {columns} FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ?
                AND +rowid IN (SELECT value FROM json_each(?)) {order}""",
            (match, ids.min(), ids.max(), encode(list(ids)).decode()),
        )

    def keys(self) -> Iterator[list[str]]:
        query, page = "SELECT key FROM document WHERE key > ? ORDER BY key LIMIT 1000", [""]
        while page := [key for (key,) in self._database.execute(query, page[-1:])]:
            yield page

    def bodies(self) -> Iterator[bytes]:
        return (body for (body,) in self._database.execute("SELECT body FROM document ORDER BY id"))

    def close(self) -> None:
        with closing(self._database), suppress(sqlite3.OperationalError):  # a later removal tries again
            if self._has_removed and self._free_share() > _SHARE_WORTH_COMPACTING:
                self._database.executescript(_COMPACT)

    def _free_share(self) -> float:
        query = "SELECT 1.0 * freelist_count / page_count FROM pragma_freelist_count, pragma_page_count"
        return float(self._database.execute(query).fetchone()[0])

    def _replace(self, keys: Sequence[str], deliveries: Sequence[Delivery]) -> None:
        run, fields = self._database.execute, self.search_fields()
        with self._transaction():
            old = [row for key in keys for row in run("DELETE FROM document WHERE key = ? RETURNING id, body", (key,))]
            self._database.executemany("DELETE FROM words WHERE rowid = ?", [(row,) for row, _ in old])
            insert = "INSERT INTO document (key, body) VALUES (?, ?)"
            new = [(run(insert, each).lastrowid or 0, decode(each.body)) for each in deliveries]
            self._add_words(new, fields)
            if facets := Facets(self._database, fields):
                facets.update([(row, decode(body)) for row, body in old], new)

    def _add_words(self, rows: Rows, fields: SearchFields) -> None:
        self._database.executemany(
            "INSERT INTO words (rowid, title, prose, facts) VALUES (?, ?, ?, ?)",
            [(row, *full_text.columns(document, fields.searchable)) for row, document in rows],
        )

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with self._database:
                yield
        except sqlite3.DatabaseError as error:
            raise StopSync(f"Cannot write to {self._file}: {error}. Check the disk, then sync again") from None
