"""Moments in time, read the same on every machine: no zone means UTC."""

from datetime import UTC, datetime, timedelta

from dateutil import parser

from pipeline_studio.engine.documents import excerpt
from pipeline_studio.engine.values import as_number
from pipeline_studio.errors import JobError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_MILLISECOND_VALUE = 100_000_000_000  # 1973 as milliseconds, the year 5138 as seconds
_LONGEST_DATE = 100
_RFC_822_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS = _RFC_822_HOURS | {"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2}


def iso_moment(value: object) -> datetime | None:
    if not isinstance(value, str):
        return None
    try:
        return _aware(datetime.fromisoformat(value.strip()))
    except ValueError:
        return None


def any_moment(value: object) -> datetime | None:
    """ISO 8601, epoch seconds or milliseconds, RFC 822 or a written date; None for anything else."""
    if moment := iso_moment(value):
        return moment
    try:
        if (number := as_number(value)) is not None:
            return _EPOCH + timedelta(seconds=number / 1000 if abs(number) >= _FIRST_MILLISECOND_VALUE else number)
        return _written_moment(value) if isinstance(value, str) and len(value) <= _LONGEST_DATE else None
    except (ValueError, OverflowError):
        return None


def closing_moment(value: object) -> datetime | None:
    """A date with no time is the last day, whole."""
    moment = any_moment(value)
    names_a_day = isinstance(value, str) and ":" not in value and as_number(value) is None
    return moment.replace(hour=23, minute=59, second=59) if moment and names_a_day else moment


def _written_moment(text: str) -> datetime | None:
    # Reading twice, on opposite assumptions, exposes what the text leaves open.
    month_first = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_zone_offset)
    day_first = parser.parse(text, default=datetime(2004, 1, 1), tzinfos=_zone_offset, dayfirst=not text[:4].isdigit())
    if month_first.year != day_first.year:
        return None
    if month_first != day_first:
        raise JobError(f"{excerpt(text)} could be day/month or month/day. Write it as YYYY-MM-DD in the source")
    return _aware(month_first)


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * 3600


def _aware(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def utc_text(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
