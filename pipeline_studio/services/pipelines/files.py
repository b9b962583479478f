"""Single pipelines to and from files, as the pipeline list offers it. Nothing here publishes or overwrites."""

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.text.slugs import slugify
from pipeline_studio.engine.validation import require_drawable
from pipeline_studio.services.pipelines.drafts import create_pipeline, get_pipeline
from pipeline_studio.services.project.file_format import graph_data, parse_project, write_project


def export_draft(pipeline_id: int) -> tuple[str, str]:
    """A name for the file, and its text."""
    view = get_pipeline(pipeline_id)
    text = write_project({"format": 1, "pipelines": [{"name": view.name, **graph_data(view.draft)}]})
    return f"{slugify(view.name) or 'pipeline'}.yaml", text


def import_drafts(content: bytes, file_name: str) -> list[int]:
    file = parse_project(content, file_name)
    if not file.project.pipelines:
        raise UserError(f"{file_name} holds no pipeline")
    for index, pipeline in enumerate(file.project.pipelines):
        with file.blaming("pipelines", index):
            require_drawable(pipeline)
    return [create_pipeline(pipeline.name, pipeline) for pipeline in file.project.pipelines]


def duplicate(pipeline_id: int) -> int:
    view = get_pipeline(pipeline_id)
    return create_pipeline(f"{view.name} copy", view.draft)
