from datetime import datetime
from typing import Annotated, Any

from fastapi import Request, Response
from pydantic import Field, JsonValue, computed_field
from starlette.concurrency import run_in_threadpool

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.limits import DEFAULT_AI_BUDGET
from pipeline_studio.services.feeds.syncing import ExtraWork
from pipeline_studio.services.pipelines import drafts, files, versions
from pipeline_studio.services.preview import one_job, publishing
from pipeline_studio.services.project import exporting
from pipeline_studio.services.specs import PipelineSpec
from pipeline_studio.services.types import Graph, Problem
from pipeline_studio.services.views import View
from pipeline_studio.web.api.bodies import TooLarge, body_within
from pipeline_studio.web.api.common import Asking, Body, Id, NameFilter, Page, Paging, file_of, new_router
from pipeline_studio.web.api.queueing import few_at_once

router = new_router("Pipelines")
_YAML = "application/yaml"
_MAX_FILE_BYTES = 20_000_000


class PipelineSummary(View):
    id: int
    name: str
    version: int | None = Field(description="The live one; null if it was never published")
    has_unpublished_changes: bool
    revision: int = Field(description="Of the draft")
    edited_at: datetime


class AttachedFeed(View):
    id: int
    name: str


class Pipeline(PipelineSummary):
    draft: Graph
    problems: list[Problem] = Field(description="One that does not block is a hint")
    feeds: list[AttachedFeed]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def feed_ids(self) -> list[int]:
        return [feed.id for feed in self.feeds]


@router.get("/pipelines", response_model=Page[PipelineSummary])
def list_pipelines(paging: Paging, name: NameFilter = None) -> Any:
    return paging.cut([view for view in drafts.list_pipelines() if name in (None, view.name)])


@router.post("/pipelines", status_code=201)
def create_pipeline(spec: PipelineSpec) -> Pipeline:
    """As a draft. A name that is taken gets a number."""
    return get_pipeline(drafts.create_pipeline(spec))


@router.post("/pipeline-imports", status_code=201, openapi_extra={"requestBody": file_of(_YAML) | {"required": True}})
async def import_pipelines(request: Request, name: str = "The file") -> list[int]:
    """Adds the pipelines of a YAML or JSON file as new drafts, and returns their ids. Nothing is overwritten."""
    try:
        content = await body_within(request, _MAX_FILE_BYTES)
    except TooLarge:
        raise UserError(
            f"{name} is larger than the limit of {_MAX_FILE_BYTES // 10**6} MB for a pipeline file"
        ) from None
    return await run_in_threadpool(files.import_drafts, content, name)


@router.get("/pipelines/{pipeline_id}")
def get_pipeline(pipeline_id: Id) -> Pipeline:
    return Pipeline.model_validate(drafts.get_pipeline(pipeline_id))


@router.delete("/pipelines/{pipeline_id}", status_code=204, response_class=Response)
def delete_pipeline(pipeline_id: Id, consent: Asking) -> None:
    drafts.delete_pipeline(pipeline_id, consent)


@router.post("/pipelines/{pipeline_id}/duplicate", status_code=201)
def duplicate_pipeline(pipeline_id: Id) -> Pipeline:
    return get_pipeline(files.duplicate(pipeline_id))


@router.get("/pipelines/{pipeline_id}/export", response_class=Response, responses={200: file_of(_YAML)})
def export_pipeline(pipeline_id: Id) -> Response:
    """The draft and its pinned jobs, as a file."""
    file_name, text = files.export_draft(pipeline_id)
    return Response(text, headers={"Content-Disposition": f'attachment; filename="{file_name}"'}, media_type=_YAML)


@router.get("/export", response_class=Response, responses={200: file_of(_YAML)})
def export_everything() -> Response:
    """What `pipeline-studio export` prints: every source, published pipeline and feed."""
    return Response(exporting.export()[0], media_type=_YAML)


class NewDraft(Body):
    draft: Graph
    revision: int = Field(description="The one that this builds on. If the draft has changed since, the reply is 409")


@router.put("/pipelines/{pipeline_id}/draft")
def save_draft(pipeline_id: Id, new: NewDraft) -> Pipeline:
    return Pipeline.model_validate(drafts.save_draft(pipeline_id, new.draft, new.revision))


class NewName(Body):
    name: str


@router.put("/pipelines/{pipeline_id}/name")
def rename_pipeline(pipeline_id: Id, new: NewName) -> Pipeline:
    drafts.rename_pipeline(pipeline_id, new.name)
    return get_pipeline(pipeline_id)


@router.get("/pipelines/{pipeline_id}/versions")
def list_versions(pipeline_id: Id) -> list[versions.PastVersion]:
    """The latest 50, each with what it changed."""
    return versions.history(pipeline_id)


class Publishing(Body):
    revision: int | None = Field(None, description="With it, the reply is 409 if the draft has changed since")
    rerun: bool = Field(False, description="Also run every job of its feeds again, and send the documents that change")
    resync: bool = Field(False, description="Also run and write every job of its feeds again")
    scope: str = Field("", description="If no feed uses it, the jobs to check it on: `source-ID` or `feed-ID`")


@router.post("/pipelines/{pipeline_id}/publish", dependencies=[few_at_once()])
def publish_pipeline(pipeline_id: Id, consent: Asking, options: Publishing | None = None) -> Pipeline:
    """A draft that fails on a whole sample of its feeds' jobs is refused."""
    options = options or Publishing()
    then = ExtraWork(full=options.resync, rerun=options.rerun) if options.resync or options.rerun else None
    return Pipeline.model_validate(publishing.publish(pipeline_id, options.revision, then, options.scope, consent))


class TestJobs(Body):
    jobs: Annotated[list[dict[str, JsonValue]], Field(min_length=1, max_length=100)]
    pay: bool = Field(False, description="Let AI nodes call their model. Otherwise they use only saved answers")
    budget: float = Field(DEFAULT_AI_BUDGET, ge=0, description="The most that `pay` spends, in US dollars")


@router.post("/pipelines/{pipeline_id}/test", dependencies=[few_at_once()])
def test_pipeline(pipeline_id: Id, test: TestJobs) -> list[one_job.TestResult]:
    """Runs the draft on these jobs, as the test panel does. Nothing is written to a destination."""
    return one_job.run_records(drafts.get_pipeline(pipeline_id).draft, test.jobs, test.budget if test.pay else None)
