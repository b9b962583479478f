"""The built-in index's file: its documents, its upgrades, and writes to it."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import batched, groupby
from pathlib import Path

import lz4.block
import msgspec

from pipeline_studio.common.documents import Document, decode, encode
from pipeline_studio.common.errors import StopSync, TryAgain
from pipeline_studio.common.tuning import JOBS_PER_STEP
from pipeline_studio.destinations.base import Delivery, OwnIndex, Prepare, Refusals
from pipeline_studio.destinations.builtin import postings
from pipeline_studio.destinations.builtin.postings import Indexed, Layout, Postings
from pipeline_studio.destinations.builtin.search import Reader
from pipeline_studio.destinations.shared.search_fields import SearchFields

_FORMAT = 2
_DOCUMENTS = "CREATE TABLE document (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, changed_at INTEGER, body BLOB)"
# One row. Every change draws a new random version. `deleted_at` is the first deletion since the file was compacted.
_STATE = "CREATE TABLE state (version BLOB, layout BLOB, deleted_at INTEGER)"
_FORMAT_1_TABLES = ("words", "search_fields", "facet", "ordering")
_ALWAYS_COMPACTED_BYTES = 50_000_000
_MAX_SECONDS_UNCOMPACTED = 24 * 3600
_FREE_SHARE_TO_COMPACT = 0.25


class _Prepared(bytes):
    """A document as it is stored, with what it is looked up by."""

    indexed: Indexed


def _prepare(layout: Layout, document: Document, body: bytes) -> _Prepared:
    prepared = _Prepared(lz4.block.compress(body))
    prepared.indexed = Indexed.of(layout, document)
    return prepared


def _prepare_if_needed(layout: Layout, body: bytes) -> _Prepared:
    return body if isinstance(body, _Prepared) else _prepare(layout, decode(body), body)


def _stored_document(packed: bytes) -> Document:
    document: Document = decode(lz4.block.decompress(packed))
    return document


class BuiltinIndex(OwnIndex):
    """Writes and searches follow the layout in the file, which only `configure` changes."""

    def __init__(self, file: Path, wanted: Layout) -> None:
        self._file, self._wanted = file, wanted
        self._has_deleted = self._is_syncing = False
        self._database = sqlite3.connect(file, timeout=60, isolation_level=None, check_same_thread=False)
        try:
            with self._errors():
                self._database.executescript("PRAGMA secure_delete = ON; PRAGMA cache_size = -16000")
                if self._format() != _FORMAT:
                    self._create_or_upgrade()
            self._opened = file.stat()
        except BaseException:
            self._database.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """One state of the index, whatever a sync writes meanwhile. Keep it short: it delays checkpoints."""
        with self._errors(), self._database:
            self._database.execute("BEGIN")
            yield Reader(self._database, self._file, *self._state())

    def is_erased(self) -> bool:
        """Whether the file has gone since it was opened, even if another has its name now."""
        try:
            return not os.path.samestat(self._opened, self._file.stat())
        except FileNotFoundError:
            return True

    def search_fields(self) -> SearchFields:
        _, layout = self._state()
        return SearchFields(layout.searchable, layout.filterable, layout.sortable)

    def configure(self) -> None:
        self._is_syncing = True
        if self._state()[1] != self._wanted:
            with self._writing():
                self._reindex()

    def preparer(self) -> Prepare | None:
        """Only for an empty index. Later, most documents turn out to be stored already."""
        is_empty = not self._database.execute("SELECT 1 FROM document").fetchone()
        return partial(_prepare, self._state()[1]) if is_empty else None

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        run, now, bodies = self._database.execute, int(time.time()), dict(deliveries)
        with self._changing() as (layout, removed, added):
            changed, new_keys = [], []
            for key, body in bodies.items():
                if not (stored := run("SELECT id, body FROM document WHERE key = ?", (key,)).fetchone()):
                    new_keys.append(key)
                elif (old := lz4.block.decompress(stored[1])) != body:
                    removed.add(stored[0], Indexed.of(layout, decode(old)))
                    changed.append((stored[0], key))
            (last_row,) = run("SELECT coalesce(max(id), 0) FROM document").fetchone()
            changed += zip(postings.rows_after(last_row, len(new_keys)), new_keys, strict=True)
            for some in batched(changed, JOBS_PER_STEP, strict=False):
                rows = [(row, key, now, _prepare_if_needed(layout, bodies[key])) for row, key in some]
                self._database.executemany("REPLACE INTO document VALUES (?, ?, ?, ?)", rows)
                for row, _, _, prepared in rows:
                    added.add(row, prepared.indexed)
        return {}

    def remove(self, keys: Sequence[str]) -> None:
        with self._changing() as (layout, removed, _):
            for key in keys:
                for row, body in self._database.execute(
                    "DELETE FROM document WHERE key = ? RETURNING id, body", (key,)
                ):
                    removed.add(row, Indexed.of(layout, _stored_document(body)))

    def holds_any(self, keys: Sequence[str]) -> bool:
        return any(self._database.execute("SELECT 1 FROM document WHERE key = ?", (key,)).fetchone() for key in keys)

    def count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM document").fetchone()[0])

    def keys(self) -> Iterator[list[str]]:
        query, page = "SELECT key FROM document WHERE key > ? ORDER BY key LIMIT 1000", [""]
        while page := [key for (key,) in self._database.execute(query, page[-1:])]:
            yield page

    def bodies(self) -> Iterator[bytes]:
        return (
            lz4.block.decompress(body) for (body,) in self._database.execute("SELECT body FROM document ORDER BY id")
        )

    def sample(self, size: int) -> list[bytes]:
        query = "SELECT body FROM document WHERE id IN (SELECT id FROM document ORDER BY random() LIMIT ?)"
        return [lz4.block.decompress(body) for (body,) in self._database.execute(query, (size,))]

    def close(self) -> None:
        with closing(self._database), suppress(sqlite3.OperationalError):  # a later sync tries again
            if is_compacted := (self._has_deleted or self._is_syncing) and self._should_compact():
                self._database.executescript("VACUUM; UPDATE state SET deleted_at = NULL")
            if self._has_deleted or is_compacted:  # the write-ahead log still has the old pages
                self._database.executescript("PRAGMA busy_timeout = 2000; PRAGMA wal_checkpoint(TRUNCATE)")

    def _format(self) -> int:
        return int(self._database.execute("PRAGMA user_version").fetchone()[0])

    def _state(self) -> tuple[bytes, Layout]:
        version, layout = self._database.execute("SELECT version, layout FROM state").fetchone()
        return version, msgspec.json.decode(layout, type=Layout)

    def _create_or_upgrade(self) -> None:
        run = self._database.execute
        self._database.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL")
        with self._writing():
            if self._format() == _FORMAT:  # another process was first
                return
            if self._format() > _FORMAT:
                raise StopSync(f"{self._file} was written by a newer Pipeline Studio. Upgrade this one to open it")
            if is_format_1 := run("SELECT 1 FROM sqlite_schema WHERE name = 'document'").fetchone():
                run("ALTER TABLE document RENAME TO old_document")
                for table in _FORMAT_1_TABLES:
                    run(f"DROP TABLE IF EXISTS {table}")
            for statement in (_DOCUMENTS, _STATE, *postings.SCHEMA, f"PRAGMA user_version = {_FORMAT}"):
                run(statement)
            run("INSERT INTO state (deleted_at) VALUES (?)", (0 if is_format_1 else None,))
            if is_format_1:
                self._database.create_function("compress", 1, lz4.block.compress)
                run("INSERT INTO document SELECT id, key, NULL, compress(CAST(body AS BLOB)) FROM old_document")
                run("DROP TABLE old_document")
                self._has_deleted = True
            self._reindex()

    def _reindex(self) -> None:
        run = self._database.execute
        run("DELETE FROM posting")
        run("DELETE FROM ordering")
        run("UPDATE state SET version = randomblob(16), layout = ?", (encode(self._wanted),))
        stored = run("SELECT id, body FROM document ORDER BY id")
        for _, rows in groupby(stored, key=lambda each: each[0] >> postings.WORD_BLOCK_BITS):
            added = Postings()
            for row, body in rows:
                added.add(row, Indexed.of(self._wanted, _stored_document(body)))
            postings.update(self._database, Postings(), added)

    @contextmanager
    def _changing(self) -> Iterator[tuple[Layout, Postings, Postings]]:
        """Gives the layout, and the postings to remove and those to add, for the caller to fill."""
        with self._writing():
            yield self._state()[1], (removed := Postings()), (added := Postings())
            if removed or added:
                postings.update(self._database, removed, added)
                self._database.execute("UPDATE state SET version = randomblob(16)")
            if removed:
                self._database.execute("UPDATE state SET deleted_at = coalesce(deleted_at, ?)", (int(time.time()),))
                self._has_deleted = True

    def _should_compact(self) -> bool:
        """Deleted rows are overwritten, but SQLite can leave a copy of one that it once moved. Only VACUUM drops it."""
        deleted_at, size, free_share = self._database.execute(
            """SELECT deleted_at, page_count * page_size, 1.0 * freelist_count / page_count
               FROM state, pragma_page_count, pragma_page_size, pragma_freelist_count"""
        ).fetchone()
        if deleted_at is None:
            return False
        is_overdue = self._is_syncing and time.time() - deleted_at > _MAX_SECONDS_UNCOMPACTED
        return bool(size <= _ALWAYS_COMPACTED_BYTES or free_share > _FREE_SHARE_TO_COMPACT or is_overdue)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._errors(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise TryAgain("The built-in index is busy, as during an upgrade") from None
            raise StopSync(f"Cannot use {self._file}: {error}. Check the disk, then sync again") from None
