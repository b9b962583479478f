"""A draft on single jobs: the one in the editor, as it is typed, and those sent to the API."""

from contextlib import suppress
from itertools import islice

from pydantic import BaseModel, Field, JsonValue, ValidationError

from pipeline_studio.common.differences import Difference, differences
from pipeline_studio.common.documents import Document, encode, title_of
from pipeline_studio.common.errors import UserError
from pipeline_studio.engine.ai.questions import Exchange
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.engine.runner import Outcome, Status
from pipeline_studio.engine.validation import Problem, configured, find_problems, require_valid
from pipeline_studio.services.preview import samples
from pipeline_studio.services.preview.trial import Trial, input_of, run_draft
from pipeline_studio.services.views import View
from pipeline_studio.services.wording import dollars
from pipeline_studio.sync.ai.session import current_endpoint

_DIFFERENCES_SHOWN = 200


class DraftTest(BaseModel):
    graph: Graph
    scope: str = ""
    choice: samples.JobChoice = samples.JobChoice()
    node: str | None = None  # the one on screen
    budget: float | None = Field(None, ge=0)  # the ceiling that the user was shown. With none, no call is made


class NodeStatus(View):
    status: Status
    reason: str
    seconds: float
    line: int | None


class AiCall(View):
    prompt: str
    raw: str | None
    facts: str


class NodeDetail(View):
    """Values are JSON text, in which the browser keeps every digit."""

    node: str
    input: str | None
    output: str | None = None
    size: int | None = None  # of the output, in bytes
    differences: list[Difference] = []
    call: AiCall | None = None
    note: str = ""  # why the node gave this output


class JobTest(View):
    problems: list[Problem]
    summaries: dict[str, str] = {}
    reports: dict[str, NodeStatus] = {}  # in the order in which the nodes ran
    lacks_key: bool = False
    needs_call: bool = False
    job_error: str = ""
    title: str | None = None  # None if there is no job
    kept_out: str | None = None
    detail: NodeDetail | None = None


def run_one_job(test: DraftTest) -> JobTest:
    graph, result = test.graph, JobTest(problems=find_problems(test.graph))
    for node in graph.nodes:
        with suppress(ValidationError, KeyError):  # these are among the problems
            result.lacks_key |= NODE_TYPES[node.type].calls_model and current_endpoint().lacks_key
            result.summaries[node.id] = configured(node).summary()
    try:
        job = test.choice.document(test.scope, test.graph)
    except UserError as error:
        job, result.job_error = None, str(error)
    if job is None:
        return result
    (trial,) = run_draft(graph, [job], test.budget)
    result.reports = {node: NodeStatus.model_validate(report) for node, report in trial.trace.items()}
    result.title, result.needs_call, result.kept_out = (
        title_of(job),
        trial.needs_call,
        samples.kept_out(test.scope, job),
    )
    stopped_at = (node for node, report in trial.trace.items() if report.status != "success")
    if shown := test.node or next(stopped_at, None) or next(reversed(trial.trace), None):
        result.detail = _detail(graph, shown, trial)
    return result


def _detail(graph: Graph, node: str, trial: Trial) -> NodeDetail:
    arrived, report = input_of(graph, node, trial), trial.trace.get(node)
    detail = NodeDetail(node=node, input=encode(arrived[0]).decode() if arrived else None)
    if arrived and report and report.status == "success":
        output = encode(report.output)
        detail.output, detail.size = output.decode(), len(output)
        detail.differences = list(islice(differences(arrived[0], report.output), _DIFFERENCES_SHOWN))
        detail.note = next(configured(each) for each in graph.nodes if each.id == node).explain(arrived[0])
    if exchange := trial.exchanges.get(node):
        detail.call = _call(exchange)
    return detail


def _call(exchange: Exchange) -> AiCall:
    question, facts = exchange.question, []
    if (usage := exchange.usage) and exchange.raw:  # a refused call has no answer, and no cost to show
        saved = (
            "saved answer, not paid again" if exchange.was_reused else "saved" if exchange.answer_id else "not saved"
        )
        cost = [dollars(usage.cost)] if usage.cost else []  # 0 may mean that the service did not say
        facts = [f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out", *cost, saved]
    return AiCall(
        prompt=f"[system]\n{question.system}\n\n[user]\n{question.user}", raw=exchange.raw, facts=" · ".join(facts)
    )


class NodeResult(NodeStatus):
    output: JsonValue


class TestResult(View):
    status: Status = Field(description="`skipped` if it depends on an AI answer that was not given")
    document: dict[str, JsonValue] | None
    node: str = Field(description="Where it was filtered or failed")
    reason: str
    nodes: dict[str, NodeResult]


def run_records(graph: Graph, records: list[Document], budget: float | None) -> list[TestResult]:
    require_valid(graph)
    parsed = [samples.as_job(record) for record in records]
    trials = iter(run_draft(graph, [each for each in parsed if isinstance(each, dict)], budget))
    return [_result(next(trials) if isinstance(each, dict) else Trial({}, outcome=each)) for each in parsed]


def _result(trial: Trial) -> TestResult:
    unanswered = next((node for node, exchange in trial.exchanges.items() if not exchange.answer_id), "")
    outcome = trial.outcome or Outcome("skipped", None, unanswered, trial.waits_for)
    return TestResult.model_validate(outcome._asdict() | {"nodes": trial.trace})
