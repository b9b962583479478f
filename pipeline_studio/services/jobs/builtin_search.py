"""Reading a feed's built-in index."""

import itertools
from collections.abc import Iterator
from contextlib import closing

from pipeline_studio.common.errors import UserError
from pipeline_studio.destinations.builtin import BuiltinDestination, BuiltinIndex, Found, Query
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed


def search(feed_id: int, query: Query, limit: int, offset: int = 0) -> Found:
    with closing(_index_of(feed_id)) as index:
        return index.search(query, limit, offset)


def download(feed_id: int) -> Iterator[bytes]:
    """Every document, as NDJSON."""
    index = _index_of(feed_id)

    def blocks() -> Iterator[bytes]:
        with closing(index):
            bodies = index.bodies()
            while some := list(itertools.islice(bodies, 200)):
                yield b"\n".join([*some, b""])

    return blocks()


def _index_of(feed_id: int) -> BuiltinIndex:
    with reading() as session:
        feed = catalog.by_id(session, Feed, feed_id)
    if feed.destination_type != "builtin":
        raise UserError(f"“{feed.name}” does not write to a built-in index")
    return BuiltinDestination.model_validate(feed.destination).connect()
