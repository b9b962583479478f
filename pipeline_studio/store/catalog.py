"""Looking up what the user has set up: sources, pipelines and feeds."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import NullPool, bindparam, create_engine
from sqlmodel import Session, SQLModel, col, select

from pipeline_studio.common.errors import NotFound
from pipeline_studio.common.settings import suggestion
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed, FeedSource, Pin, Pipeline, SourceRow, Version

# Building a query takes longer than running it, and every sync and page needs these.
_LATEST_VERSION = (
    select(Version).where(Version.pipeline_id == bindparam("pipeline")).order_by(col(Version.number).desc()).limit(1)
)
_SOURCES_OF_FEED = (
    select(SourceRow).join(FeedSource).where(FeedSource.feed_id == bindparam("feed")).order_by(col(FeedSource.position))
)


@contextmanager
def scratch_copy() -> Iterator[Session]:
    """The set-up without any jobs, in a database in memory, to try changes on."""
    with create_engine("sqlite://", poolclass=NullPool).connect() as connection, Session(connection) as copy:
        SQLModel.metadata.create_all(connection)
        with reading() as session:
            for table in (SourceRow, Pipeline, Version, Pin, Feed, FeedSource):
                copy.add_all(table(**row.model_dump()) for row in session.scalars(select(table)))
        yield copy


def by_id[Named: (SourceRow, Pipeline, Feed)](session: Session, table: type[Named], row_id: int) -> Named:
    row = session.get(table, row_id)
    if row is None:
        raise NotFound(f"This {table.__tablename__} no longer exists")
    return row


def find[Named: (SourceRow, Pipeline, Feed)](session: Session, table: type[Named], name: str) -> Named | None:
    return session.exec(select(table).where(table.name == name)).first()


def by_name[Named: (SourceRow, Pipeline, Feed)](session: Session, table: type[Named], name: str) -> Named:
    row = find(session, table, name)
    if row is None:
        names = [each.name for each in every(session, table)]
        advice = suggestion(name, names) if names else "Create it first"
        raise NotFound(f"There is no {table.__tablename__} “{name}”. {advice}")
    return row


def every[Named: (SourceRow, Pipeline, Feed)](session: Session, table: type[Named]) -> list[Named]:
    return list(session.exec(select(table).order_by(col(table.name))))


def latest_version(session: Session, pipeline_id: int | None) -> Version | None:
    return session.exec(_LATEST_VERSION, params={"pipeline": pipeline_id}).first() if pipeline_id else None


def sources_of(session: Session, feed_id: int) -> list[SourceRow]:
    return list(session.exec(_SOURCES_OF_FEED, params={"feed": feed_id}))


def feeds_reading(session: Session, source_id: int) -> list[Feed]:
    return list(
        session.exec(select(Feed).join(FeedSource).where(FeedSource.source_id == source_id).order_by(Feed.name))
    )


def feeds_running(session: Session, pipeline_id: int) -> list[Feed]:
    return list(session.exec(select(Feed).where(Feed.pipeline_id == pipeline_id).order_by(Feed.name)))
