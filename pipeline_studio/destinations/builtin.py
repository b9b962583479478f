import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from pipeline_studio.destinations.base import Connection, Delivery, Destination, Limits, Refusals, holding
from pipeline_studio.engine.documents import Document, decode, title_of
from pipeline_studio.engine.html_text import plain_text
from pipeline_studio.errors import StopSync
from pipeline_studio.home import home_folder

MATCH_START, MATCH_END = "\x02", "\x03"

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS document (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, body BLOB NOT NULL);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, prose, facts, tokenize = 'unicode61 remove_diacritics 2');
"""
# These scripts put no spaces between words. Each character is indexed alone and searched as a phrase.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_SEPARATOR = "\u200b"
_MOST_TERMS = 20
_LONGEST_FACT = 80


class BuiltinDestination(Destination):
    """A search index inside Pipeline Studio, with a search page and a download. It needs no set-up."""

    label = "Built-in index"
    limits = Limits(batch_documents=1_000)

    index: str = Field(
        "", pattern=r"^[a-z0-9_-]{0,100}$", title="Index", description="Leave it empty to name it after the feed."
    )

    def address(self) -> str:
        return f"builtin:{self.index}"

    def connect(self) -> "BuiltinIndex":
        return BuiltinIndex(self._file())

    def check(self) -> str:
        if not self.index or not self._file().exists():
            return holding("The index", None)
        with closing(self.connect()) as index:
            return holding("The index", index.search("", limit=0)[0])

    def erase(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._file()}{suffix}").unlink(missing_ok=True)

    def _file(self) -> Path:
        return home_folder("indexes") / f"{self.index}.sqlite"


class Hit(NamedTuple):
    key: str
    body: bytes
    snippet: str  # matches stand between MATCH_START and MATCH_END


class BuiltinIndex(Connection):
    def __init__(self, file: Path) -> None:
        self._file = file
        self._database = sqlite3.connect(file, timeout=60, isolation_level="IMMEDIATE", check_same_thread=False)
        with self._transaction():
            self._database.executescript(_SCHEMA)

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        texts = [_columns(decode(body)) for _, body in deliveries]
        with self._transaction():
            self._delete([key for key, _ in deliveries])
            for delivery, text in zip(deliveries, texts, strict=True):
                row = self._database.execute("INSERT INTO document (key, body) VALUES (?, ?)", delivery).lastrowid
                self._database.execute(
                    "INSERT INTO words (rowid, title, prose, facts) VALUES (?, ?, ?, ?)", (row, *text)
                )
        return {}

    def remove(self, keys: Sequence[str]) -> None:
        with self._transaction():
            self._delete(keys)

    def holds_any(self, keys: Sequence[str]) -> bool:
        return any(self._database.execute("SELECT 1 FROM document WHERE key = ?", (key,)).fetchone() for key in keys)

    def search(self, query: str, limit: int, offset: int = 0) -> tuple[int, list[Hit]]:
        """How many documents hold every word of the query, and a page of them, best first."""
        terms = [_indexable(term) for term in re.findall(r"[^\W_]+", query)[:_MOST_TERMS]]
        if not terms:
            (total,) = self._database.execute("SELECT count(*) FROM document").fetchone()
            page = "SELECT key, body, '' FROM document ORDER BY id DESC LIMIT ? OFFSET ?"
            return total, [Hit(*row) for row in self._database.execute(page, (limit, offset))]
        match = " ".join(f'"{term}"*' for term in terms)
        (total,) = self._database.execute("SELECT count(*) FROM words WHERE words MATCH ?", (match,)).fetchone()
        rows = self._database.execute(
            """SELECT key, body, snippet FROM document JOIN (
                   SELECT rowid AS id, rank, snippet(words, 1, ?, ?, '…', 28) AS snippet FROM words
                   WHERE words MATCH ? AND rank MATCH 'bm25(10, 1, 3)' ORDER BY rank LIMIT ? OFFSET ?
               ) USING (id) ORDER BY rank""",
            (MATCH_START, MATCH_END, match, limit, offset),
        )
        return total, [Hit(key, body, snippet.replace(_SEPARATOR, "")) for key, body, snippet in rows]

    def bodies(self) -> Iterator[bytes]:
        return (body for (body,) in self._database.execute("SELECT body FROM document ORDER BY id"))

    def close(self) -> None:
        self._database.close()

    def _delete(self, keys: Sequence[str]) -> None:
        for key in keys:
            for row in self._database.execute("DELETE FROM document WHERE key = ? RETURNING id", (key,)).fetchall():
                self._database.execute("DELETE FROM words WHERE rowid = ?", row)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with self._database:
                yield
        except sqlite3.DatabaseError as error:
            raise StopSync(f"Cannot write to {self._file}: {error}. Check the disk, then sync again") from None


def _columns(document: Document) -> list[str]:
    """Running text has a column of its own, so that a snippet never shows ids and dates."""
    prose: list[str] = []
    facts: list[str] = []
    for text in _texts_in(document):
        (prose if len(text) > _LONGEST_FACT else facts).append(text)
    return [_indexable(text) for text in (title_of(document), " … ".join(prose), " · ".join(facts))]


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(child)
    elif isinstance(value, str):
        if not value.startswith(("http://", "https://")):
            yield plain_text(value)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _indexable(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(rf"{_SEPARATOR}\g<0>{_SEPARATOR}", text)
