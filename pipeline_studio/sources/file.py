import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from pydantic import Field

from pipeline_studio.common.settings import widget
from pipeline_studio.sources.base import Intake, Part, Source
from pipeline_studio.sources.company import SourceWithCompany
from pipeline_studio.sources.formats import read_file
from pipeline_studio.sources.producers import SHAPE_VERSION

_SECONDS_TO_SETTLE = 3  # some file systems keep times to two seconds


class FileSource(SourceWithCompany, Source):
    """A file of jobs, read again whenever it has changed."""

    label = "File"
    takes_upload = True

    path: str = Field(
        min_length=1,
        title="Path",
        description="Relative to the file that names it. The dashboard takes uploads instead.",
        json_schema_extra=widget("hidden"),
    )

    def parts(self) -> Iterator[Part]:
        yield Part("", read_file(Path(self.path), self.id_fields))

    def read_into(self, intake: Intake) -> None:
        stamp = self._stamp()
        if stamp and intake.bookmark.get("stamp") == stamp:
            intake.repeat(intake.bookmark["counts"])
            return
        if intake.bookmark:
            intake.remember({})  # from here on, the store no longer holds the version that it names
        is_flawless = intake.take(next(self.parts()))
        intake.remove_unseen()
        if stamp and is_flawless:  # else the file is read again, so that its faults are listed again
            intake.remember({"stamp": stamp, "counts": intake.counts})

    def _stamp(self) -> list[int] | None:
        """What any write to the file changes. None if it is so new that a write could leave its times as they are."""
        with suppress(OSError):
            status = Path(self.path).stat()
            if S_ISREG(status.st_mode) and time.time() - status.st_ctime > _SECONDS_TO_SETTLE:
                return [SHAPE_VERSION, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        return None

    def origin(self) -> str:
        return Path(self.path).name
