"""From one record's bytes to a job."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from pipeline_studio.common.documents import Document, decode, decoder_of_objects, encode, is_deeper, kind_of
from pipeline_studio.common.errors import BadRecord, JobError, UserError
from pipeline_studio.common.limits import MAX_JOB_BYTES, MAX_NESTING
from pipeline_studio.sources.base import BROKEN, MAPPED, Record
from pipeline_studio.sources.convert import mapped_job, to_job_shape

TOO_LARGE = f"the record is larger than the limit of {MAX_JOB_BYTES // 1_000_000} MB"
NOT_UTF8 = "the text is not UTF-8. Save the file as UTF-8"
TOO_DEEP = f"the record is nested deeper than the limit of {MAX_NESTING} levels"
_LEADING_BYTES = 100_000
_TEXT = rb'"(?:[^"\\]++|\\.)*+"'
_LEADING_FIELDS = re.compile(rb"\s*\{((?:\s*%s\s*:\s*(?:%s|[-+.\w]++)\s*,)++)" % (_TEXT, _TEXT))
_decode_usual_record = decoder_of_objects(levels=7)  # then nothing has to measure its depth


class Unreadable(UserError):
    """Part of a source could not be read, so nobody knows which jobs it held."""


class NoRows(Unreadable):
    """A table that has only a header. Any line of text with a comma looks like one."""

    def __init__(self, columns: list[str]) -> None:
        super().__init__("it holds no job, and its first line names no id or title column, as an empty table would")
        self.columns = columns


class PastLimit(BadRecord):
    """A record that is too large or too deep. Only its first plain fields are read."""

    def __init__(self, message: str, raw: bytes) -> None:
        super().__init__(message, {})
        if leading := _LEADING_FIELDS.match(raw, 0, _LEADING_BYTES):
            with suppress(Unreadable):
                self.fields = _decode(b"{%s}" % leading[1].rstrip()[:-1])[0]


def parse_job(raw: bytes) -> Document | None:
    """The job that a pipeline gets for this record, or None for one that its publisher unlisted."""
    return parse_record(raw)[0]


def parse_record(raw: bytes) -> tuple[Document | None, bool]:
    """That job, and whether the bytes are its JSON just as they are."""
    if raw.startswith(MAPPED):
        from pipeline_studio.sources.mapping.packed import unpacked

        mapper, places, is_remote, raw = unpacked(raw)
        return mapped_job(parse_fields(raw)[0], mapper, places, is_remote), False
    record, is_exact = parse_fields(raw)
    job = to_job_shape(record)
    return job, is_exact and job is record


def parse_fields(raw: bytes) -> tuple[Document, bool]:
    """The record as it is, and whether its JSON needed no repair."""
    if raw.startswith(BROKEN):
        raise BadRecord(raw.removeprefix(BROKEN).decode(errors="replace"), {})
    if len(raw) > MAX_JOB_BYTES:
        raise PastLimit(TOO_LARGE, raw)
    try:
        return _decode_usual_record(raw), True
    except msgspec.DecodeError, UnicodeDecodeError:
        pass
    try:
        record, is_exact = _decode(raw)
    except RecursionError:
        raise PastLimit(TOO_DEEP, raw) from None
    if not isinstance(record, dict):
        raise JobError(f"the record is {kind_of(record)}, not a JSON object")
    if is_deeper(record, MAX_NESTING):
        raise PastLimit(TOO_DEEP, raw)
    return record, is_exact


def listed_records(postings: list[Any], telltale: set[str], added: Document, first: int = 1) -> Iterator[Record]:
    """From an API's parsed list. Each gets the fields by which its format is known, and a null is no job."""
    recognisable = dict.fromkeys(sorted(telltale))
    for number, posting in enumerate(postings, first):
        if posting is not None:
            yield Record(number, encode(recognisable | posting | added if isinstance(posting, dict) else posting))


def parse_json(raw: bytes) -> Any:
    try:
        return _decode(raw)[0]
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None


def _decode(raw: bytes) -> tuple[Any, bool]:
    """With whether it needed no repair."""
    try:
        return decode(raw), True
    except msgspec.DecodeError, UnicodeDecodeError:
        pass
    # Python and JavaScript programs write NaN and halves of emoji. They become null and U+FFFD.
    try:
        value = json.loads(raw.decode(), parse_constant=lambda name: None, parse_float=_finite)
    except UnicodeDecodeError:
        raise Unreadable(NOT_UTF8) from None
    except json.JSONDecodeError as error:
        raise Unreadable(f"not valid JSON at column {error.pos + 1}: {plain_reason(error)}") from None
    except ValueError:
        raise Unreadable("a number has thousands of digits") from None
    text = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return decode(text), False


def _finite(text: str) -> float | None:
    number = float(text)
    return number if math.isfinite(number) else None


def plain_reason(error: json.JSONDecodeError) -> str:
    reason = error.msg.removesuffix(" at").removesuffix(" starting")
    return reason[0].lower() + reason[1:]
