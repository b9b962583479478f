"""One read of a source serves all the feeds that are due. Each reports what came of it as if it had read."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

import msgspec

from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.locks import shared_read_lock
from pipeline_studio.store.tables import SharedRead, SourceRow, now
from pipeline_studio.sync.fetch.source import FailedRecord, Fetched, OnFailure, fetch
from pipeline_studio.sync.report import FAILURES_KEPT


class Read(NamedTuple):
    fetched: Fetched
    started_at: datetime
    unlisted_failures: int = 0  # those that `on_failure` was not told of


def read_source(
    source_id: int,
    after: datetime | None,
    on_failure: OnFailure = lambda _: None,
    on_progress: Callable[[Fetched], None] = lambda _: None,
) -> Read:
    """A read that began after that moment will do. With None, the source is read afresh."""
    with shared_read_lock(source_id):
        with reading() as session:
            source, last = catalog.by_id(session, SourceRow, source_id), session.get(SharedRead, source_id)
        if after and last and last.revision == source.revision and last.started_at > after:
            fetched, failures = msgspec.json.decode(last.outcome, type=tuple[Fetched, list[FailedRecord]])
            fetched.stored = source.job_count
            for record in failures:
                on_failure(record)
            return Read(fetched, last.started_at, fetched.failed - len(failures))

        started_at, failures = now(), []

        def fail(record: FailedRecord) -> None:
            if len(failures) < FAILURES_KEPT:
                failures.append(record)
            on_failure(record)

        fetched = fetch(source_id, fail, on_progress)
        outcome = msgspec.json.encode((fetched, failures))
        with writing() as session:
            catalog.by_id(session, SourceRow, source_id)  # it may have been deleted meanwhile
            session.merge(
                SharedRead(source_id=source_id, revision=source.revision, started_at=started_at, outcome=outcome)
            )
        return Read(fetched, started_at)
