"""The test panel: a draft's problems, and what each of its nodes makes of one job."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from pydantic import ValidationError

from pipeline_studio.engine.ai.questions import Consultation, Exchange, JobWaits, Oracle
from pipeline_studio.engine.documents import Document
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import NodeReport, Runner, Trace
from pipeline_studio.engine.validation import Problem, configured, find_problems, runnable_part
from pipeline_studio.errors import JobError, UserError
from pipeline_studio.operations.estimates import SavedAnswersOnly
from pipeline_studio.sources.formats.records import parse_job
from pipeline_studio.store import catalog, jobs
from pipeline_studio.store.database import reading
from pipeline_studio.store.jobs import StoredJob
from pipeline_studio.store.tables import Feed, SourceRow
from pipeline_studio.sync.ai_accounts import Payer, StoredAccounts
from pipeline_studio.sync.ai_session import ai_session, current_endpoint

_JOBS_OFFERED = 100
NOT_ASKED = "the model has not been asked this yet. Press Run test to make the paid call"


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
    exchanges: dict[str, Exchange]
    lacks_key: bool


def try_draft(graph: Graph, job: Document | None, may_pay: bool = False) -> Trial:
    """Unless it may pay, an AI node gives only saved answers."""
    summaries = {}
    for node in graph.nodes:
        with suppress(ValidationError, KeyError):  # these are among the problems
            summaries[node.id] = configured(node).summary()
    trace: Trace = {}
    exchanges: dict[str, Exchange] = {}
    runnable, endpoint = runnable_part(graph), current_endpoint()
    if job is not None and runnable.nodes:
        runner = Runner(runnable)
        if may_pay and runner.waits:
            with ai_session(StoredAccounts(Payer())) as session:
                exchanges = session.call(_run, runner, job, session.service, trace)
            why_not = str(session.service.fault)
        else:
            exchanges = asyncio.run(_run(runner, job, SavedAnswersOnly(endpoint), trace))
            why_not = NOT_ASKED
        for node_id in exchanges.keys() - trace.keys():
            trace[node_id] = NodeReport("failed" if may_pay else "skipped", reason=why_not)
    return Trial(find_problems(graph), summaries, trace, exchanges, endpoint.lacks_key)


async def _run(runner: Runner, job: Document, oracle: Oracle, trace: Trace) -> dict[str, Exchange]:
    consultation = Consultation(oracle)
    with suppress(JobWaits):
        await runner.run_async(job, consultation, trace)
    return consultation.exchanges
