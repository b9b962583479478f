"""Reaching a feed's destination and sources outside a sync, where a fault is the user's to read."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from pipeline_studio.common.errors import JobError, StopSync, TryAgain, UserError
from pipeline_studio.destinations.base import Connection
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.store.tables import Feed, SourceRow
from pipeline_studio.sync.fetch.source import fetch
from pipeline_studio.sync.plan import configured_destination


class DestinationError(UserError):
    pass


@contextmanager
def connected(feed: Feed) -> Iterator[Connection]:
    try:
        with closing(configured_destination(feed).connect()) as connection:
            yield connection
    except (StopSync, TryAgain, JobError) as error:
        raise DestinationError(str(error)) from None


def read_if_free(source: SourceRow) -> None:
    """What goes wrong is noted on the source."""
    if not SOURCE_TYPES[source.type].is_billed:
        fetch(source.id, lambda record: None)
