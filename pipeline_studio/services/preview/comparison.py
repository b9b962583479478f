"""An AI node beside a second set of settings, on the same sample of jobs."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pydantic import JsonValue

from pipeline_studio.common.documents import title_of
from pipeline_studio.common.errors import UserError
from pipeline_studio.engine.ai.questions import Exchange
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.engine.validation import find_problems, runnable_part
from pipeline_studio.services.preview import samples
from pipeline_studio.services.preview.estimates import estimate_test
from pipeline_studio.services.preview.one_job import DraftTest
from pipeline_studio.services.preview.prices import price_text
from pipeline_studio.services.preview.results import fields_in, items_of, shortened
from pipeline_studio.services.preview.survey import SURVEY_JOBS, Quote
from pipeline_studio.services.preview.trial import Trial, run_draft
from pipeline_studio.services.views import View
from pipeline_studio.services.wording import dollars, duration_text
from pipeline_studio.sync.ai.session import current_endpoint


class ComparisonRequest(DraftTest):
    other: dict[str, JsonValue]  # the node's whole config, as it is to be tried


class Side(View):
    model: str
    answered: int
    failed: int
    reason: str  # of the first failure
    cost: str  # for the whole feed; empty with no answer to go by
    time: str


class Agreement(View):
    path: str
    percent: int  # of the compared jobs, how many have the same value
    overlap: int | None  # for lists: the mean percentage of their items that both have


class Disagreement(View):
    job: int
    title: str
    path: str
    current: str
    other: str


class Comparison(View):
    jobs: int
    compared: int  # jobs that both sides have a result for
    feed_jobs: int
    calls_needed: int
    quote: Quote | None  # for those calls
    current: Side
    other: Side
    agreement: list[Agreement]
    disagreements: list[Disagreement]


def compare(request: ComparisonRequest) -> Comparison:
    """With no budget it uses only saved answers. Nodes after this one are not run, so they cost nothing."""
    graph, node, twin = _with_twin(request)
    jobs = samples.sample(request.scope, SURVEY_JOBS, request.graph)
    if not jobs:
        raise UserError("Choose a feed or a source that has jobs in the test panel")
    trials = dict(zip(jobs, run_draft(graph, list(jobs.values()), request.budget), strict=True))
    estimate, feed_jobs = estimate_test(graph, list(jobs.values())), samples.count_reaching(request.scope)
    pairs = [pair for job, trial in trials.items() if (pair := _pair(job, trial, node, twin))]
    paths = list(dict.fromkeys(path for pair in pairs for path in (*pair.current, *pair.other)))
    models = {each.id: str(each.config.get("model")) for each in graph.nodes}
    current, other = (_side(each, models[each], list(trials.values()), feed_jobs) for each in (node, twin))
    return Comparison(
        jobs=len(jobs),
        compared=len(pairs),
        feed_jobs=feed_jobs,
        calls_needed=estimate.calls,
        quote=Quote(price=price_text(estimate), ceiling=estimate.ceiling) if estimate.calls else None,
        current=current,
        other=other,
        agreement=[_agreement(path, pairs) for path in paths],
        disagreements=[pair.disagreement(path) for pair in pairs for path in paths if pair.overlap(path) < 1],
    )


def _with_twin(request: ComparisonRequest) -> tuple[Graph, str, str]:
    """The draft up to the node, and beside the node a copy with the other settings."""
    draft = runnable_part(request.graph)
    node = next((each for each in draft.nodes if each.id == request.node), None)
    if not node or not NODE_TYPES[node.type].calls_model:
        raise UserError("Select an AI node, and first fix the errors in it and in the nodes before it")
    twin = node.model_copy(update={"id": f"{node.id[:80]} (compared)", "config": request.other})
    graph = draft.up_to(node.id)
    edges = [edge.model_copy(update={"target": twin.id}) for edge in graph.edges if edge.target == node.id]
    graph = graph.model_copy(update={"nodes": [*graph.nodes, twin], "edges": [*graph.edges, *edges]})
    # In the node's own place, the twin has only the problems of its settings.
    swapped = [twin.model_copy(update={"id": node.id}) if each.id == node.id else each for each in request.graph.nodes]
    if len(runnable_part(graph).nodes) < len(graph.nodes):
        problems = find_problems(request.graph.model_copy(update={"nodes": swapped}))
        raise UserError(
            next((each.message for each in problems if each.node == node.id and each.blocks), "Rename the node")
        )
    return graph, node.id, twin.id


@dataclass(frozen=True)
class _Pair:
    job: int
    title: str
    current: dict[str, Any]
    other: dict[str, Any]

    def overlap(self, path: str) -> float:
        """Case, and the order of a list, do not count."""
        ones, others = (
            {each.strip().casefold() for each in items_of(side.get(path))} for side in (self.current, self.other)
        )
        return len(ones & others) / len(ones | others) if ones or others else 1

    def disagreement(self, path: str) -> Disagreement:
        current, other = (shortened(", ".join(items_of(side.get(path)))) for side in (self.current, self.other))
        return Disagreement(job=self.job, title=self.title, path=path, current=current, other=other)


def _pair(job: int, trial: Trial, *nodes: str) -> _Pair | None:
    reports = [report for node in nodes if (report := trial.trace.get(node)) and report.status == "success"]
    if len(reports) < 2 or trial.exchanges.keys().isdisjoint(nodes):
        return None
    return _Pair(job, title_of(trial.job) or "Job with no title", *(dict(fields_in(each.output)) for each in reports))


def _agreement(path: str, pairs: list[_Pair]) -> Agreement:
    overlaps = [pair.overlap(path) for pair in pairs]
    is_list = any(isinstance(side.get(path), list) for pair in pairs for side in (pair.current, pair.other))
    return Agreement(
        path=path,
        percent=round(100 * overlaps.count(1) / len(overlaps)),
        overlap=round(100 * fmean(overlaps)) if is_list else None,
    )


def _side(node: str, model: str, trials: list[Trial], feed_jobs: int) -> Side:
    exchanges: list[Exchange] = [trial.exchanges[node] for trial in trials if node in trial.exchanges]
    failures = [report.reason for trial in trials if (report := trial.trace.get(node)) and report.status == "failed"]
    usages = [each.usage for each in exchanges if each.usage and each.raw]
    cost = time = ""
    if usages:
        calls = feed_jobs * len({each.question.subject for each in exchanges}) / len(trials)
        price, seconds = fmean(each.cost for each in usages), fmean(each.seconds for each in usages)
        cost = dollars(price * calls) if price else "none reported"
        time = duration_text(max(seconds, seconds * calls / current_endpoint().concurrency))
    answered = sum(bool(each.answer_id) for each in exchanges)
    return Side(
        model=model, answered=answered, failed=len(failures), reason=next(iter(failures), ""), cost=cost, time=time
    )
