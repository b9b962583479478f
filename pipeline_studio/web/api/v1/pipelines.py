from datetime import datetime
from typing import Annotated, Any

from fastapi import Request, Response
from pydantic import Field, JsonValue

from pipeline_studio.common.documents import encode
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.limits import DEFAULT_AI_BUDGET
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import Outcome, Status
from pipeline_studio.engine.validation import find_problems, require_valid
from pipeline_studio.services.pipelines import drafts
from pipeline_studio.services.pipelines.drafts import PipelineView
from pipeline_studio.services.preview.trial import NOT_ASKED, Trial, run_draft
from pipeline_studio.services.project import exporting
from pipeline_studio.sources.formats.records import parse_job
from pipeline_studio.web.api.pipeline_routes import export, import_file
from pipeline_studio.web.api.queueing import few_at_once
from pipeline_studio.web.api.v1.common import Body, Id, NameFilter, Page, Paging, Reply, file_of, new_router

router = new_router("Pipelines")
_YAML = "application/yaml"


class PipelineSummary(Reply):
    id: int
    name: str
    version: int | None = Field(description="The live one; null if it was never published")
    has_unpublished_changes: bool
    revision: int = Field(description="Of the draft")
    edited_at: datetime


class Problem(Reply):
    node: str | None
    message: str
    blocks: bool = Field(description="False for a hint, which does not stop a test or a publish")


class Pipeline(PipelineSummary):
    draft: Graph
    problems: list[Problem]
    feed_ids: list[int]


def _described(view: PipelineView) -> Pipeline:
    more = {"problems": find_problems(view.draft), "feed_ids": [feed.id for feed in view.feeds]}
    return Pipeline.model_validate(vars(view) | more)


@router.get("/pipelines", response_model=Page[PipelineSummary])
def list_pipelines(paging: Paging, name: NameFilter = None) -> Any:
    return paging.cut([view for view in drafts.list_pipelines() if name in (None, view.name)])


@router.post("/pipeline-imports", status_code=201, openapi_extra={"requestBody": file_of(_YAML) | {"required": True}})
async def import_pipelines(request: Request) -> list[int]:
    """Adds the pipelines of a YAML or JSON file as new drafts, and returns their ids. Nothing is overwritten."""
    return await import_file("The file", request)


@router.get("/pipelines/{pipeline_id}")
def get_pipeline(pipeline_id: Id) -> Pipeline:
    return _described(drafts.get_pipeline(pipeline_id))


@router.delete("/pipelines/{pipeline_id}", status_code=204, response_class=Response)
def delete_pipeline(pipeline_id: Id) -> None:
    drafts.delete_pipeline(pipeline_id)


@router.get("/pipelines/{pipeline_id}/export", response_class=Response, responses={200: file_of(_YAML)})
def export_pipeline(pipeline_id: Id) -> Response:
    """The draft, as a file."""
    return export(pipeline_id)


@router.get("/export", response_class=Response, responses={200: file_of(_YAML)})
def export_everything() -> Response:
    """What `pipeline-studio export` prints: every source, published pipeline and feed."""
    return Response(exporting.export()[0], media_type=_YAML)


class NewDraft(Body):
    draft: Graph
    revision: int = Field(description="The one that this builds on. If the draft has changed since, the reply is 409")


@router.put("/pipelines/{pipeline_id}/draft")
def save_draft(pipeline_id: Id, new: NewDraft) -> Pipeline:
    return _described(drafts.save_draft(pipeline_id, new.draft, new.revision))


class Publishing(Body):
    revision: int | None = Field(None, description="With it, the reply is 409 if the draft has changed since")
    resync: bool = Field(False, description="Also run every job of the pipeline's feeds again")


@router.post("/pipelines/{pipeline_id}/publish")
def publish_pipeline(pipeline_id: Id, options: Publishing | None = None) -> Pipeline:
    options = options or Publishing()
    revision = drafts.get_pipeline(pipeline_id).revision if options.revision is None else options.revision
    return _described(drafts.publish(pipeline_id, revision, options.resync))


class TestJobs(Body):
    jobs: Annotated[list[dict[str, JsonValue]], Field(min_length=1, max_length=100)]
    pay: bool = Field(False, description="Let AI nodes call their model. Otherwise they use only saved answers")
    budget: float = Field(DEFAULT_AI_BUDGET, ge=0, description="The most that `pay` spends, in US dollars")


class NodeResult(Reply):
    status: Status
    output: JsonValue
    reason: str
    seconds: float


class TestResult(Reply):
    status: Status = Field(description="`skipped` if it depends on an AI answer that was not given")
    document: dict[str, JsonValue] | None
    node: str = Field(description="Where it was filtered or failed")
    reason: str
    nodes: dict[str, NodeResult]


@router.post("/pipelines/{pipeline_id}/test", dependencies=[few_at_once()])
def test_pipeline(pipeline_id: Id, test: TestJobs) -> list[TestResult]:
    """Runs the draft on these jobs, as the test panel does. Nothing is written to a destination."""
    view = drafts.get_pipeline(pipeline_id)
    require_valid(view.draft, view.name)
    budget = test.budget if test.pay else None
    parsed = [_as_job(record) for record in test.jobs]
    trials = iter(run_draft(view.draft, [each for each in parsed if isinstance(each, dict)], budget))
    return [_result(next(trials) if isinstance(each, dict) else Trial({}, outcome=each)) for each in parsed]


def _as_job(record: dict[str, JsonValue]) -> dict[str, Any] | Outcome:
    """The outcome of a record that no pipeline would get."""
    try:
        job = parse_job(encode(record))
    except JobError as error:
        return Outcome("failed", None, "source", str(error))
    return Outcome("filtered", None, "source", "its publisher has unlisted it") if job is None else job


def _result(trial: Trial) -> TestResult:
    unanswered = next((node for node, exchange in trial.exchanges.items() if not exchange.answer_id), "")
    reason = trial.trace[unanswered].reason if unanswered else NOT_ASKED
    outcome = trial.outcome or Outcome("skipped", None, unanswered, reason)
    return TestResult.model_validate(outcome._asdict() | {"nodes": trial.trace})
