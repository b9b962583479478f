"""Looking up what the user has set up: sources, pipelines and feeds."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import NullPool, create_engine
from sqlmodel import Session, SQLModel, col, select

from pipeline_studio.common.errors import NotFound
from pipeline_studio.common.settings import suggestion
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed, FeedSource, Pin, Pipeline, SourceRow, Version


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
    query = select(Version).where(Version.pipeline_id == pipeline_id).order_by(col(Version.number).desc())
    return session.exec(query.limit(1)).first()


def sources_of(session: Session, feed_id: int) -> list[SourceRow]:
    query = select(SourceRow).join(FeedSource).where(FeedSource.feed_id == feed_id)
    return list(session.exec(query.order_by(col(FeedSource.position))))


def feeds_reading(session: Session, source_id: int) -> list[Feed]:
    return list(
        session.exec(select(Feed).join(FeedSource).where(FeedSource.source_id == source_id).order_by(Feed.name))
    )


def feeds_running(session: Session, pipeline_id: int) -> list[Feed]:
    return list(session.exec(select(Feed).where(Feed.pipeline_id == pipeline_id).order_by(Feed.name)))
