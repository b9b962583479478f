from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from pipeline_studio.engine.settings import widget
from pipeline_studio.sources.base import Part, Source
from pipeline_studio.sources.formats import read_file
from pipeline_studio.sources.shapes.company import SourceWithCompany


class FileSource(SourceWithCompany, Source):
    """A file of jobs, read again at each sync."""

    label = "File"

    path: str = Field(
        min_length=1,
        title="Path",
        description="Relative to the file that names it. The dashboard takes uploads instead.",
        json_schema_extra=widget("hidden"),
    )

    def parts(self) -> Iterator[Part]:
        yield Part("", read_file(Path(self.path)))

    def origin(self) -> str:
        return Path(self.path).name
