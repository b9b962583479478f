"""What running a feed's jobs through a pipeline would cost, worked out on a sample and without a call."""

import asyncio
import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from pipeline_studio.engine.ai.endpoint import Endpoint, catalogue, find_model
from pipeline_studio.engine.ai.questions import Consultation, JobWaits, Usage
from pipeline_studio.engine.documents import decode, encode
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes.ai import Ai
from pipeline_studio.engine.validation import require_valid
from pipeline_studio.operations.trial import SavedAnswersOnly
from pipeline_studio.store import answers, catalog, sampling, spending
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed, SourceRow, now
from pipeline_studio.sync.ai_session import current_endpoint
from pipeline_studio.sync.transform import Recipe, Transformer

SAMPLE = 1_000
_BYTES_PER_TOKEN = 4
_UNTRIED = Usage(completion_tokens=300, seconds=3.0)  # assumed of a node that has no saved answer yet


@dataclass(frozen=True)
class Estimate:
    jobs: int
    sampled: int
    calls: int
    reused: int
    dollars: float | None  # None if a model's price is unknown
    seconds: float
    budget_left: float
    is_upper_bound: bool  # a later node's calls depend on answers not yet given
    is_from_answers: bool  # lengths and times come from earlier answers, not from assumptions
    has_unread_source: bool


def ai_nodes(graph: Graph) -> dict[str, Ai]:
    return {node.id: Ai.model_validate(node.config) for node in graph.nodes if node.type == "ai"}


def estimate_feed(feed_id: int, draft: Graph | None = None, fresh: bool = False) -> Estimate | None:
    """For a Full resync of the feed, with its published pipeline or a draft. None if no model would be asked."""
    with reading() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        version = catalog.latest_version(session, feed.pipeline_id)
        sources, left = catalog.sources_of(session, feed_id), spending.budget_left(session.connection(), feed_id)
    graph = draft or (Graph.model_validate(version.graph) if version else None)
    return estimate(graph, feed, sources, left, now() if fresh else feed.fresh_after) if graph else None


def estimate(
    graph: Graph, feed: Feed, sources: list[SourceRow], budget_left: float, fresh_after: datetime | None
) -> Estimate | None:
    require_valid(graph)
    nodes = ai_nodes(graph)
    if not nodes:
        return None
    endpoint = current_endpoint()
    sample = [body for _, body in sampling.spread([source.id for source in sources], SAMPLE)]
    jobs = max(sum(source.job_count for source in sources), len(sample))
    tally = _Tally(graph, nodes, endpoint)
    asyncio.run(
        tally.run(
            Recipe.of_feed(graph.as_data(), feed.filters, feed.max_age_days), SavedAnswersOnly(fresh_after), sample
        )
    )
    scale = jobs / max(len(sample), 1)
    typical = {node: answers.typical_usage(kind.task()) for node, kind in nodes.items() if tally.prompt_bytes[node]}
    calls = {node: len(tally.prompt_bytes[node]) * scale for node in typical}
    prices = [_price(nodes[node], tally.prompt_bytes[node], usage, endpoint) for node, usage in typical.items()]
    call_seconds = [(usage or _UNTRIED).seconds for usage in typical.values()]
    busy_seconds = sum(count * seconds for count, seconds in zip(calls.values(), call_seconds, strict=True))
    return Estimate(
        jobs=jobs,
        sampled=len(sample),
        calls=math.ceil(round(sum(calls.values()), 6)),
        reused=round(tally.reused * scale),
        dollars=None if None in prices else sum(filter(None, prices)) * scale,
        seconds=max([busy_seconds / endpoint.concurrency, *call_seconds]),
        budget_left=max(budget_left, 0),
        is_upper_bound=tally.has_guesses,
        is_from_answers=all(typical.values()),
        has_unread_source=any(not source.fetched_at for source in sources),
    )


class _Tally:
    def __init__(self, graph: Graph, nodes: dict[str, Ai], endpoint: Endpoint) -> None:
        self.prompt_bytes: dict[str, list[int]] = {node: [] for node in nodes}  # one for each call needed
        self.reused = 0
        self.has_guesses = False
        self._url = endpoint.url
        self._later = {node: graph.descendants(node) & nodes.keys() for node in nodes}
        self._asked: set[bytes] = set()

    async def run(self, recipe: Recipe, oracle: SavedAnswersOnly, bodies: list[bytes]) -> None:
        transformer = Transformer(recipe)
        for body in bodies:
            consultation = Consultation(oracle)
            with suppress(JobWaits):
                await transformer.run_async(decode(body), consultation)
            self._count(consultation)

    def _count(self, consultation: Consultation) -> None:
        guessed: dict[str, int] = {}
        for node, exchange in consultation.exchanges.items():
            question, key = exchange.question, exchange.question.key(self._url)
            size = len(question.system.encode()) + len(question.user.encode())
            if exchange.was_reused or key in self._asked:
                self.reused += 1
            else:
                self._asked.add(key)
                self.prompt_bytes[node].append(size)
            if not exchange.was_reused:
                guessed |= dict.fromkeys(self._later[node], size)
        for node, size in guessed.items():
            self.prompt_bytes[node].append(size)
            self.has_guesses = True


def _price(node: Ai, prompt_bytes: list[int], typical: Usage | None, endpoint: Endpoint) -> float | None:
    model = find_model(catalogue(endpoint), node.model)
    if not model or not model.price:
        return typical.cost * len(prompt_bytes) if typical else None
    completion = min((typical or _UNTRIED).completion_tokens, node.max_tokens)
    schema_bytes = len(encode(node.output_schema))
    return sum(model.price.of((size + schema_bytes) / _BYTES_PER_TOKEN, completion) for size in prompt_bytes)
