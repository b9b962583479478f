import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any

from pydantic import Field

from pipeline_studio.common.settings import widget
from pipeline_studio.sources.base import Part, Source
from pipeline_studio.sources.file_of_jobs import FileOfJobs, Opened
from pipeline_studio.sources.mapping.reader import JobReader

_SECONDS_TO_SETTLE = 3  # some file systems keep times to two seconds


class FileSource(FileOfJobs, Source):
    """A file of jobs, read again whenever it has changed."""

    label = "File"
    takes_upload = True

    path: str = Field(
        min_length=1,
        title="Path",
        description="Relative to the file that names it. The dashboard takes uploads instead.",
        json_schema_extra=widget("hidden"),
    )

    @contextmanager
    def open(self, reader: JobReader, known_version: Any = None) -> Iterator[Opened | None]:
        stamp = self._stamp()
        yield None if stamp and stamp == known_version else Opened(Part("", reader.read_file(Path(self.path))), stamp)

    def _stamp(self) -> list[int] | None:
        """What any write to the file changes. None if it is so new that a write could leave its times as they are."""
        with suppress(OSError):
            status = Path(self.path).stat()
            if S_ISREG(status.st_mode) and time.time() - status.st_ctime > _SECONDS_TO_SETTLE:
                return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        return None

    def origin(self) -> str:
        return Path(self.path).name
