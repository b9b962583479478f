"""The test panel: a draft's problems, and what each of its nodes makes of one job."""

from contextlib import suppress
from dataclasses import dataclass

from pydantic import ValidationError

from pipeline_studio.engine.documents import Document
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import Runner, Trace
from pipeline_studio.engine.validation import Problem, configured, find_problems, runnable_part
from pipeline_studio.errors import JobError, UserError
from pipeline_studio.sources.formats.records import parse_job
from pipeline_studio.store import catalog, jobs
from pipeline_studio.store.database import reading
from pipeline_studio.store.jobs import StoredJob
from pipeline_studio.store.tables import Feed, SourceRow

_JOBS_OFFERED = 100


@dataclass(frozen=True)
class JobScope:
    """Stored jobs to test with: a feed's, or those of a source."""

    key: str
    name: str
    source_ids: list[int]


def job_scopes(pipeline_id: int) -> list[JobScope]:
    """The likeliest first: the pipeline's own feeds, then the newest sources, then the other feeds."""
    with reading() as session:
        feeds = catalog.every(session, Feed)
        of_feed = {
            feed.id: JobScope(
                f"feed-{feed.id}", f"Feed: {feed.name}", [each.id for each in catalog.sources_of(session, feed.id)]
            )
            for feed in feeds
        }
        sources = sorted(catalog.every(session, SourceRow), key=lambda source: -source.id)
    return [
        *(of_feed[feed.id] for feed in feeds if feed.pipeline_id == pipeline_id),
        *(JobScope(f"source-{source.id}", f"Source: {source.name}", [source.id]) for source in sources),
        *(of_feed[feed.id] for feed in feeds if feed.pipeline_id != pipeline_id),
    ]


def find_jobs(source_ids: list[int], text: str) -> list[StoredJob]:
    return [job for source_id in source_ids for job in jobs.search(source_id, text, _JOBS_OFFERED)][:_JOBS_OFFERED]


def job_to_try(job_id: int | None, pasted: str | None) -> Document | None:
    """Exactly the document that a sync would pass."""
    raw = pasted.strip().encode(errors="replace") if pasted else jobs.body(job_id) if job_id else None
    try:
        return parse_job(raw) if raw else None
    except (JobError, UserError) as error:
        raise UserError(f"This job cannot be used: {error}") from None


@dataclass(frozen=True)
class Trial:
    problems: list[Problem]
    summaries: dict[str, str]
    trace: Trace


def try_draft(graph: Graph, job: Document | None) -> Trial:
    summaries = {}
    for node in graph.nodes:
        with suppress(ValidationError, KeyError):  # these are among the problems
            summaries[node.id] = configured(node).summary()
    trace: Trace = {}
    runnable = runnable_part(graph)
    if job is not None and runnable.nodes:
        Runner(runnable).run(job, trace)
    return Trial(find_problems(graph), summaries, trace)
