"""A board that cannot be read keeps its jobs. After a week, the user is offered their removal."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from pipeline_studio.common.errors import UserError
from pipeline_studio.services.feeds.controls import deliver_soon
from pipeline_studio.store import catalog, jobs
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.tables import SourceRow, now

_GONE_AFTER = timedelta(days=7)


class LostBoard(NamedTuple):
    source_id: int
    part: str
    since: datetime
    jobs: int


def of_sources(sources: Iterable[SourceRow]) -> list[LostBoard]:
    with reading() as session:
        return [
            LostBoard(source.id, part, since, count)
            for source in sources
            for part, since in _gone(source)
            if (count := jobs.count(session, source.id, part))
        ]


def remove_jobs(source_id: int, part: str) -> None:
    """They come back if the board does."""
    with writing() as session:
        if part not in dict(_gone(catalog.by_id(session, SourceRow, source_id))):
            raise UserError(f"The board {part} can be read again, so its jobs stay")
        jobs.remove(session, source_id, jobs.job.part == part)
        feeds = catalog.feeds_reading(session, source_id)
    for feed in feeds:
        deliver_soon(feed.id)


def _gone(source: SourceRow) -> Iterator[tuple[str, datetime]]:
    for part, state in source.failing.items():
        if part and (since := datetime.fromisoformat(state["since"])) < now() - _GONE_AFTER:
            yield part, since
