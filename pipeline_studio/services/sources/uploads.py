"""Files uploaded in the dashboard. Each lies under its own name in a folder of its own."""

import re
import secrets
import shutil
import time
from pathlib import Path

from pipeline_studio.common.errors import JobError, UserError
from pipeline_studio.common.home import home_folder
from pipeline_studio.sources.base import Source
from pipeline_studio.sources.formats.records import Unreadable, parse_job

MAX_UPLOAD_BYTES = 5_000_000_000
_SECONDS_UNTIL_ABANDONED = 24 * 3600


def new_upload(file_name: str) -> tuple[str, Path]:
    """A token for the upload, and where to write it."""
    token = secrets.token_hex(8)
    folder = home_folder("uploads") / token
    folder.mkdir()
    return token, folder / (re.sub(r"[^\w.-]+", "-", file_name)[-60:].strip(".") or "jobs")


def path_of(token: str) -> Path:
    files = list(home_folder("uploads").glob(f"{token}/*")) if re.fullmatch(r"[0-9a-f]{16}", token) else []
    if not files:
        raise UserError("The uploaded file is gone. Choose it again")
    return files[0]


def require_usable(source: Source) -> None:
    """Refuse a file that is damaged or in which no job has an id, before it replaces a good one."""
    first_fault, has_usable_job = "", False
    for part in source.parts():
        for line, raw in part.records:
            try:
                job = parse_job(raw)
                has_usable_job = has_usable_job or bool(job and source.identity(job))
            except Unreadable as error:
                raise UserError(f"line {line:,}: {error}") from None
            except JobError as error:
                first_fault = first_fault or f"line {line:,}: {error}"
    if first_fault and not has_usable_job:
        raise UserError(f"No job in this file can be used. On {first_fault}")


def discard(path: str, keep: set[str]) -> None:
    """Delete this upload and any abandoned ones, except those that a source still reads."""
    kept = {Path(each).parent for each in keep}
    for folder in set(home_folder("uploads").iterdir()) - kept:
        if folder == Path(path).parent or time.time() - folder.stat().st_mtime > _SECONDS_UNTIL_ABANDONED:
            shutil.rmtree(folder, ignore_errors=True)
