"""What a source's page shows: its jobs, how full their fields are, and its reads."""

from dataclasses import dataclass

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.common.fields import fields_of
from pipeline_studio.services.sources.job_cards import JobCard, card_of, percent_of, sample_text
from pipeline_studio.store import bookmarks, catalog, fill_rates, jobs, sampling, source_reads
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed, SourceRead, SourceRow
from pipeline_studio.sync.fetch import lost_fields, mapping_holds

JOBS_SAMPLED = 600
_JOBS_CHECKED = 100  # a page is read too often to look at every job


@dataclass
class ListedJob:
    id: int
    key: str
    card: JobCard


@dataclass
class FieldRate:
    path: str
    percent: int
    sample: str


def jobs_of(source_id: int, text: str, limit: int) -> list[ListedJob]:
    """The first whose title or id holds the text."""
    keys = {each.id: each.key for each in jobs.search(source_id, text, limit)}
    bodies = sampling.stored_bodies(list(keys))
    return [ListedJob(job_id, keys[job_id], card_of(decode(body))) for job_id, body in bodies]


def stored_job(job_id: int) -> Document | None:
    return next((decode(body) for _, body in sampling.stored_bodies([job_id])), None)


def field_rates(source_id: int) -> list[FieldRate]:
    """Of a sample of the stored jobs."""
    sample = [decode(body) for _, body in sampling.spread([source_id], JOBS_SAMPLED)]
    uses = fields_of(sample, depth=2)
    parents = {path[:at] for path in uses for at, mark in enumerate(path) if mark in ".["}
    return [
        FieldRate(path, percent_of(use.filled, len(sample)), sample_text(use.sample))
        for path, use in uses.items()
        if path not in parents
    ]


def reads_of(source_id: int) -> list[SourceRead]:
    """The newest first."""
    with reading() as session:
        return source_reads.latest(session, catalog.by_id(session, SourceRow, source_id).id)


def questions_of(row: SourceRow) -> list[str]:
    """About its mapping."""
    return list(bookmarks.questions(row).values())


def lost_fields_of(row: SourceRow) -> str:
    with reading() as session:
        return lost_fields.describe(fill_rates.with_losses(session, [row.id]), [row])


def sources_to_map(feed: Feed) -> list[SourceRow]:
    """Those for whose mapping the feed is held."""
    if "mapping" not in feed.holds:
        return []
    with reading() as session:
        sources = catalog.sources_of(session, feed.id)
    held = {each.source_id for each in mapping_holds.find(feed, [each.id for each in sources], _JOBS_CHECKED)}
    return [each for each in sources if each.id in held]
