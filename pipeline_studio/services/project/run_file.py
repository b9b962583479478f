"""The `run` command: a file of jobs through a pipeline, with no database."""

from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path

from pipeline_studio.common.documents import encode
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.settings import suggestion
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.engine.validation import find_problems, require_valid
from pipeline_studio.services.project.file_format import read_project
from pipeline_studio.services.project.run_input import RunInput
from pipeline_studio.services.project.run_output import RunOutput, run_records
from pipeline_studio.services.specs import PipelineSpec
from pipeline_studio.sources.formats.records import Unreadable
from pipeline_studio.sync.chunks import in_chunks
from pipeline_studio.sync.executors import Chunk, map_chunks
from pipeline_studio.sync.transform import Recipe

_CHUNK_RECORDS = 1_000
_CHUNK_BYTES = 1_000_000


def load_pipeline(path: Path, name: str | None) -> tuple[PipelineSpec, list[str]]:
    """A file's valid pipeline, and the hints about it."""
    file = read_project(path)
    names = [each.name for each in file.project.pipelines]
    if not names:
        raise UserError(f"{path.name} holds no pipeline. Put one under “pipelines”")
    if name is None and len(names) > 1:
        raise UserError(f"{path.name} holds several pipelines. Pick one with --pipeline: {', '.join(names)}")
    if name is not None and name not in names:
        raise UserError(f"{path.name} has no pipeline “{name}”. {suggestion(name, names)}")
    index = names.index(name) if name else 0
    pipeline = file.project.pipelines[index]
    with file.locating_errors("pipelines", index):
        require_valid(pipeline, pipeline.name)
    return pipeline, [str(hint) for hint in find_problems(pipeline)]


def calls_model(pipeline: PipelineSpec) -> bool:
    return any(NODE_TYPES[node.type].calls_model for node in pipeline.nodes)


def run_file(pipeline: PipelineSpec, jobs: RunInput) -> Generator[RunOutput]:
    """The results in input order. If the file breaks off, the last one says so."""
    read_error: list[str] = []

    def chunks() -> Iterator[Chunk[None]]:
        try:
            for records in in_chunks(jobs.records(), _CHUNK_RECORDS, _CHUNK_BYTES):
                yield Chunk(None, list(map(tuple, records)))  # plain tuples travel faster
        except Unreadable as error:
            read_error.append(str(error))

    for _, output in map_chunks(partial(run_records, Recipe(encode(pipeline.as_data()))), chunks()):
        yield output
    yield RunOutput(unreadable=read_error)
