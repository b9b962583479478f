"""Reading a feed's built-in index."""

import itertools
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.text.html_text import plain_text
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.destinations.builtin import BuiltinDestination
from pipeline_studio.destinations.builtin.search import Found, Hit, Query
from pipeline_studio.services.public.listings import Card, Listing
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed

_SUMMARY_LENGTH = 240


@dataclass
class Result:
    key: str
    card: Card
    summary: str  # the start of the description, as text
    document: Document


def search(feed_id: int, query: Query, limit: int, offset: int = 0) -> Found:
    with closing(_settings_of(feed_id).connect()) as index, index.reading() as reader:
        return reader.search(query, limit, offset)


def results(feed_id: int, hits: list[Hit]) -> list[Result]:
    settings, shown = _settings_of(feed_id), []
    for hit in hits:
        listing = Listing(hit.key, document := decode(hit.body), settings, is_public=False)
        text = plain_text(listing.text("description")[:20_000])
        summary = text if len(text) <= _SUMMARY_LENGTH else f"{text[:_SUMMARY_LENGTH]}…"
        shown.append(Result(hit.key, listing.card(), summary, document))
    return shown


def download(feed_id: int) -> Iterator[bytes]:
    """Every document, as NDJSON."""
    index = _settings_of(feed_id).connect()

    def blocks() -> Iterator[bytes]:
        with closing(index):
            bodies = index.bodies()
            while some := list(itertools.islice(bodies, 200)):
                yield b"\n".join([*some, b""])

    return blocks()


def _settings_of(feed_id: int) -> BuiltinDestination:
    with reading() as session:
        feed = catalog.by_id(session, Feed, feed_id)
    if not DESTINATION_TYPES[feed.destination_type].is_built_in:
        raise UserError(f"“{feed.name}” does not write to a built-in index")
    return BuiltinDestination.model_validate(feed.destination)
