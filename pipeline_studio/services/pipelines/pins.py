"""Pinned jobs: copies of awkward jobs, which are run again before each publish."""

from collections.abc import Iterable

from sqlmodel import Session, col, delete, select

from pipeline_studio.common.documents import Document, decode, encode, title_of
from pipeline_studio.common.errors import UserError
from pipeline_studio.services.specs import MAX_PINS
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.tables import Pin, Pipeline


def list_pins(pipeline_id: int) -> list[Pin]:
    with reading() as session:
        return _pins(session, pipeline_id)


def pinned_jobs(session: Session, pipeline_id: int) -> list[Document]:
    return [decode(each.body) for each in _pins(session, pipeline_id)]


def pin(pipeline_id: int, job: Document | None) -> None:
    if job is None:
        raise UserError("Pick or paste a job first")
    with writing() as session:
        add_pins(session, catalog.by_id(session, Pipeline, pipeline_id).id, [job])


def add_pins(session: Session, pipeline_id: int, jobs: Iterable[Document]) -> None:
    bodies = {each.body for each in _pins(session, pipeline_id)}
    for job in jobs:
        if (body := encode(job)) not in bodies:
            bodies.add(body)
            session.add(Pin(pipeline_id=pipeline_id, title=title_of(job) or "Job with no title", body=body))
    if len(bodies) > MAX_PINS:
        raise UserError(f"A pipeline can have {MAX_PINS} pinned jobs. Unpin one first")


def unpin(pipeline_id: int, pin_id: int) -> None:
    with writing() as session:
        session.exec(delete(Pin).where(col(Pin.id) == pin_id, col(Pin.pipeline_id) == pipeline_id))


def _pins(session: Session, pipeline_id: int) -> list[Pin]:
    return list(session.exec(select(Pin).where(Pin.pipeline_id == pipeline_id).order_by(col(Pin.id))))
