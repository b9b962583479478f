"""What only the user can settle about a source's fields. Jobs wait where going on would keep or drop them all."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.common.values import is_empty
from pipeline_studio.jobs.filters import JobFilters
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.store import bookmarks, catalog, jobs, sampling
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import JOBS, Feed, SourceRow

Needs = dict[str, tuple[str, ...]]  # by a setting's label, the job fields of which it needs one


class Hold(NamedTuple):
    source_id: int
    message: str
    stops_jobs: bool


def find(feed: Feed, source_ids: Sequence[int], limit: int | None = None) -> list[Hold]:
    """`limit` is the most jobs of a source to look at."""
    with reading() as session:
        sources = [catalog.by_id(session, SourceRow, each) for each in source_ids]
    filters = JobFilters.model_validate(feed.filters).needed_fields()
    needs = {f"{label} filter": fields for label, fields in filters.items()}
    if feed.max_age_days:
        needs["age limit"] = ("published_at",)
    return [hold for each in sources if SOURCE_TYPES[each.type].has_mapping for hold in _holds(each, needs, limit)]


def waiting_jobs(holds: Iterable[Hold]) -> ColumnElement[bool]:
    return JOBS.c.source_id.in_({each.source_id for each in holds if each.stops_jobs})


def _holds(source: SourceRow, needs: Needs, limit: int | None) -> Iterator[Hold]:
    needed = {"id", "title"}.union(*needs.values())
    for field, question in bookmarks.questions(source).items():
        stops_jobs = field.partition(".")[0] in needed
        waiting = ". Its jobs wait until then" if stops_jobs else ""
        yield Hold(source.id, f"Source “{source.name}”: {question}{waiting}", stops_jobs)
    if needs and (lacking := _lacking(itertools.islice(_stored_jobs(source.id), limit), needs)):
        fields = " or ".join(dict.fromkeys(each[0] for each in lacking.values()))
        message = (
            f"No job of “{source.name}” has {fields}, which the feed needs for its {' and '.join(lacking)}, so its "
            "jobs wait. Turn on the field mapping in the source's settings, or set `fields: auto`"
        )
        yield Hold(source.id, message, stops_jobs=True)


def _lacking(stored: Iterable[Document], needs: Needs) -> Needs:
    """Of a raw source. The first job usually settles it."""
    has_jobs = False
    for job in stored:
        has_jobs = True
        if "employment_type" in job and "extra" in job:  # it is in the job shape, where null means unknown
            return {}
        needs = {name: fields for name, fields in needs.items() if all(is_empty(job.get(each)) for each in fields)}
        if not needs:
            break
    return needs if has_jobs else {}


def _stored_jobs(source_id: int) -> Iterator[Document]:
    for page in itertools.batched((job_id for job_id, _ in jobs.ids_and_parts(source_id)), 100, strict=False):
        yield from (decode(body) for _, body in sampling.stored_bodies(page))
