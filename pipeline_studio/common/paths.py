"""Field paths: `company.name`, `locations[0].city`, `locations[*].city` and `["odd.key"]`."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from types import EllipsisType
from typing import Any

from pipeline_studio.common.documents import Document
from pipeline_studio.common.limits import MAX_NESTING

Segment = str | int | EllipsisType  # a key, a list position, or every item
Path = tuple[Segment, ...]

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


def read_path(value: Any, path: Path) -> Any:
    """The value at the path, or None where there is none."""
    for depth, segment in enumerate(path):
        if isinstance(segment, str):
            if not isinstance(value, dict):
                return None
            value = value.get(segment)
        elif not isinstance(value, list):
            return None
        elif isinstance(segment, int):
            value = value[segment] if -len(value) <= segment < len(value) else None
        else:
            return _read_each(value, path[depth + 1 :])
    return value


def _read_each(items: list[Any], path: Path) -> list[Any]:
    found = [read_path(item, path) for item in items]
    if ... in path:
        return [value for values in found if values for value in values]
    return found


def reader(text: str) -> Callable[[Any], Any]:
    path = parse_path(text)
    return lambda value: read_path(value, path)


def with_value(container: Any, path: Path, value: Any) -> Any:
    """A copy of the container with the value at the path. Only the way to it is copied."""
    if not path:
        return value
    head, rest = path[0], path[1:]
    if isinstance(head, int):
        items = list(container) if isinstance(container, list) else []
        items += [None] * (head + 1 - len(items))
        items[head] = with_value(items[head], rest, value)
        return items
    fields: Document = dict(container) if isinstance(container, dict) else {}
    fields[str(head)] = with_value(fields.get(str(head)), rest, value)
    return fields


def path_text(path: Path) -> str:
    text = ""
    for segment in path:
        text = joined(text, segment) if isinstance(segment, str) else f"{text}[{'*' if segment is ... else segment}]"
    return text


def leads_somewhere(value: Any, path: Path) -> bool:
    """Whether the value has this field, even if it holds null."""
    if not path:
        return True
    head, rest = path[0], path[1:]
    if isinstance(head, str):
        return isinstance(value, dict) and head in value and leads_somewhere(value[head], rest)
    return isinstance(value, list) and any(leads_somewhere(item, rest) for item in value)


@lru_cache(maxsize=4096)
def joined(prefix: str, key: str) -> str:
    """The path of a key inside the value at `prefix`."""
    if not re.fullmatch(r"[^\W\d][\w-]*", key):
        return f"{prefix}[{json.dumps(key, ensure_ascii=False)}]"
    return f"{prefix}.{key}" if prefix else key
