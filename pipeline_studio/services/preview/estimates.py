"""What running a feed's jobs through a pipeline would cost, calculated on a sample and without a call."""

import asyncio
import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import or_

from pipeline_studio.common.documents import Document, decode, encode
from pipeline_studio.common.limits import DEFAULT_AI_BUDGET
from pipeline_studio.engine.ai.budget import most_prompt_tokens
from pipeline_studio.engine.ai.endpoint import Model, catalogue, find_model
from pipeline_studio.engine.ai.questions import JobAiContext, JobWaits, Usage
from pipeline_studio.engine.ai.service import ATTEMPTS
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.engine.nodes.ai import Ai
from pipeline_studio.engine.validation import require_valid, runnable_part
from pipeline_studio.services.preview.trial import SavedAnswersOnly, within_time_limit
from pipeline_studio.store import answers, catalog, sampling, spending
from pipeline_studio.store.database import reading
from pipeline_studio.store.ledger import job, row
from pipeline_studio.store.overlay.reading import View
from pipeline_studio.store.tables import Feed, SourceRow, now
from pipeline_studio.sync.ai.session import current_endpoint
from pipeline_studio.sync.overlay.refresh import refresh_if_quick
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.transform import Recipe, Transformer

SAMPLE = 1_000
_BYTES_PER_TOKEN = 4
_ASSUMED_USAGE = Usage(completion_tokens=300, seconds=3.0)  # assumed of a node that has no saved answer yet


@dataclass(frozen=True)
class Estimate:
    jobs: int
    sampled: int
    calls: int
    reused: int
    dollars: float | None  # the likely cost; None if a model's price is unknown
    worst_case: float | None  # if every prompt and answer took all the tokens that it could
    seconds: float
    budget_left: float
    is_upper_bound: bool  # a later node's calls depend on answers not yet given
    is_from_answers: bool  # lengths and times come from earlier answers, not from assumptions
    has_unread_source: bool = False

    @property
    def is_exact(self) -> bool:
        return self.sampled == self.jobs and not self.is_upper_bound

    @property
    def is_free(self) -> bool:
        return self.is_exact and not self.calls

    @property
    def ceiling(self) -> float:
        """Never passed, even if every call is repeated. Where the calls are not all known, that is the budget."""
        if self.worst_case is None or not self.is_exact:
            return self.budget_left
        return min(self.worst_case * ATTEMPTS, self.budget_left)


def ai_nodes(graph: Graph) -> dict[str, Ai]:
    return {node.id: Ai.model_validate(node.config) for node in graph.nodes if NODE_TYPES[node.type].calls_model}


def estimate_feed(feed_id: int, draft: Graph | None = None, fresh: bool = False) -> Estimate | None:
    """For a Full resync of the feed, with its published pipeline or a draft. None if no model would be asked."""
    plan, left = _plan_and_budget(feed_id)
    graph = draft or (Graph.model_validate(plan.version.graph) if plan.version else None)
    if graph and any(NODE_TYPES[node.type].calls_model for node in graph.nodes):
        refresh_if_quick(plan)
    return estimate(graph, plan.feed, plan.sources, left, now() if fresh else plan.feed.fresh_after) if graph else None


def estimate(
    graph: Graph, feed: Feed, sources: list[SourceRow], budget_left: float, fresh_after: datetime | None
) -> Estimate | None:
    require_valid(graph)
    if not ai_nodes(graph):
        return None
    source_ids, view = [source.id for source in sources], View(feed.id, graph.as_data())
    sample = (decode(body) for _, body in sampling.spread(source_ids, SAMPLE, view))
    tally = _Tally(graph, Recipe.of_feed(graph.as_data(), feed.filters, feed.max_age_days), sample, fresh_after)
    is_unread = any(not source.fetched_at for source in sources)
    return tally.estimate(sampling.population(source_ids, view), budget_left, is_unread)


def estimate_waiting(feed_id: int, with_failed: bool = False) -> Estimate | None:
    """For the jobs that the next sync runs, as far as they are stored. None if the pipeline asks no model."""
    plan, left = _plan_and_budget(feed_id)
    if not plan.version or not ai_nodes(graph := Graph.model_validate(plan.version.graph)):
        return None
    ledger = plan.ledger
    which = or_(ledger.differs, row.state == "failed") if with_failed else ledger.differs
    queries = [ledger.jobs_with_rows(each, job.raw_hash, job.id).where(which) for each in ledger.source_ids]
    queries = [query.where(~ledger.is_hidden(job.key)) for query in queries]
    sample = (decode(body) for _, body in sampling.bodies(sampling.draw(queries, SAMPLE), plan.view))
    return _Tally(graph, plan.recipe, sample, plan.feed.fresh_after).estimate(sampling.count(queries), left)


