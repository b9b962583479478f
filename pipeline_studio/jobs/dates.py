"""The one reader of dates. It gives the right moment or none, the same on every machine: no zone means UTC."""

import calendar
import re
from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from pipeline_studio.common.documents import excerpt
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.values import as_number
from pipeline_studio.jobs.date_words import FILLER_WORDS, MONTH_NAMES, ZONE_HOURS

_MAX_DATE_LENGTH = 100
_REAL_YEARS = range(1971, 9000)  # systems write a year outside these for "none" and "never"
_ISO_DAY = len("2026-05-12")

_EPOCH, _EXCEL_EPOCH = datetime(1970, 1, 1, tzinfo=UTC), datetime(1899, 12, 30, tzinfo=UTC)
_EXCEL_DAYS = range(25_569, 73_051)  # 1970 to 2099
# Seconds from 1973 and finer units from 1980, so that no number can be two of them.
_EPOCH_UNITS = ((1, 10**8), (10**3, 32 * 10**10), (10**6, 32 * 10**13), (10**9, 32 * 10**16))
_LAST_EPOCH_SECOND = 10**10
_COMPACT = re.compile(r"((?:19|20|21)\d\d)(\d\d)(?:(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?)?")
_NUMERIC_DAY = re.compile(r"(?<![\d./:-])(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")

# What dateutil would misread.
_YEAR_ZERO = re.compile(r"\b000[1-9]\b|(?<![+-])\b0000\b")  # as 2001
_YEARS = re.compile(r"(?<!\d)(?<!:\d\d\.)(?:19|20)\d\d(?!\d)")  # in a span of days, as a time
_ZONE_BEFORE_OFFSET = re.compile(r"(?<![A-Z])(?:UTC?|GMT|[A-Z]{1,3}[SDE]T) ?(?=[+-]\d)")  # GMT+1 as an hour behind
_DAY_WITH_OFFSET = re.compile(r"\d{4}-\d\d-\d\d(?=[+-]\d\d:\d\d$|Z$)")  # the offset as a time
_WEEKDAY_OR_REMARK = re.compile(  # "mar" is a Tuesday too
    r"^[^\W\d][^\d\s,]*+,?+ (?=(?:[a-z]{2,3} )?\d\d?\.? [^\W\d]|\d+[./-]\d+[./-]\d)| \([^()]*\)$"
)


class AmbiguousDate(JobError, ValueError):
    """It fails a job, or refuses a setting."""


class _Date(NamedTuple):
    start: datetime
    precision: Literal["month", "day", "time"]


def read_date(value: object) -> datetime | None:
    """A day or a month stands for its start. Raises AmbiguousDate if day and month could be either way round."""
    date = _read(value)
    return date.start if date else None


def is_date(value: object) -> bool:
    try:
        return _read(value) is not None
    except AmbiguousDate:
        return True


def is_ambiguous(value: object) -> bool:
    try:
        _read(value)
    except AmbiguousDate:
        return True
    return False


def shows_day_first(text: str) -> bool | None:
    """What a date such as 15/04/2026 proves about the others in its column. With dots, the day is always first."""
    if not (match := _NUMERIC_DAY.search(text[:_MAX_DATE_LENGTH])):
        return None
    first, second = int(match[1]), int(match[3])
    return False if second > 12 >= first else True if first > 12 >= second or match[2] == "." else None


def in_order(text: str, is_day_first: bool) -> str:
    """The text, with a day such as 03/04/2026 written year first."""
    match = _NUMERIC_DAY.search(text[:_MAX_DATE_LENGTH])
    if not match or max(int(match[1]), int(match[3])) > 12:
        return text
    day, month = (match[1], match[3]) if is_day_first else (match[3], match[1])
    return f"{match[4] if len(match[4]) == 4 else '20' + match[4]}-{month:0>2}-{day:0>2}{text[match.end() :]}"


def stands_for_no_date(value: object) -> bool:
    """As systems write it: a zero date, or a number that is no time."""
    is_zero = isinstance(value, str) and _YEAR_ZERO.search(value)
    return bool(is_zero or as_number(value) is not None) and not is_date(value)


def publish_date(value: object) -> datetime | None:
    moment = read_date(value)
    return moment if moment and moment.year in _REAL_YEARS else None


