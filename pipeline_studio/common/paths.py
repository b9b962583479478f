"""Field paths: `company.name`, `locations[0].city`, `locations[*].city` and `["odd.key"]`."""

import json
import re
from collections.abc import Callable, Collection
from functools import lru_cache
from types import EllipsisType
from typing import Any

from pipeline_studio.common.limits import MAX_NESTING
from pipeline_studio.common.values import is_empty

Segment = str | int | EllipsisType  # a key, a list position, or every item
Path = tuple[Segment, ...]

_MISSING = object()
_SEGMENT = re.compile(
    r"""(?:^|(?!^)\.)(?P<key>[^.\[\]]+)
      | \[(?P<index>-?[0-9]{1,9})\]
      | \[(?P<every>\*)\]
      | \.?\[(?P<quoted>"(?:[^"\\]|\\["\\/bfnrt])*")\]
      | \.?\['(?P<single_quoted>[^']*)'\]""",
    re.VERBOSE,
)


@lru_cache(maxsize=1024)
def parse_path(text: str) -> Path:
    text = text.strip()
    if not text:
        raise ValueError("enter a field, such as company.name")
    segments: list[Segment] = []
    position = 0
    while position < len(text):
        match = _SEGMENT.match(text, position)
        if not match:
            raise ValueError(
                f"“{text}” is not a path (see character {position + 1}). "
                'Write company.name, locations[0].city, locations[*].city or ["odd.key"]'
            )
        segments.append(_segment(match))
        position = match.end()
    if len(segments) > MAX_NESTING:
        raise ValueError(f"a path can have at most {MAX_NESTING} parts")
    return tuple(segments)


def _segment(match: re.Match[str]) -> Segment:
    if match["every"]:
        return ...
    if match["index"]:
        return int(match["index"])
    if match["quoted"]:
        return str(json.loads(match["quoted"], strict=False))
    return match["key"] or match["single_quoted"]


def read_path(value: Any, path: Path, any_case: bool = False, missing: Any = None) -> Any:
    """The value at the path, or `missing`. The first key, as it may be a table's column, matches in any case.

    With `any_case` all keys do.
    """
    for depth, segment in enumerate(path):
        if isinstance(segment, str):
            if not isinstance(value, dict):
                return missing
            if segment not in value and (any_case or not depth):
                segment = key_like(segment, value)
            value = value.get(segment, missing)
        elif not isinstance(value, list):
            return missing
        elif isinstance(segment, int):
            value = value[segment] if -len(value) <= segment < len(value) else missing
        else:
            rest = path[depth + 1 :]
            found = [read_path(item, rest, any_case, missing) for item in value]
            return [each for inner in found if inner is not missing for each in inner] if ... in rest else found
    return value


def key_like(name: str, keys: Collection[str]) -> str:
    """The key that is the name, or else one that differs only in case and outer spaces, or else the name."""
    if name not in keys:
        wanted = name.casefold()
        for key in keys:
            if key.strip().casefold() == wanted:
                return key
    return name


def leads_somewhere(value: Any, path: Path, any_case: bool = False) -> bool:
    """Whether the value has this field, even if it holds null. In a list, any item may have it."""
    path = tuple(segment if isinstance(segment, str) else ... for segment in path)
    found = read_path(value, path, any_case, _MISSING)
    return found is not _MISSING and (... not in path or any(each is not _MISSING for each in found))


def values_at(document: object, dotted: str) -> list[Any]:
    """The non-empty values of a field as search engines name it: `locations.city` goes straight through lists."""
    values = [document]
    for key in dotted.split("."):
        values = [item for each in values if isinstance(each, dict) for item in flattened(each.get(key))]
    return [value for value in values if not is_empty(value)]


def flattened(value: object) -> list[Any]:
    return [item for each in value for item in flattened(each)] if isinstance(value, list) else [value]


def reader(text: str) -> Callable[[Any], Any]:
    path = parse_path(text)
    if not all(isinstance(segment, str) for segment in path):
        return lambda value: read_path(value, path)

    def read(value: Any) -> Any:
        try:  # most fields are there, and spelled the same
            found = value
            for key in path:
                found = found[key]
            return found
        except KeyError, TypeError:
            return read_path(value, path)

    return read


def with_value(container: Any, path: Path, value: Any) -> Any:
    """A copy of the container with the value at the path. Only the containers on the path are copied."""
    if not path:
        return value
    head, rest = path[0], path[1:]
    if isinstance(head, int):
        items = list(container) if isinstance(container, list) else []
        items += [None] * (head + 1 - len(items))
        items[head] = with_value(items[head], rest, value)
        return items
    fields: dict[Any, Any] = container.copy() if isinstance(container, dict) else {}
    fields[head] = with_value(fields.get(head), rest, value) if rest else value
    return fields


def path_text(path: Path) -> str:
    text = ""
    for segment in path:
        text = joined(text, segment) if isinstance(segment, str) else f"{text}[{'*' if segment is ... else segment}]"
    return text


@lru_cache(maxsize=4096)
def joined(prefix: str, key: str) -> str:
    """The path of a key inside the value at `prefix`."""
    if not re.fullmatch(r"[^\W\d][\w-]*", key):
        return f"{prefix}[{json.dumps(key, ensure_ascii=False)}]"
    return f"{prefix}.{key}" if prefix else key
