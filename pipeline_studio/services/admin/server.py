"""What the server starts and checks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import select

from pipeline_studio.store.database import URL_VARIABLE, engine, reading
from pipeline_studio.store.tables import Feed

__all__ = ["URL_VARIABLE", "can_read_database", "open_database", "scheduling"]

log = logging.getLogger(__name__)


def open_database() -> None:
    """Migrates it too."""
    engine()


def can_read_database() -> bool:
    try:
        with reading() as session:
            session.exec(select(Feed.id).limit(1)).first()
    except SQLAlchemyError as error:
        log.error("The database cannot be read: %s", getattr(error, "orig", error))
        return False
    return True


@contextmanager
def scheduling() -> Iterator[None]:
    from pipeline_studio.sync.schedule.scheduler import Scheduler

    scheduler = Scheduler()
    scheduler.start()
    try:
        yield
    finally:
        scheduler.stop()