def closing_date(value: object) -> datetime | None:
    """A day or a month stands for its end."""
    if not (date := _read(value)) or date.start.year not in _REAL_YEARS:
        return None
    start, precision = date
    if precision == "time":
        return start
    day = calendar.monthrange(start.year, start.month)[1] if precision == "month" else start.day
    return start.replace(day=day, hour=23, minute=59, second=59)


def utc_text(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def _read(value: object) -> _Date | None:
    if isinstance(value, str):
        if len(value) > _MAX_DATE_LENGTH:
            return None
        if value.startswith("T", _ISO_DAY) and (usual := _iso(value)):
            return usual
    if (number := as_number(value)) is not None:
        return _compact(number) or _counted(number)
    return _from_text(value.strip()) if isinstance(value, str) else None


def _from_text(text: str) -> _Date | None:
    if day := _DAY_WITH_OFFSET.match(text):
        midnight = _iso(f"{day[0]}T00:00{text[day.end() :]}")
        return midnight._replace(precision="day") if midnight else None
    return _iso(text) or _written(" ".join(text.split()))


def _compact(number: float) -> _Date | None:
    """202605, 20260512, 202605120900 or 20260512090000."""
    if not (digits := _COMPACT.fullmatch(str(number).removesuffix(".0"))):
        return None
    year, month, day, hour, minute, second = digits.groups()
    try:
        start = datetime(int(year), int(month), int(day or 1), int(hour or 0), int(minute or 0), int(second or 0))
    except ValueError:
        return None
    return _Date(_aware(start), "time" if hour else "day" if day else "month")


def _counted(number: float) -> _Date | None:
    """Excel's days, or Unix time."""
    if _EXCEL_DAYS.start <= number < _EXCEL_DAYS.stop:
        return _Date(_EXCEL_EPOCH + timedelta(seconds=round(number * 86_400)), "time" if number % 1 else "day")
    for per_second, first in _EPOCH_UNITS:
        if first <= number < _LAST_EPOCH_SECOND * per_second:
            return _Date(_EPOCH + timedelta(seconds=number / per_second), "time")
    return None


def _iso(text: str) -> _Date | None:
    try:
        return _Date(_aware(datetime.fromisoformat(text)), "time" if len(text) > _ISO_DAY else "day")
    except ValueError:
        return None


@cache
def _parser() -> Callable[..., datetime]:
    from dateutil import parser  # most feeds have only ISO dates, and start faster without it

    class Words(parser.parserinfo):
        MONTHS = MONTH_NAMES  # type: ignore[assignment]
        JUMP = parser.parserinfo.JUMP + FILLER_WORDS

    return parser.parser(Words()).parse


@lru_cache(maxsize=1024)
def _written(text: str) -> _Date | None:
    if _YEAR_ZERO.search(text):
        return None
    plain, unknown_zones = _ZONE_BEFORE_OFFSET.sub("", _WEEKDAY_OR_REMARK.sub("", text)), []

    def zone(name: str | None, offset: int | None) -> int | None:
        if offset is None and name:
            if name in ZONE_HOURS:
                return round(ZONE_HOURS[name] * 3600)
            unknown_zones.append(name)
        return offset

    try:
        # Reading twice, on opposite assumptions, exposes what the text leaves open.
        one = _aware(_parser()(plain, default=datetime(4, 1, 1), tzinfos=zone))
        other = _aware(_parser()(plain, default=datetime(8, 12, 2), tzinfos=zone, dayfirst=not plain[:4].isdigit()))
        one.utcoffset()  # an impossible offset is refused only when it is used
    except ValueError, ArithmeticError:
        return None
    if one.year != other.year or _YEARS.findall(text) not in ([], [str(one.year)]):
        return None
    if (one.month, one.day) == (other.day, other.month) and one.month != one.day:
        raise AmbiguousDate(f"{excerpt(text)} could be day/month or month/day. Write it as YYYY-MM-DD")
    if one.month != other.month:
        return None
    if one.day != other.day:
        return _Date(one, "month")
    if unknown_zones:  # such as IST, which is three: only the day is sure
        return _Date(datetime.combine(one, time(), UTC), "day")
    return _Date(one, "time" if ":" in text or one.hour else "day")


def _aware(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
