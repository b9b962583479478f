"""Liquid's standard filters. Ours replace python-liquid's where it is slow, unbounded, or has changed its results."""

import html
import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from datetime import date as Day
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any
from urllib.parse import unquote_plus

from liquid import Environment, FilterContext, RenderContext, Undefined

from pipeline_studio.common.documents import decode, encode_sorted
from pipeline_studio.common.limits import MAX_NODE_OUTPUT
from pipeline_studio.common.text.html_text import strip_tags
from pipeline_studio.engine.liquid import values
from pipeline_studio.engine.liquid.text import Fragment, NoItems, Printed, Syntax, to_json, to_text
from pipeline_studio.jobs.dates import read_date

type Filter = Callable[..., Any]

CLOCK_WORDS = ("now", "today")
_BETWEEN_ITEMS = re.compile(r'"\s*,\s*"')
_DATE_DIRECTIVE = re.compile(r"%[%s]")
_LIST = (list, tuple, range, values.Missing)
_SORTS_LAST = chr(0x10FFFF)
_READ_PROPERTIES = ("find", "find_index", "has", "map", "reject", "sort", "sort_natural", "sum", "where")
_ON_TEXT: dict[str, Callable[[str], str]] = {
    "capitalize": str.capitalize,
    "downcase": str.lower,
    "upcase": str.upper,
    "strip": str.strip,
    "lstrip": str.lstrip,
    "rstrip": str.rstrip,
    "escape": html.escape,
    "escape_once": lambda text: html.escape(html.unescape(text)),
    "strip_html": strip_tags,
    "url_decode": unquote_plus,
}


class _Conversions(FilterContext):
    """How python-liquid's filters read their arguments. It holds nothing of a render, so one serves them all."""

    def to_str(self, obj: object, default: object) -> str:
        return to_text(obj)

    def to_numeric(self, obj: object, default: object) -> Any:
        return values.number(obj)

    def input_array(self, obj: object) -> list[Any]:
        return _items(obj)

    def get_item(self, obj: object, key: object, default: object = None) -> object:
        found = _property(obj, key)
        return False if found == 0 else found  # `where: 'count'` leaves out 0


class _NullItem(Exception):
    """A filter that reads a property of null gives null."""


class _Absent:
    """What `map` gives for an item without the property."""

    def __eq__(self, other: object) -> bool:
        return other is None or isinstance(other, _Absent)

    def __str__(self) -> str:
        return ""


def _items(value: object) -> list[Any]:
    """The value as a flat list."""
    if not isinstance(value, _LIST):
        return [value]
    flat = []
    for item in value:
        if isinstance(item, (list, tuple)):
            flat += _items(item)
        else:
            flat.append(item)
    return flat


def _property(item: Any, key: Any, default: object = None) -> Any:
    if item is None:
        raise _NullItem
    if isinstance(item, str) and isinstance(key, str):
        return key if key in item else default
    if isinstance(item, int) and isinstance(key, int):
        return item == key
    if not isinstance(item, dict | str):
        raise TypeError(f"{to_json(item).decode()} has no properties")
    with suppress(LookupError, TypeError):
        return item[key]
    return default


def _null_for_null_items(function: Filter) -> Filter:
    def applied(*arguments: object, **named: object) -> object:
        try:
            return function(*arguments, **named)
        except _NullItem:
            return None

    return applied


def map_items(value: object, key: object) -> list[object]:
    return [_property(each, str(key), _Absent()) for each in _items(value)]


def compact(value: object, key: Any = None) -> list[object]:
    return [each for each in _items(value) if (each if key is None else each[key]) is not None]


def concat(value: object, other: object) -> list[object]:
    if not isinstance(other, list | tuple):
        raise TypeError("its argument must be a list")
    _require_room(len(to_json(value)) + len(to_json(other)))  # a short list can hold one long text many times
    return [*_items(value), *other]


def uniq(value: object, key: object = None) -> list[object]:
    first: dict[object, object] = {}
    for item in _items(value):
        identity = item if key is None else item.get(key)
        first.setdefault(
            identity if isinstance(identity, str | int | float) else (encode_sorted(decode(to_json(identity))),), item
        )
    return list(first.values())


def _sort_key(item: object, key: object) -> Any:
    return _property(item, str(key), _SORTS_LAST) if key else item


def sort(value: object, key: object = None) -> list[object]:
    return sorted(_items(value), key=lambda each: _sort_key(each, key))


def sort_natural(value: object, key: object = None) -> list[object]:
    return sorted(_items(value), key=lambda each: str(_sort_key(each, key)).lower())


def total(value: object, key: object = None) -> int | float:
    items = map_items(value, key) if values.is_truthy(key) else _items(value)
    numbers = [values.number(each) for each in items]
    result = sum(Decimal(str(each)) if isinstance(each, float) else each for each in numbers)
    return result if isinstance(result, int) else float(result)


def rounded(value: object, places: object = 0) -> int | float:
    digits = int(values.number(places))
    return 0 if digits < 0 else round(values.number(value), digits or None)


