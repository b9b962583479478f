"""Reading a JSON value as its user means it: a spreadsheet's "TRUE" is true, its "90000" a number."""

import math
import re

from pipeline_studio.common.documents import encode

_NUMBER = re.compile(r"[+-]?(?:(?P<whole>[0-9]{1,1000})|(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?)")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def is_empty(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, (list, dict)) and not value)


def as_number(value: object) -> int | float | None:
    if isinstance(value, str) and (match := _NUMBER.fullmatch(value.strip())):
        if match["whole"]:
            return int(match[0])
        number = float(match[0])
        return number if math.isfinite(number) else None
    return value if isinstance(value, (int, float)) and not isinstance(value, bool) else None


def as_boolean(value: object) -> bool | None:
    if isinstance(value, str):
        return _BOOLEANS.get(value.strip().lower())
    return bool(value) if isinstance(value, int | float) and value in (0, 1) else None


def as_text(value: object) -> str:
    """Text as it is; anything else as JSON."""
    return value if isinstance(value, str) else encode(value).decode()


def as_list(value: object) -> list[object]:
    """A list as it is, comma-separated text as its parts, anything else as the only item."""
    if isinstance(value, str):
        return [part for part in map(str.strip, value.split(",")) if part]
    return value if isinstance(value, list) else [value]
