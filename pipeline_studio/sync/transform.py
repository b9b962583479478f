"""The work of one chunk. The same functions run in this process and in workers, so they touch no database."""

import time
from collections.abc import Iterable
from functools import lru_cache
from itertools import batched
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from pipeline_studio.common.documents import Document, content_hash, decode, encode, without_nul
from pipeline_studio.common.errors import job_error
from pipeline_studio.common.tuning import JOBS_PER_STEP
from pipeline_studio.engine.ai.questions import AnswerProvider, JobAiContext, JobWaits
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import Outcome, Runner, Status, Trace
from pipeline_studio.jobs.expiry import EXPIRED, EXPIRY, end_of
from pipeline_studio.jobs.filters import JobFilters
from pipeline_studio.jobs.packing import unpack

if TYPE_CHECKING:
    from pipeline_studio.destinations.base import Prepare

FEED_FILTERS = "feed filters"


class Recipe(NamedTuple):
    """A feed's filters and pipeline as JSON: cheap to send to a worker, which compiles it once."""

    graph: bytes | None
    filters: bytes = b"{}"
    expires_jobs: bool = False  # a feed does; `run` does not
    max_age_days: int | None = None

    @classmethod
    def of_feed(cls, graph: Document | None, filters: Document, max_age_days: int | None) -> Recipe:
        return cls(encode(graph) if graph else None, encode(filters), True, max_age_days)


class Result(Struct, gc=False):  # it travels from a worker in half a named tuple's time
    status: Status
    body: bytes | None
    output_hash: bytes | None
    node: str
    reason: str
    ends_at: int | None = None
    answer_ids: tuple[int, ...] = ()
    may_be_outage: bool = False
    size: int = 0  # of the document as JSON; `body` may be compressed


class Transformer:
    """A feed's expiry and filters, then its pipeline."""

    def __init__(self, recipe: Recipe) -> None:
        filters = JobFilters.model_validate(decode(recipe.filters))
        self._recipe, self._filters = recipe, filters if filters.is_set() else None
        self._runner = Runner(Graph.model_validate(decode(recipe.graph))) if recipe.graph else None
        self.waits = bool(self._runner and self._runner.waits)
        self.reads_clock = bool(self._runner and self._runner.reads_clock)

    def run(self, job: Document) -> Outcome:
        return self.kept_out(job) or (self._runner.run(job) if self._runner else Outcome("success", job))

    async def run_async(self, job: Document, ai_context: JobAiContext, trace: Trace | None = None) -> Outcome:
        """Raises JobWaits if a call that the job needs may not be made."""
        if not self._runner:
            return self.run(job)
        return self.kept_out(job) or await self._runner.run_async(job, ai_context, trace)

    def kept_out(self, job: Document) -> Outcome | None:
        """What becomes of a job that does not reach the pipeline."""
        try:
            if self._recipe.expires_jobs and (end := end_of(job, self._recipe.max_age_days)) and end <= time.time():
                return Outcome("filtered", None, EXPIRY, EXPIRED)
            reason = self._filters and self._filters.rejection(job)
        except Exception as error:
            return Outcome("failed", None, FEED_FILTERS, str(job_error(error)))
        return Outcome("filtered", None, FEED_FILTERS, reason) if reason else None

    def result(self, job: Document, outcome: Outcome) -> Result:
        status, document, node, reason = outcome
        has_no_end = node == EXPIRY or (status, node) == ("failed", FEED_FILTERS)
        ends_at = None if has_no_end else end_of(job, self._recipe.max_age_days)
        if document is None:
            return Result(status, None, None, node, without_nul(reason), ends_at)
        body = encode(document)
        return Result(status, body, content_hash(document), node, without_nul(reason), ends_at, size=len(body))


transformer = lru_cache(maxsize=8)(Transformer)


def transform_stored(recipe: Recipe, bodies: Iterable[bytes], prepare: Prepare | None = None) -> list[Result]:
    compiled = transformer(recipe)
    ran = ((job, compiled.run(job)) for job in map(decode, map(unpack, bodies)))
    results: list[Result] = []
    for some in batched(ran, JOBS_PER_STEP, strict=False):
        results += (new := [compiled.result(*each) for each in some])
        for (_, outcome), result in zip(some, new, strict=True):
            if prepare and result.body:
                result.body = prepare(outcome.document or {}, result.body)
    return results


async def transform_stored_async(recipe: Recipe, answer_provider: AnswerProvider, body: bytes) -> Result | JobWaits:
    job, ai_context = decode(unpack(body)), JobAiContext(answer_provider)
    try:
        outcome = await transformer(recipe).run_async(job, ai_context)
    except JobWaits as reason:
        return reason.with_traceback(None)
    exchanges = ai_context.exchanges.values()
    result = transformer(recipe).result(job, outcome)
    result.answer_ids = tuple(each.answer_id for each in exchanges if each.answer_id)
    result.may_be_outage = any(each.went_unanswered for each in exchanges)
    return result
