"""Our filters, and the standard ones where python-liquid is slow or would print Python's `None`."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from liquid import Undefined
from liquid.filter import flatten, sequence_filter

from pipeline_studio.common.documents import decode, encode_sorted
from pipeline_studio.common.limits import MAX_NODE_OUTPUT
from pipeline_studio.common.text.html_text import plain_text, strip_tags
from pipeline_studio.common.text.safe_html import markdown, safe_html
from pipeline_studio.common.text.slugs import slugify
from pipeline_studio.engine.liquid.pattern_filters import regex_extract, regex_replace
from pipeline_studio.engine.liquid.text import Fragment, Json, NoItems, Printed, Syntax, to_json, to_text
from pipeline_studio.engine.liquid.url_filters import add_query, domain, short_hash
from pipeline_studio.jobs.dates import read_date

Filter = Callable[..., Any]

CLOCK_WORDS = ("now", "today")
_BETWEEN_ITEMS = re.compile(r'"\s*,\s*"')
_DATE_DIRECTIVE = re.compile(r"%[%s]")
_TAKE_TEXT = [
    "base64_decode",
    "base64_encode",
    "base64_url_safe_decode",
    "base64_url_safe_encode",
    "escape",
    "escape_once",
    "newline_to_br",
    "split",
    "squish",
    "strip_newlines",
    "truncate",
    "url_decode",
    "url_encode",
]
_TEXT_METHODS: dict[str, Callable[[str], str]] = {
    "capitalize": str.capitalize,
    "downcase": str.lower,
    "upcase": str.upper,
    "strip": str.strip,
    "lstrip": str.lstrip,
    "rstrip": str.rstrip,
}
_TAKE_ONLY_TEXT = ["append", "prepend", "remove", "remove_first", "remove_last", "replace_first", "replace_last"]


def truncate_words(value: object, count: Any = 15, ending: object = "...") -> str:
    if type(count) is Undefined:
        raise TypeError("the number of words is missing")
    text = to_text(value)
    count = max(1, min(int(count), len(text)))
    words = text.split(None, count)
    return " ".join(words[:count]) + (to_text(ending) if len(words) > count else "")


def truncate_bytes(value: object, size: Any) -> str:
    """The longest start of the text that takes at most so many bytes between JSON's quotes."""
    if isinstance(size, Undefined):
        raise TypeError("the number of bytes is missing")
    size = max(0, int(size))
    text = to_text(value)[:size]
    return text[: bisect_right(range(1, len(text) + 1), size + 2, key=lambda end: len(to_json(text[:end])))]


def date(value: object, pattern: object) -> str | None:
    if isinstance(value, Syntax) and value in CLOCK_WORDS:
        moment: datetime | None = datetime.now(UTC)
    elif value is None or isinstance(value, Undefined):
        return None
    elif isinstance(value, list | dict):
        raise TypeError("a list or object is not a date")
    else:
        moment = read_date(value)
    if moment is None or type(pattern) is Undefined:
        return to_text(value)
    pattern = to_text(pattern)
    if "%s" in pattern:  # the C library would read the time as local
        seconds = str(math.floor(moment.timestamp()))
        pattern = _DATE_DIRECTIVE.sub(lambda match: seconds if match[0] == "%s" else match[0], pattern)
    return moment.strftime(pattern)


def join(value: object, separator: object = " ") -> str:
    if isinstance(value, str | dict) or not isinstance(value, Iterable):
        value = [] if value is None else [value]
    items = flatten(value)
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


def uniq(items: Iterable[object], key: object = None) -> list[object]:
    """python-liquid's compares each item with all before it."""
    first: dict[object, object] = {}
    for item in items:
        identity = item if key is None else _property(item, key)
        first.setdefault(
            identity if isinstance(identity, str | int | float) else (encode_sorted(decode(to_json(identity))),), item
        )
    return list(first.values())


def _property(item: Any, key: Any) -> object:
    try:
        return item[key]
    except KeyError:
        return None


def _concatenating(stock: Filter) -> Filter:
    """A short list can hold the same long text many times."""

    def concat(value: object, other: object) -> Any:
        _require_room(len(to_json(value)) + len(to_json(other)))
        return stock(value, other)

    return concat


def _require_room(size: int) -> None:
    if size > MAX_NODE_OUTPUT:
        raise ValueError(f"the result would pass the limit of {MAX_NODE_OUTPUT // 1_000_000} MB")


def _on_text(method: Callable[[str], str]) -> Filter:
    return lambda value: method(to_text(value))


def _coercing(stock: Filter, coerce: Filter) -> Filter:
    def with_text(value: object, *arguments: object, **named: object) -> Any:
        return stock(*coerce(value, arguments), **named)

    with_text.with_environment = getattr(stock, "with_environment", False)  # type: ignore[attr-defined]
    return with_text


def _text_input(value: object, arguments: tuple[object, ...]) -> Iterable[object]:
    return (to_text(value), *arguments)


def _text_everywhere(value: object, arguments: tuple[object, ...]) -> Iterable[object]:
    return map(to_text, (value, *arguments))


def _slicing(stock: Filter) -> Filter:
    def sliced(value: object, start: object, length: object = 1) -> Any:
        if type(value) is str and type(start) is int and type(length) is int and start >= 0:
            return value[start : start + length]
        return stock(value if isinstance(value, list | tuple | range) else to_text(value), start, length)

    return sliced


def our_filters(stock: dict[str, Filter]) -> dict[str, Filter]:
    return {
        **{name: _coercing(stock[name], _text_input) for name in _TAKE_TEXT},
        **{name: _on_text(method) for name, method in _TEXT_METHODS.items()},
        **{name: _coercing(stock[name], _text_everywhere) for name in _TAKE_ONLY_TEXT},
        "slice": _slicing(stock["slice"]),
        "concat": _concatenating(stock["concat"]),
        "uniq": sequence_filter(uniq),
        "date": date,
        "join": join,
        "replace": replace,
        "strip_html": lambda value: strip_tags(to_text(value)),
        "truncatewords": truncate_words,
        "truncate_words": truncate_words,
        "slugify": lambda value: slugify(to_text(value)),
        "plain_text": lambda value: plain_text(to_text(value)),
        "safe_html": lambda value: safe_html(to_text(value)),
        "markdown": lambda value: markdown(to_text(value)),
        "truncate_bytes": truncate_bytes,
        **{each.__name__: each for each in (regex_extract, regex_replace, add_query, domain, short_hash)},
        "json": lambda value: Json(to_json(value).decode()),
        # Data is escaped as it is printed, so these two only have to make it data.
        "json_escape": to_text,
        "escapejs": to_text,
    }
