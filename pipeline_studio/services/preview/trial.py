"""Running a draft on a few jobs, to see what each node makes of them. It calls a model only when told to."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError, UserError
from pipeline_studio.engine.ai.questions import AnswerProvider, Exchange, JobAiContext, JobWaits
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import NodeReport, Outcome, Runner, Status, Trace
from pipeline_studio.engine.validation import runnable_part
from pipeline_studio.store import answers
from pipeline_studio.sync.ai.accounts import Payer
from pipeline_studio.sync.ai.session import ai_session, current_endpoint

NOT_ASKED = "the model has not been asked this yet"
_MAX_SECONDS = 10  # of processor time, for all the jobs of one test
_FAILED_CALLS_KEPT = 500

_failed_calls: dict[bytes, tuple[Exchange, str]] = {}  # by question, with the error


def within_time_limit[T](jobs: Iterable[T]) -> Iterator[T]:
    """A slow pipeline must not keep the server busy for minutes."""
    deadline = time.thread_time() + _MAX_SECONDS
    for done, job in enumerate(jobs):
        if time.thread_time() > deadline:
            raise UserError(f"The pipeline is too slow to try: {done:,} jobs took {_MAX_SECONDS} s. Simplify it")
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


class _SavedAnswersAndFailures(SavedAnswersOnly):
    """A paid test whose answer was unusable keeps showing that answer and its error."""

    def __init__(self) -> None:
        super().__init__()
        self._url = current_endpoint().url

    async def answer(self, exchange: Exchange) -> Any:
        try:
            return await super().answer(exchange)
        except JobWaits:
            if not (failed := _failed_calls.get(exchange.question.key(self._url))):
                raise
        exchange.raw, exchange.usage = failed[0].raw, failed[0].usage
        raise JobError(failed[1])


@dataclass
class Trial:
    job: Document
    trace: Trace = field(default_factory=dict)
    exchanges: dict[str, Exchange] = field(default_factory=dict)
    outcome: Outcome | None = None  # None while it depends on an answer that has not been given
    waits_for: str = ""  # why it was not given

    @property
    def needs_call(self) -> bool:
        return any(not each.answer_id for each in self.exchanges.values())

    @property
    def status(self) -> Status:
        """Of the whole job, so that each is counted once."""
        if self.outcome:
            return self.outcome.status
        statuses = [report.status for report in self.trace.values()]
        return "failed" if "failed" in statuses else "unasked" if "unasked" in statuses else "skipped"


def run_draft(graph: Graph, jobs: list[Document], budget: float | None = None) -> list[Trial]:
    """Runs as much of the draft as is valid. Only with a budget, in US dollars, does it call a model."""
    trials, runnable = [Trial(job) for job in jobs], runnable_part(graph)
    if not runnable.nodes:
        return trials
    runner = Runner(runnable)
    if not runner.waits:
        for trial in within_time_limit(trials):
            trial.outcome = runner.run(trial.job, trial.trace)
    elif budget is None:
        asyncio.run(_run_all(runner, _SavedAnswersAndFailures(), trials))
    else:
        with ai_session(Payer(budget=budget, budget_advice="Run the test again to go on")) as session:
            session.call(_run_all, runner, session.service, trials)
    for trial in trials:
        unanswered = NodeReport("unasked" if budget is None else "failed", reason=trial.waits_for)
        trial.trace |= dict.fromkeys(trial.exchanges.keys() - trial.trace.keys(), unanswered)
        if budget is not None:
            _remember_failures(trial)
    return trials


def _remember_failures(trial: Trial) -> None:
    for node, exchange in trial.exchanges.items():
        if not exchange.answer_id and exchange.raw:
            _failed_calls[exchange.question.key(current_endpoint().url)] = exchange, trial.trace[node].reason
    for oldest in list(_failed_calls)[:-_FAILED_CALLS_KEPT]:
        _failed_calls.pop(oldest, None)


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
