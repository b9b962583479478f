"""Running the editor's draft: on one job as it is typed, and on a sample after a pause."""

from contextlib import suppress
from dataclasses import asdict
from itertools import islice

from fastapi import APIRouter
from pydantic import BaseModel, Field, ValidationError

from pipeline_studio.common.differences import differences
from pipeline_studio.common.documents import Document, encode, excerpt, title_of
from pipeline_studio.common.errors import UserError
from pipeline_studio.engine.ai.questions import Exchange
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.validation import configured, find_problems
from pipeline_studio.services.preview import samples, survey
from pipeline_studio.services.preview.estimates import estimate_test
from pipeline_studio.services.preview.field_values import FieldValues, field_values
from pipeline_studio.services.preview.mapping_proposals import propose_mappings
from pipeline_studio.services.preview.samples import JobChoice
from pipeline_studio.services.preview.trial import Trial, input_of, run_draft
from pipeline_studio.sync.ai.session import current_endpoint
from pipeline_studio.web.api.queueing import few_at_once
from pipeline_studio.web.estimate_wording import price_text
from pipeline_studio.web.wording import dollars

_DIFFERENCES_SHOWN = 200

router = APIRouter()


class TrialRequest(BaseModel):
    graph: Graph
    scope: str = ""
    choice: JobChoice = JobChoice()
    node: str | None = None  # the one on screen
    budget: float | None = Field(None, ge=0)  # the ceiling that the user was shown. With none, no call is made


@router.get("/jobs")
def find_jobs(scope: str, text: str = "") -> list[Document]:
    return [job._asdict() for job in samples.find_jobs(scope, text)]


@router.post("/trial", dependencies=[few_at_once()])
def try_one_job(request: TrialRequest) -> Document:
    graph, summaries = request.graph, {}
    for node in graph.nodes:
        with suppress(ValidationError, KeyError):  # these are among the problems
            summaries[node.id] = configured(node).summary()
    reply: Document = {
        "problems": [asdict(each) for each in find_problems(graph)],
        "summaries": summaries,
        "reports": {},
    }
    reply["lacksKey"] = any(node.type == "ai" for node in graph.nodes) and current_endpoint().lacks_key
    try:
        job = request.choice.document()
    except UserError as error:
        return reply | {"jobError": str(error)}
    if job is None:
        return reply
    (trial,) = run_draft(graph, [job], request.budget)
    for node_id, (status, _, reason, seconds) in trial.trace.items():
        reply["reports"][node_id] = {"status": status, "reason": reason, "milliseconds": seconds * 1000}
    stopped_at = (node_id for node_id, report in trial.trace.items() if report.status != "success")
    shown = request.node or next(stopped_at, None) or next(reversed(trial.trace), None)
    return reply | {
        "title": title_of(job),
        "keptOut": samples.kept_out(request.scope, job),
        "needsCall": (trial.outcome is None and bool(trial.exchanges))
        or any(not each.answer_id for each in trial.exchanges.values()),
        "detail": shown and _detail(graph, shown, trial),
    }


def _detail(graph: Graph, node_id: str, trial: Trial) -> Document:
    """Values go as JSON text, in which the browser keeps every digit."""
    arrived, report = input_of(graph, node_id, trial), trial.trace.get(node_id)
    detail: Document = {"node": node_id, "input": encode(arrived[0]).decode() if arrived else None}
    if arrived and report and report.status == "success":
        output, changes = encode(report.output), islice(differences(arrived[0], report.output), _DIFFERENCES_SHOWN)
        detail |= {"output": output.decode(), "bytes": len(output), "differences": [each._asdict() for each in changes]}
    if exchange := trial.exchanges.get(node_id):
        detail["exchange"] = _exchange(exchange)
    return detail


def _exchange(exchange: Exchange) -> Document:
    question, facts = exchange.question, []
    if usage := exchange.usage:
        saved = (
            "saved answer, not paid again" if exchange.was_reused else "saved" if exchange.answer_id else "not saved"
        )
        cost = [dollars(usage.cost)] if usage.cost else []  # 0 may mean that nobody told it
        facts = [f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out", *cost, saved]
    return {
        "prompt": f"[system]\n{question.system}\n\n[user]\n{question.user}",
        "raw": exchange.raw,
        "facts": " · ".join(facts),
    }


def _sampled(request: TrialRequest) -> tuple[dict[int, Trial], list[Trial]]:
    """The trials of the sample by row id, and all of them with that of the job on screen first."""
    jobs = samples.sample(request.scope, survey.SURVEY_JOBS)
    by_id = dict(zip(jobs, run_draft(request.graph, list(jobs.values()), request.budget), strict=True))
    with suppress(UserError):
        if (job := request.choice.document()) is not None:
            others = (trial for job_id, trial in by_id.items() if job_id != request.choice.job)
            return by_id, [*run_draft(request.graph, [job]), *others]
    return by_id, list(by_id.values())


@router.post("/survey", dependencies=[few_at_once()])
def try_many_jobs(request: TrialRequest) -> Document:
    by_id, trials = _sampled(request)
    fields, hints = {}, []
    for node in request.graph.nodes:
        arrivals, problems = survey.inspect_node(request.graph, node, trials, with_fields=node.id == request.node)
        hints += [asdict(problem) for problem in problems]
        if node.id == request.node:
            fields[node.id] = [
                {"path": path, "sample": excerpt(use.sample), "percent": round(100 * use.filled / arrivals.jobs)}
                for path, use in arrivals.fields.items()
            ]
    return {
        "jobs": len(by_id),
        "fields": fields,
        "hints": hints,
        "statuses": survey.statuses(list(by_id.values())),
        "failures": [asdict(group) for group in survey.failure_groups(by_id)],
    }


class QuoteRequest(TrialRequest):
    of_sample: bool


@router.post("/quote", dependencies=[few_at_once()])
def quote(request: QuoteRequest) -> Document:
    if request.of_sample:
        jobs = list(samples.sample(request.scope, survey.SURVEY_JOBS).values())
    else:
        jobs = [] if (job := request.choice.document()) is None else [job]
    estimate = estimate_test(request.graph, jobs)
    return {"price": price_text(estimate), "ceiling": estimate.ceiling}


class ValuesRequest(TrialRequest):
    node: str
    field: str
    is_list: bool = False


@router.post("/field-values", dependencies=[few_at_once()])
def count_values(request: ValuesRequest) -> FieldValues:
    return field_values(request.graph, request.node, request.scope, request.field, request.is_list)


class ProposalRequest(TrialRequest):
    node: str
    example: str


@router.post("/mappings", dependencies=[few_at_once()])
def propose(request: ProposalRequest) -> Document:
    inputs = [value for trial in _sampled(request)[1] for value in input_of(request.graph, request.node, trial)]
    mappings, unmatched = propose_mappings(request.example, inputs)
    return {"mappings": mappings, "unmatched": unmatched}
