"""The jobs that a draft is tested with: a feed's, a source's, pinned or pasted."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pipeline_studio.common.documents import Document, decode, encode
from pipeline_studio.common.errors import JobError, UserError
from pipeline_studio.common.settings import Settings
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import Outcome
from pipeline_studio.sources.formats.records import parse_job
from pipeline_studio.store import catalog, jobs, sampling
from pipeline_studio.store.database import reading
from pipeline_studio.store.jobs import StoredJob
from pipeline_studio.store.overlay.reading import View
from pipeline_studio.store.tables import Feed, Pin, SourceRow
from pipeline_studio.sync.transform import Recipe, transformer

_JOBS_OFFERED = 100
_JOBS_COUNTED = 1_000


@dataclass(frozen=True)
class Scope:
    """Stored jobs to test with. Its key is `feed-ID` or `source-ID`."""

    key: str
    name: str


def scopes(pipeline_id: int, draft: Graph) -> list[Scope]:
    """The likeliest first: the pipeline's own feeds, sources of its Input's kind, the newest sources, other feeds."""
    with reading() as session:
        feeds, sources = catalog.every(session, Feed), catalog.every(session, SourceRow)
    wanted = [draft.input.config.get("source")] if draft.input else []
    sources.sort(key=lambda source: (source.type not in wanted, not source.job_count, -source.id))
    return [
        *(Scope(f"feed-{feed.id}", f"Feed: {feed.name}") for feed in feeds if feed.pipeline_id == pipeline_id),
        *(Scope(f"source-{source.id}", f"Source: {source.name}") for source in sources),
        *(Scope(f"feed-{feed.id}", f"Feed: {feed.name}") for feed in feeds if feed.pipeline_id != pipeline_id),
    ]


class _Resolved(NamedTuple):
    source_ids: list[int]
    recipe: Recipe = Recipe(None)  # what comes before the pipeline
    feed_id: int | None = None


def _resolved(scope: str) -> _Resolved:
    kind, _, number = scope.partition("-")
    if not (number.isdecimal() and len(number) < 10):
        return _Resolved([])
    if kind == "source":
        return _Resolved([int(number)])
    with reading() as session:
        feed = catalog.by_id(session, Feed, int(number))
        source_ids = [source.id for source in catalog.sources_of(session, feed.id)]
    return _Resolved(source_ids, Recipe.of_feed(None, feed.filters, feed.max_age_days), feed.id)


def _view(scope: str, graph: Graph | None) -> View:
    """Jobs are edited and merged as a sync of the scope's feed with this pipeline would have them."""
    return View(_resolved(scope).feed_id, graph.as_data() if graph else None)


def find_jobs(scope: str, text: str) -> list[StoredJob]:
    return [job for source_id in _resolved(scope).source_ids for job in jobs.search(source_id, text, _JOBS_OFFERED)][
        :_JOBS_OFFERED
    ]


def sample(scope: str, size: int, graph: Graph | None = None) -> dict[int, Document]:
    """By row id, jobs from all over the scope that would reach the pipeline."""
    return dict(itertools.islice(reaching_the_pipeline(scope, 5 * size, graph), size))


def reaching_the_pipeline(scope: str, drawn: int, graph: Graph | None = None) -> Iterator[tuple[int, Document]]:
    """Of so many stored jobs, those that pass the feed's filters, each with its row id."""
    source_ids, recipe, _ = _resolved(scope)
    found = ((job_id, decode(body)) for job_id, body in sampling.spread(source_ids, drawn, _view(scope, graph)))
    return ((job_id, job) for job_id, job in found if not transformer(recipe).kept_out(job))


def count_reaching(scope: str) -> int:
    """How many of the stored jobs pass the feed's filters, judged by a sample."""
    stored = stored_count(scope)
    passing = sum(1 for _ in reaching_the_pipeline(scope, _JOBS_COUNTED))
    return round(passing * max(1, stored / _JOBS_COUNTED))


def stored_count(scope: str) -> int:
    """Without a feed's hidden jobs and duplicates."""
    return sampling.population(_resolved(scope).source_ids, _view(scope, None))


def kept_out(scope: str, job: Document) -> str | None:
    """Why this job would not reach the pipeline in a sync of the scope's feed."""
    outcome = transformer(_resolved(scope).recipe).kept_out(job)
    return outcome.reason if outcome else None


class JobChoice(Settings):
    """At most one of these is given."""

    job: int | None = None
    pin: int | None = None
    pasted: str | None = None

    def document(self, scope: str = "", graph: Graph | None = None) -> Document | None:
        """Exactly what a sync would pass."""
        if self.pin:
            with reading() as session:
                pinned = session.get(Pin, self.pin)
            return decode(pinned.body) if pinned else None
        if self.job:
            return decode(body) if (body := jobs.body(self.job, _view(scope, graph))) else None
        try:
            return parse_job(self.pasted.encode(errors="replace")) if self.pasted and self.pasted.strip() else None
        except (JobError, UserError) as error:
            raise UserError(f"This job cannot be used: {error}") from None


def as_job(record: Document) -> Document | Outcome:
    """A record as a source would store it, or else why no pipeline would get it."""
    try:
        job = parse_job(encode(record))
    except JobError as error:
        return Outcome("failed", None, "source", str(error))
    return Outcome("filtered", None, "source", "its publisher has unlisted it") if job is None else job
