"""The templates of the picker. Each is a file in the export format, with its help text in the first line."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pipeline_studio.engine.graph import Graph
from pipeline_studio.services.project.file_format import read_project


@dataclass(frozen=True)
class Starter:
    name: str
    description: str
    graph: Graph


@cache
def starters() -> dict[str, Starter]:
    """By key, in the order of the picker."""
    files = sorted(Path(__file__).parent.glob("*.yaml"), key=lambda file: int(file.stem.partition("-")[0]))
    return {file.stem.partition("-")[2]: _read(file) for file in files}


def _read(file: Path) -> Starter:
    (pipeline,) = read_project(file).project.pipelines
    description = file.read_text("utf-8").partition("\n")[0].removeprefix("# ")
    return Starter(pipeline.name, description, pipeline.laid_out())
