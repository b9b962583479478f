"""What only the editor needs. It opens, saves and publishes its draft through the public routes."""

from pipeline_studio.services.admin import ai_settings
from pipeline_studio.services.pipelines import drafts, files, node_types, pins
from pipeline_studio.services.pipelines.node_types import NodeTypeView
from pipeline_studio.services.preview import publishing, samples
from pipeline_studio.services.types import Graph
from pipeline_studio.services.views import View
from pipeline_studio.web.api.common import Id, new_router
from pipeline_studio.web.api.pipelines import Pipeline, get_pipeline
from pipeline_studio.web.api.queueing import few_at_once

dashboard = new_router()


class SizeLimit(View):
    destination: str
    max_bytes: int


class Opened(View):
    pipeline: Pipeline  # each node has a position
    node_types: list[NodeTypeView]
    liquid_filters: list[str]
    scopes: list[samples.Scope]
    first_job: int | None  # of the first scope
    size_limit: SizeLimit | None


@dashboard.get("/editor/pipelines/{pipeline_id}")
def open_pipeline(pipeline_id: Id) -> Opened:
    view = drafts.get_pipeline(pipeline_id)
    scopes, limit = samples.scopes(pipeline_id, view.draft), drafts.size_limit(view)
    first_jobs = samples.find_jobs(scopes[0].key, "") if scopes else []
    return Opened(
        pipeline=Pipeline.model_validate(view).model_copy(update={"draft": view.draft.laid_out()}),
        node_types=list(node_types.node_types().values()),
        liquid_filters=node_types.liquid_filters(),
        scopes=scopes,
        first_job=first_jobs[0].id if first_jobs else None,
        size_limit=SizeLimit(destination=limit[0], max_bytes=limit[1]) if limit else None,
    )


@dashboard.get("/editor/pipelines/{pipeline_id}/preview", dependencies=[few_at_once()])
def preview_publishing(pipeline_id: Id, scope: str = "") -> publishing.PublishPreview:
    return publishing.preview(pipeline_id, scope)


class ListedJob(View):
    id: int
    title: str
    key: str = ""


@dashboard.get("/editor/jobs")
def find_test_jobs(scope: str, text: str = "") -> list[ListedJob]:
    return [ListedJob.model_validate(job) for job in samples.find_jobs(scope, text)]


@dashboard.get("/editor/pipelines/{pipeline_id}/pins")
def list_pins(pipeline_id: Id) -> list[ListedJob]:
    return [ListedJob.model_validate(pin) for pin in pins.list_pins(pipeline_id)]


@dashboard.post("/editor/pipelines/{pipeline_id}/pins")
def pin_job(pipeline_id: Id, choice: samples.JobChoice) -> list[ListedJob]:
    pins.pin(pipeline_id, choice.document())
    return list_pins(pipeline_id)


@dashboard.delete("/editor/pipelines/{pipeline_id}/pins/{pin_id}")
def unpin_job(pipeline_id: Id, pin_id: Id) -> list[ListedJob]:
    pins.unpin(pipeline_id, pin_id)
    return list_pins(pipeline_id)


@dashboard.post("/editor/layout")
def lay_out(graph: Graph) -> Graph:
    return graph.laid_out(afresh=True)


@dashboard.get("/editor/models")
def list_models() -> list[ai_settings.ModelChoice]:
    return ai_settings.list_models()


@dashboard.post("/starters/{key}")
def create_from_starter(key: str) -> Pipeline:
    return get_pipeline(files.create_from_starter(key))
