"""The starter pipelines: files in the export format, whose first two comments are the help text and the pattern."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pipeline_studio.engine.graph import Graph
from pipeline_studio.services.project.file_format import read_project


@dataclass(frozen=True)
class Starter:
    name: str  # its result
    pattern: str  # how it is built
    description: str
    graph: Graph


@cache
def starters() -> dict[str, Starter]:
    """By key, in the order of the picker."""
    files = sorted(Path(__file__).parent.glob("*.yaml"), key=lambda file: int(file.stem.partition("-")[0]))
    return {file.stem.partition("-")[2]: _read(file) for file in files}


def _read(file: Path) -> Starter:
    (pipeline,) = read_project(file).project.pipelines
    description, pattern = (line.removeprefix("# ") for line in file.read_text("utf-8").splitlines()[:2])
    return Starter(pipeline.name, pattern, description, pipeline.laid_out())
