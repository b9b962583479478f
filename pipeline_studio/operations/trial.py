"""Running a draft on a few jobs, to see what each node makes of them. It calls a model only when told to."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pipeline_studio.engine.ai.questions import Consultation, Exchange, JobWaits, Oracle
from pipeline_studio.engine.documents import Document
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import NodeReport, Outcome, Runner, Trace
from pipeline_studio.engine.validation import runnable_part
from pipeline_studio.store import answers
from pipeline_studio.sync.ai_accounts import Payer, StoredAccounts
from pipeline_studio.sync.ai_session import ai_session, current_endpoint

NOT_ASKED = "the model has not been asked this yet"


class SavedAnswersOnly:
    """An oracle that never calls."""

    def __init__(self, saved_after: datetime | None = None) -> None:
        self._url, self._saved_after = current_endpoint().url, saved_after

    async def answer(self, exchange: Exchange) -> Any:
        saved = answers.find(exchange.question.key(self._url), self._saved_after)
        if saved is None:
            raise JobWaits(NOT_ASKED)
        return exchange.reuse(saved)


@dataclass
class Trial:
    job: Document
    trace: Trace = field(default_factory=dict)
    exchanges: dict[str, Exchange] = field(default_factory=dict)
    outcome: Outcome | None = None  # None while it depends on an answer that has not been given


def try_draft(graph: Graph, jobs: list[Document], may_pay: bool = False) -> list[Trial]:
    """Runs as much of the draft as is sound."""
    trials, runnable = [Trial(job) for job in jobs], runnable_part(graph)
    if not runnable.nodes:
        return trials
    runner = Runner(runnable)
    unanswered = NodeReport("skipped", reason=NOT_ASKED)
    if not runner.waits:
        for trial in trials:
            trial.outcome = runner.run(trial.job, trial.trace)
    elif may_pay:
        with ai_session(StoredAccounts(Payer())) as session:
            session.call(_run_all, runner, session.service, trials)
        unanswered = NodeReport("failed", reason=str(session.service.fault))
    else:
        asyncio.run(_run_all(runner, SavedAnswersOnly(), trials))
    for trial in trials:
        trial.trace |= dict.fromkeys(trial.exchanges.keys() - trial.trace.keys(), unanswered)
    return trials


async def _run_all(runner: Runner, oracle: Oracle, trials: list[Trial]) -> None:
    async def run(trial: Trial) -> None:
        with suppress(JobWaits):
            trial.outcome = await runner.run_async(trial.job, Consultation(oracle, trial.exchanges), trial.trace)

    await asyncio.gather(*map(run, trials))


def input_of(graph: Graph, node_id: str, trial: Trial) -> list[Any]:
    """What arrived at the node (at its base, for a merge), in a list that is empty if nothing did."""
    edges = sorted((edge for edge in graph.edges if edge.target == node_id), key=lambda edge: edge.target_handle or "")
    if not edges:
        return [trial.job] if node_id in trial.trace else []
    report = trial.trace.get(edges[0].source)
    return [report.output] if report and report.status == "success" else []