def estimate_test(draft: Graph, jobs: list[Document]) -> Estimate:
    """The test is then given the ceiling as its budget."""
    graph = runnable_part(draft)
    recipe = Recipe(encode(graph.as_data()) if graph.nodes else None)
    found = _Tally(graph, recipe, jobs, None).estimate(len(jobs), DEFAULT_AI_BUDGET)
    return found if found.worst_case is None else replace(found, budget_left=found.worst_case * ATTEMPTS)


def _plan_and_budget(feed_id: int) -> tuple[Plan, float]:
    with reading() as session:
        plan = Plan.of(session, catalog.by_id(session, Feed, feed_id))
        return plan, spending.budget_left(session.connection(), feed_id)


class _Prompt(NamedTuple):
    size: int  # in bytes
    most_tokens: int


class _Tally:
    """The calls that some jobs need."""

    def __init__(self, graph: Graph, recipe: Recipe, jobs: Iterable[Document], fresh_after: datetime | None) -> None:
        self._nodes, self._endpoint = ai_nodes(graph), current_endpoint()
        self._prompts: dict[str, list[_Prompt]] = {}  # by node, one for each call needed
        self._sampled = self._reused = 0
        self._has_guesses = False
        self._later = {node: graph.descendants(node) & self._nodes.keys() for node in self._nodes}
        self._asked: set[bytes] = set()
        asyncio.run(self._run(Transformer(recipe), SavedAnswersOnly(fresh_after), jobs))

    def estimate(self, jobs: int, budget_left: float, has_unread_source: bool = False) -> Estimate:
        jobs, listed = max(jobs, self._sampled), catalogue(self._endpoint) if self._prompts else None
        scale = jobs / max(self._sampled, 1)
        nodes = {name: self._nodes[name] for name in self._prompts}
        typical = {name: answers.typical_usage(node.task(node.max_tokens)) for name, node in nodes.items()}
        prices = [
            _prices(node, find_model(self._endpoint, listed, node.model), self._prompts[name], typical[name])
            for name, node in nodes.items()
        ]
        seconds = {name: (usage or _ASSUMED_USAGE).seconds for name, usage in typical.items()}
        busy_seconds = sum(len(self._prompts[name]) * scale * seconds[name] for name in nodes)
        return Estimate(
            jobs=jobs,
            sampled=self._sampled,
            calls=math.ceil(round(sum(map(len, self._prompts.values())) * scale, 6)),
            reused=round(self._reused * scale),
            dollars=_total([likely for likely, _ in prices], scale),
            worst_case=_total([worst for _, worst in prices], scale),
            seconds=max([busy_seconds / self._endpoint.concurrency, *seconds.values()]),
            budget_left=max(budget_left, 0),
            is_upper_bound=self._has_guesses,
            is_from_answers=all(typical.values()),
            has_unread_source=has_unread_source,
        )

    async def _run(self, transformer: Transformer, provider: SavedAnswersOnly, jobs: Iterable[Document]) -> None:
        for each in within_time_limit(jobs):
            ai_context = JobAiContext(provider)
            with suppress(JobWaits):
                await transformer.run_async(each, ai_context)
            self._count(each, ai_context)

    def _count(self, job: Document, ai_context: JobAiContext) -> None:
        self._sampled += 1
        guessed: dict[str, _Prompt] = {}
        for node, exchange in ai_context.exchanges.items():
            question, key = exchange.question, exchange.question.key(self._endpoint.url)
            size = len(question.system.encode()) + len(question.user.encode())
            if exchange.was_reused or key in self._asked:
                self._reused += 1
            else:
                self._asked.add(key)
                self._prompts.setdefault(node, []).append(_Prompt(size, most_prompt_tokens(question)))
            for later in () if exchange.was_reused else self._later[node]:  # it may get the job and this answer
                most = len(encode([self._nodes[later].model_dump(), job])) + question.max_tokens * _BYTES_PER_TOKEN
                guessed[later] = _Prompt(size, most)
        for node, prompt in guessed.items():
            self._prompts.setdefault(node, []).append(prompt)
            self._has_guesses = True


def _prices(node: Ai, model: Model, prompts: list[_Prompt], typical: Usage | None) -> tuple[float | None, float | None]:
    """The likely cost, and the worst case."""
    if not model.price:
        return typical.cost * len(prompts) if typical and typical.cost else None, None
    completion = min((typical or _ASSUMED_USAGE).completion_tokens, node.max_tokens)
    schema_bytes = len(encode(node.output_schema))
    likely = sum(model.price.of((each.size + schema_bytes) / _BYTES_PER_TOKEN, completion) for each in prompts)
    return likely, sum(model.price.of(each.most_tokens, node.max_tokens) for each in prompts)


def _total(amounts: list[float | None], scale: float) -> float | None:
    return None if None in amounts else sum(filter(None, amounts)) * scale
