"""Single pipelines to and from files, as the pipeline list offers it. Nothing here publishes or overwrites."""

from pipeline_studio.common.errors import NotFound, UserError
from pipeline_studio.common.text.slugs import slugify
from pipeline_studio.engine.validation import require_drawable
from pipeline_studio.services.pipelines.drafts import create_pipeline
from pipeline_studio.services.pipelines.pins import pinned_jobs
from pipeline_studio.services.pipelines.starters import starters
from pipeline_studio.services.project.file_format import parse_project, pipeline_data, write_project
from pipeline_studio.services.specs import PipelineSpec
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Pipeline


def export_draft(pipeline_id: int) -> tuple[str, str]:
    """A name for the file, and its text."""
    spec = _spec(pipeline_id)
    text = write_project({"format": 1, "pipelines": [pipeline_data(spec.name, spec, spec.pinned_jobs)]})
    return f"{slugify(spec.name) or 'pipeline'}.yaml", text


def import_drafts(content: bytes, file_name: str) -> list[int]:
    file = parse_project(content, file_name)
    if not file.project.pipelines:
        raise UserError(f"{file_name} holds no pipeline")
    for index, pipeline in enumerate(file.project.pipelines):
        with file.locating_errors("pipelines", index):
            require_drawable(pipeline)
    return [create_pipeline(pipeline) for pipeline in file.project.pipelines]


def duplicate(pipeline_id: int) -> int:
    spec = _spec(pipeline_id)
    return create_pipeline(spec.model_copy(update={"name": f"{spec.name} copy"}))


def create_from_starter(key: str) -> int:
    if not (starter := starters().get(key)):
        raise NotFound(f"There is no template “{key}”")
    return create_pipeline(
        PipelineSpec(name="My pipeline" if key == "blank" else starter.name, **starter.graph.as_data())
    )


def _spec(pipeline_id: int) -> PipelineSpec:
    with reading() as session:
        pipeline = catalog.by_id(session, Pipeline, pipeline_id)
        return PipelineSpec(name=pipeline.name, pinned_jobs=pinned_jobs(session, pipeline_id), **pipeline.draft)
