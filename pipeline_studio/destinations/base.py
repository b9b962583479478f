"""What every destination type declares, and the helpers that several need."""

import hashlib
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, NamedTuple, Self
from urllib.parse import urlsplit

from pipeline_studio.common.documents import Document, encode, top_level_fields
from pipeline_studio.common.settings import Settings
from pipeline_studio.common.text.wording import counted
from pipeline_studio.destinations.shared.search_fields import SearchFields

Refusals = dict[str, str]  # the destination's reason, by job identity
Prepare = Callable[[Document, bytes], bytes]  # given a document and its JSON

_ENCODED_ID = re.compile(r".*--[0-9a-f]{32}", re.DOTALL)


class Limits(NamedTuple):
    batch_documents: int = 5_000
    batch_bytes: int = 16_000_000


class Delivery(NamedTuple):
    key: str  # the job's identity
    body: bytes  # the document as one line of JSON, or what the connection's `preparer` made of it


class Connection:
    """Each method returns only once the service has confirmed, or raises TryAgain or StopSync."""

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        """Replace each document whole. All but the refused ones are written."""
        raise NotImplementedError

    def preparer(self) -> Prepare | None:
        """A part of `write` that workers can do. What it returns is delivered in place of the JSON."""
        return None

    def remove(self, keys: Sequence[str]) -> None:
        raise NotImplementedError

    def holds_any(self, keys: Sequence[str]) -> bool:
        """False when none of these written documents is there. Always true where nobody can tell."""
        return True

    def configure(self) -> None:
        """Bring the index's own settings in line with the destination's. A sync calls it before it writes."""

    def search_fields(self) -> SearchFields:
        """The lists as the index has them now, whoever set them."""
        return SearchFields()

    def state(self) -> dict[str, str]:
        """What the feed should remember about the index, to recreate it if it is deleted."""
        return {}

    def close(self) -> None:
        pass


class OwnIndex(Connection):
    """An index that holds only its feed's documents."""

    def keys(self) -> Iterator[list[str]]:
        """All keys, a page at a time. Removing a page's documents does not affect later pages."""
        raise NotImplementedError


class SharedIndex(Connection):
    """An index that may hold documents which no feed wrote. Those have an id, but no job's identity."""

    primary_key: str

    def id_of(self, key: str) -> str:
        return key

    def count(self) -> int | None:
        """None if the index does not exist."""
        raise NotImplementedError

    def ids(self) -> Iterator[list[str]]:
        """All ids, a page at a time."""
        raise NotImplementedError

    def document(self, document_id: str) -> Document | None:
        raise NotImplementedError

    def remove_ids(self, ids: Sequence[str]) -> None:
        raise NotImplementedError

    def remove(self, keys: Sequence[str]) -> None:
        self.remove_ids([self.id_of(key) for key in keys])


class Rebuild:
    """A fresh index beside the live one. Each method may raise TryAgain or StopSync."""

    def prepare(self) -> None:
        """Create the fresh index with the live one's settings. One that is there keeps its documents."""
        raise NotImplementedError

    def connect(self) -> Connection:
        """A connection to the fresh index."""
        raise NotImplementedError

    def live_count(self) -> int:
        """How many documents the live index holds, ours or not."""
        raise NotImplementedError

    def switch(self) -> None:
        """Make the fresh index the live one, atomically, and delete the old.

        After an error or a crash, call this again, and never `prepare`, which could start an empty index.
        """
        raise NotImplementedError

    def discard(self) -> None:
        """Drop the fresh index. The live one is never touched."""
        raise NotImplementedError


class Destination(Settings):
    """A destination's settings and behaviour. The subclass's docstring is its help text."""

    label: ClassVar[str]
    limits: ClassVar[Limits] = Limits()
    can_rebuild: ClassVar[bool] = False
    can_take_over: ClassVar[bool] = False  # then `connect` gives a SharedIndex
    is_built_in: ClassVar[bool] = False  # then its `index` is kept here, is named after its feed, and goes with it
    writes_files: ClassVar[bool] = False  # then its `path` is a folder on this server
    pipeline_refusal: ClassVar[str] = ""  # why no pipeline can be attached, if none can

    @classmethod
    def has_search_fields(cls) -> bool:
        return "searchable" in cls.model_fields

    def with_state(self, state: dict[str, str]) -> Self:
        """Takes what `Connection.state` gave at the last sync."""
        return self

    def address(self) -> str:
        """The index, table or folder, spelled one way and without credentials."""
        raise NotImplementedError

    def connect(self) -> Connection:
        raise NotImplementedError

    def check(self) -> str:
        """Prove the credentials without changing a document, and say what is there. Raises TryAgain or StopSync."""
        raise NotImplementedError

    def document_limit(self) -> int | None:
        """The largest document that the service takes, in bytes."""
        return None

    def rebuild(self, tag: str) -> Rebuild:
        """Only where `can_rebuild`. The same tag, of [a-z0-9], always means the same fresh index."""
        raise NotImplementedError


def server_address(url: str) -> str:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    return f"{parts.scheme}://{re.sub(r'^localhost(?=:|$)', '127.0.0.1', host)}{parts.path.rstrip('/')}"


def encoded_id(key: str, is_allowed: Callable[[str], object]) -> str:
    """The identity itself if the service takes it; else a readable stem and its hash.

    An identity that already looks like that is encoded too, so two never get the same id.
    """
    if is_allowed(key) and not _ENCODED_ID.fullmatch(key):
        return key
    stem = re.sub(r"[^A-Za-z0-9]+", "-", key).strip("-")[-60:]
    return f"{stem}--{hashlib.sha256(key.encode()).hexdigest()[:32]}"


def with_field(body: bytes, name: str, value: str) -> bytes:
    return encode({**top_level_fields(body), name: value})


def change_line(key: str, body: bytes | None) -> bytes:
    """One change, as the file and webhook destinations give it."""
    return b'{"op":"%s","id":%s,"document":%s}' % (b"upsert" if body else b"delete", encode(key), body or b"null")


def without_field(body: bytes, name: str) -> bytes:
    if encode(name) not in body:
        return body
    return encode({key: value for key, value in top_level_fields(body).items() if key != name})


def unused_id() -> str:
    """No document has it, so deleting it proves the right to write and changes nothing."""
    return f"pipeline-studio-{uuid.uuid4().hex}"


def fresh_index_name(live: str, tag: str) -> str:
    return f"{live}-rebuild-{tag}"


def holding(place: str, documents: int | None) -> str:
    """The result of a connection test. None means that the place does not exist."""
    if documents is None:
        return f"{place} does not exist yet; the first sync creates it."
    return f"{place} holds {counted(documents, 'document')}."
