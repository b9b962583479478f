"""Running a draft on a few jobs, to see what each node makes of them. It calls a model only when told to."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeVar

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import UserError
from pipeline_studio.engine.ai.questions import AnswerProvider, Exchange, JobAiContext, JobWaits
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import NodeReport, Outcome, Runner, Trace
from pipeline_studio.engine.validation import runnable_part
from pipeline_studio.store import answers
from pipeline_studio.sync.ai.accounts import Payer
from pipeline_studio.sync.ai.session import ai_session, current_endpoint

NOT_ASKED = "the model has not been asked this yet"
_MOST_SECONDS = 10  # of processor time, for all the jobs of one test

T = TypeVar("T")


def within_time_limit(jobs: Iterable[T]) -> Iterator[T]:
    """A slow pipeline must not keep the server busy for minutes."""
    deadline = time.thread_time() + _MOST_SECONDS
    for done, job in enumerate(jobs):
        if time.thread_time() > deadline:
            raise UserError(f"The pipeline is too slow to try: {done:,} jobs took {_MOST_SECONDS} s. Simplify it")
        yield job


class SavedAnswersOnly:
    """Gives saved answers, and never calls a model."""

    def __init__(self, saved_after: datetime | None = None) -> None:
        self._answers = answers.Finder(current_endpoint().url, saved_after)

    async def answer(self, exchange: Exchange) -> Any:
        saved = self._answers.find(exchange.question)
        if saved is None:
            raise JobWaits(NOT_ASKED)
        return exchange.reuse(saved)


@dataclass
class Trial:
    job: Document
    trace: Trace = field(default_factory=dict)
    exchanges: dict[str, Exchange] = field(default_factory=dict)
    outcome: Outcome | None = None  # None while it depends on an answer that has not been given
    waits_for: str = ""  # why it was not given


def run_draft(graph: Graph, jobs: list[Document], budget: float | None = None) -> list[Trial]:
    """Runs as much of the draft as is sound. Only with a budget, in US dollars, does it call a model."""
    trials, runnable = [Trial(job) for job in jobs], runnable_part(graph)
    if not runnable.nodes:
        return trials
    runner = Runner(runnable)
    if not runner.waits:
        for trial in within_time_limit(trials):
            trial.outcome = runner.run(trial.job, trial.trace)
    elif budget is None:
        asyncio.run(_run_all(runner, SavedAnswersOnly(), trials))
    else:
        with ai_session(Payer(budget=budget, budget_advice="Run the test again to go on")) as session:
            session.call(_run_all, runner, session.service, trials)
    for trial in trials:
        unanswered = NodeReport("skipped" if budget is None else "failed", reason=trial.waits_for)
        trial.trace |= dict.fromkeys(trial.exchanges.keys() - trial.trace.keys(), unanswered)
    return trials


async def _run_all(runner: Runner, provider: AnswerProvider, trials: list[Trial]) -> None:
    async def run(trial: Trial) -> None:
        try:
            trial.outcome = await runner.run_async(trial.job, JobAiContext(provider, trial.exchanges), trial.trace)
        except JobWaits as reason:
            trial.waits_for = str(reason)

    tasks = []
    for trial in within_time_limit(trials):
        tasks.append(asyncio.create_task(run(trial)))
        await asyncio.sleep(0)  # it runs up to its first call, so that its time counts
    await asyncio.gather(*tasks)


def input_of(graph: Graph, node_id: str, trial: Trial) -> list[Any]:
    """What arrived at the node (at its base, for a merge), in a list that is empty if nothing did."""
    edges = sorted((edge for edge in graph.edges if edge.target == node_id), key=lambda edge: edge.target_handle or "")
    if not edges:
        return [trial.job] if node_id in trial.trace else []
    report = trial.trace.get(edges[0].source)
    return [report.output] if report and report.status == "success" else []