def default(value: object, fallback: object = "", *, allow_false: object = False) -> object:
    if value is False and allow_false is True:
        return value
    return fallback if value is False or value in (None, "", [], {}) else value


def size(value: Any) -> int:
    return len(value) if hasattr(value, "__len__") else 0


def split(value: object, separator: object) -> list[str]:
    text, separator = to_text(value), to_text(separator)
    if not separator:
        return list(text)
    return [] if text in ("", separator) else text.split(None if separator == " " else separator)


def sliced(value: object, start: Any, length: Any = 1) -> object:
    if isinstance(start, (float, Undefined)) or isinstance(length, float):
        raise TypeError("it takes whole numbers")
    start = int(start)
    end = start + (1 if isinstance(length, Undefined) else int(length))
    part = slice(start, None if start < 0 <= end else end)
    return list(value[part]) if isinstance(value, (list, tuple, range)) else to_text(value)[part]


def truncate(value: object, length: Any = 50, ending: object = "...") -> str:
    if isinstance(length, Undefined):
        raise TypeError("the length is missing")
    text, length, ending = to_text(value), int(length), to_text(ending)
    return text if len(text) < length else text[: length - len(ending)] + ending


def truncate_words(value: object, count: Any = 15, ending: object = "...") -> str:
    if isinstance(count, Undefined):
        raise TypeError("the number of words is missing")
    text = to_text(value)
    return first_words(text, min(int(count), len(text)), to_text(ending))[0]


def first_words(text: str, count: int, ending: str) -> tuple[str, bool]:
    """With whether the text has more."""
    words = text.split(None, count := max(1, count))
    if len(words) <= count:
        return " ".join(words), False
    words.pop()
    return " ".join(words) + ending, True


def date(value: object, pattern: object) -> str | None:
    if isinstance(value, Syntax) and value in CLOCK_WORDS:
        moment: datetime | None = datetime.now(UTC)
    elif value is None or isinstance(value, Undefined):
        return None
    elif isinstance(value, (list, dict)):
        raise TypeError("a list or object is not a date")
    else:
        moment = read_date(value)
    if moment is None or isinstance(pattern, Undefined):
        return to_text(value)
    pattern = to_text(pattern)
    if _shows_only_the_day(pattern):
        return _formatted_day(moment.date(), pattern)
    if "%s" in pattern:  # the C library would read the time as local
        seconds = str(math.floor(moment.timestamp()))
        pattern = _DATE_DIRECTIVE.sub(lambda match: seconds if match[0] == "%s" else match[0], pattern)
    return moment.strftime(pattern)


_shows_only_the_day = lru_cache(maxsize=64)(re.compile(r"(?:[^%]|%-?[YymdeBbAaF]){,100}").fullmatch)
_formatted_day = lru_cache(maxsize=1024)(Day.strftime)  # it is slow, and a feed's jobs are from few days


def join(value: object, separator: object = " ") -> str:
    items = [] if value is None else _items(value)
    _require_room(sum(len(to_text(item)) for item in items) + len(items) * len(to_text(separator)))
    if not isinstance(separator, Syntax):
        return to_text(separator).join(map(to_text, items))
    if not items and _BETWEEN_ITEMS.fullmatch(separator):
        return NoItems()
    return Fragment([Printed(piece, separator.position) for item in items for piece in (separator, item)][1:])


def replace(value: object, old: object, new: object = "") -> str:
    text, old, new = to_text(value), to_text(old), to_text(new)
    if len(text) * len(new) > MAX_NODE_OUTPUT:
        _require_room(text.count(old) * len(new))
    return text.replace(old, new)


def _require_room(size: int) -> None:
    if size > MAX_NODE_OUTPUT:
        raise ValueError(f"the result would pass the limit of {MAX_NODE_OUTPUT // 1_000_000} MB")


def _on_text(method: Callable[[str], str]) -> Filter:
    return lambda value: method(to_text(value))


def standard_filters(environment: Environment) -> dict[str, Filter]:
    """Each takes the value and then its arguments."""
    conversions = _Conversions(RenderContext(environment.parse("")), values.MISSING.token)
    stock: dict[str, Filter] = {name: partial(each, conversions) for name, each in environment.standard_filters.items()}
    ours: list[Filter] = [
        compact,
        concat,
        date,
        default,
        join,
        replace,
        size,
        sort,
        sort_natural,
        split,
        truncate,
        uniq,
    ]
    filters: dict[str, Filter] = {
        **stock,
        **{name: _on_text(method) for name, method in _ON_TEXT.items()},
        **{each.__name__: each for each in ours},
        "first": lambda value: values.first(value),
        "last": lambda value: values.last(value),
        "map": map_items,
        "round": rounded,
        "slice": sliced,
        "sum": total,
        "truncatewords": truncate_words,
    }
    return filters | {name: _null_for_null_items(filters[name]) for name in _READ_PROPERTIES}
