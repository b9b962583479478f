"""Servers also report errors with HTTP 200. Such a reply must never be taken for a list with no jobs."""

import re

from pipeline_studio.common.documents import Document, title_of
from pipeline_studio.common.values import as_number

ERROR_REPLY = "it reports an error in place of jobs"
ERROR_NAME = re.compile(r"error|exception|fault|^err(?:msg|code|no)?$|^fail", re.IGNORECASE)
_FAILED = re.compile(r"err|fail|denied|forbidden|unauthori|unavailable|maintenance|limit|timeout", re.IGNORECASE)
_QUOTED_CHARACTERS = 200


def reports_error(fields: Document) -> bool:
    """Of the fields beside a list of jobs, or in its place."""
    for key, value in fields.items():
        name = key.lower()
        if ERROR_NAME.search(name.replace("default", "")) and value and value not in ("0", "false"):
            return True
        if name in ("success", "ok") and value in (False, "false"):
            return True
        is_status = name in ("status", "statuscode", "status_code", "code")
        if is_status and (400 <= (as_number(value) or 0) < 600 or _FAILED.search(str(value))):
            return True
    return False


def is_error_record(record: Document) -> bool:
    """Of an object that stands where a job could."""
    return not title_of(record) and (reports_error(record) or "message" in record or "detail" in record)


def opening(text: str) -> str:
    """The start of a reply, to quote. Empty if it is no text."""
    line = " ".join(text.split(None, _QUOTED_CHARACTERS)[:_QUOTED_CHARACTERS])
    start = line[:_QUOTED_CHARACTERS]
    return f"“{start}{'…' if start != line else ''}”" if start and start.isprintable() else ""
