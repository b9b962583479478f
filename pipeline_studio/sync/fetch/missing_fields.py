"""A filter on a field that none of a raw source's jobs has would keep or drop them all. They wait for a mapping."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.common.paths import read_path
from pipeline_studio.common.values import is_empty
from pipeline_studio.jobs.filters import JobFilters
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.store import jobs, sampling
from pipeline_studio.store.tables import Feed, SourceRow


class Missing(NamedTuple):
    source_id: int
    message: str


def find(feed: Feed, sources: Sequence[SourceRow]) -> list[Missing]:
    needs = {
        f"{label} filter": fields for label, fields in JobFilters.model_validate(feed.filters).needed_fields().items()
    }
    if feed.max_age_days:
        needs["age limit"] = ("published_at",)
    mappable = (each for each in sources if needs and SOURCE_TYPES[each.type].has_mapping)
    return [Missing(each.id, _message(each, lacking)) for each in mappable if (lacking := _lacking(each.id, needs))]


def _lacking(source_id: int, needs: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """The first job usually settles it."""
    has_jobs = False
    for job in _stored_jobs(source_id):
        has_jobs = True
        if "employment_type" in job and "extra" in job:  # it is in the job shape, where null means unknown
            return {}
        needs = {
            name: fields for name, fields in needs.items() if all(is_empty(read_path(job, (each,))) for each in fields)
        }
        if not needs:
            break
    return needs if has_jobs else {}


def _stored_jobs(source_id: int) -> Iterator[Document]:
    job_ids = (job_id for job_id, _ in jobs.ids_and_parts(source_id))
    while page := list(itertools.islice(job_ids, 100)):
        yield from (decode(body) for _, body in sampling.stored_bodies(page))


def _message(source: SourceRow, lacking: dict[str, tuple[str, ...]]) -> str:
    fields = " or ".join(dict.fromkeys(each[0] for each in lacking.values()))
    return (
        f"No job of “{source.name}” has {fields}, which the feed needs for its {' and '.join(lacking)}, so its "
        "jobs wait. Map its fields: turn on the mapping in the source's settings, or set `fields: auto`"
    )
