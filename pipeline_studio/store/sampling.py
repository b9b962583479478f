"""Samples of the job store, for estimates and previews."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Select, func, select

from pipeline_studio.jobs.packing import unpack
from pipeline_studio.store.database import reading
from pipeline_studio.store.overlay.reading import NO_FEED, View, edited_bodies, is_listed
from pipeline_studio.store.tables import JOBS

job = JOBS.c
_PAGE = 50  # many callers stop after the first few


def spread(source_ids: Sequence[int], size: int, view: View = NO_FEED) -> Iterator[tuple[int, bytes]]:
    """The row ids and bodies of some jobs from all over these sources; the same ones while they do not change.

    A feed's hidden jobs and duplicates are left out.
    """
    queries = (select(job.raw_hash, job.id).where(job.source_id == each, is_listed(view)) for each in source_ids)
    return bodies(draw(queries, size), view)


def population(source_ids: Sequence[int], view: View = NO_FEED) -> int:
    """How many jobs `spread` draws from."""
    return count(select(job.id).where(job.source_id == each, is_listed(view)) for each in source_ids)


def draw(queries: Iterable[Select[*tuple[Any, ...]]], size: int) -> list[int]:
    """Some row ids, from queries that give a job's raw hash and row id."""
    # The order of the hashes has nothing to do with the file's, and an index has it.
    with reading() as session:
        execute = session.connection().execute
        drawn = [tuple(row) for query in queries for row in execute(query.order_by(job.raw_hash).limit(size))]
    return [job_id for _, job_id in sorted(drawn)[:size]]


def count(queries: Iterable[Select[*tuple[Any, ...]]]) -> int:
    """How many there are to draw from."""
    with reading() as session:
        return sum(
            session.connection().scalar(select(func.count()).select_from(each.subquery())) or 0 for each in queries
        )


def by_board(source_id: int, size: int, has_boards: bool) -> Iterator[tuple[str, dict[int, bytes]]]:
    """The hashes of some jobs of each board, by row id. A source with no boards is one board with no name."""
    columns = select(job.part, job.id, job.hash).where(job.source_id == source_id)
    if has_boards:
        place = func.row_number().over(partition_by=job.part, order_by=job.hash)
        placed = columns.add_columns(place.label("place")).subquery()
        query = select(placed.c.part, placed.c.id, placed.c.hash).where(placed.c.place <= size).order_by(placed.c.part)
    else:
        query = columns.order_by(job.raw_hash).limit(size)
    with reading() as session:
        rows = session.connection().execute(query.execution_options(yield_per=size))
        for board, its_rows in itertools.groupby(rows, lambda row: row.part if has_boards else ""):
            yield board, {row.id: row.hash for row in its_rows}


def bodies(job_ids: Sequence[int], view: View = NO_FEED) -> Iterator[tuple[int, bytes]]:
    """Edited and merged."""
    for start in range(0, len(job_ids), _PAGE):
        page = job_ids[start : start + _PAGE]
        found = edited_bodies(page, view)
        yield from ((job_id, found[job_id]) for job_id in page if job_id in found)


def stored_bodies(job_ids: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    """As the sources gave them."""
    for start in range(0, len(job_ids), _PAGE):
        page = job_ids[start : start + _PAGE]
        with reading() as session:
            found = dict(session.connection().execute(select(job.id, job.body).where(job.id.in_(page))).all())
        yield from ((job_id, unpack(found[job_id])) for job_id in page if job_id in found)
