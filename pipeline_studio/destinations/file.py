import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import Field

from pipeline_studio.common.errors import StopSync
from pipeline_studio.common.home import home_folder
from pipeline_studio.common.settings import widget
from pipeline_studio.destinations.base import Connection, Delivery, Destination, Limits, Refusals, change_line, holding

_FILE_NAME = "changes-%Y%m%dT%H%M%S.%fZ.ndjson"
_FILE_PATTERN = f"changes-{'[0-9]' * 8}T{'[0-9]' * 6}.{'[0-9]' * 6}Z.ndjson"


class FileDestination(Destination):
    """A folder of NDJSON change files. Apply them in the order of their names."""

    label = "Folder of files"
    writes_files = True
    limits = Limits(batch_documents=10_000, batch_bytes=32_000_000)

    path: str = Field(
        min_length=1,
        title="Folder",
        description="On the server. In the dashboard, a relative path is inside the data folder's exports.",
        json_schema_extra=widget("text", placeholder="site-jobs"),
    )

    def address(self) -> str:
        return str((home_folder() / "exports" / Path(self.path).expanduser()).resolve())

    def connect(self) -> Connection:
        return _Folder(Path(self.address()))

    def check(self) -> str:
        folder = Path(self.address())
        with _stopping_on_disk_errors(folder):
            nearest = next(each for each in (folder, *folder.parents) if each.exists())
            tempfile.TemporaryFile(dir=nearest).close()
        return f"{folder} can be written to." if nearest == folder else holding(str(folder), None)


class _Folder(Connection):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with _stopping_on_disk_errors(self._folder):
            folder.mkdir(parents=True, exist_ok=True)
            newest = max((file.name for file in folder.glob(_FILE_PATTERN)), default=None)
        self._latest = (datetime.strptime(newest, _FILE_NAME) if newest else datetime.min).replace(tzinfo=UTC)

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        self._add_file(change_line(key, body) for key, body in deliveries)
        return {}

    def remove(self, keys: Sequence[str]) -> None:
        self._add_file(change_line(key, None) for key in keys)

    def _add_file(self, lines: Iterable[bytes]) -> None:
        # Names keep their order even if the clock is set back.
        self._latest = max(datetime.now(UTC), self._latest + timedelta(microseconds=1))
        unfinished = self._folder / ".unfinished"
        with _stopping_on_disk_errors(self._folder):
            with unfinished.open("wb", buffering=1 << 20) as file:
                file.writelines(piece for line in lines for piece in (line, b"\n"))
                file.flush()
                os.fsync(file.fileno())
                if sys.platform == "linux":  # we never read it again, and the next file can have its cache
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            unfinished.replace(self._folder / self._latest.strftime(_FILE_NAME))


@contextmanager
def _stopping_on_disk_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StopSync(f"Cannot write to {folder}: {error.strerror}. Fix that, or choose another folder") from None
