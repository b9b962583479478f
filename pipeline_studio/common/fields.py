"""Which fields a set of values has, and how often each is filled."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from pipeline_studio.common.limits import MAX_NESTING
from pipeline_studio.common.paths import joined
from pipeline_studio.common.values import is_empty

_MAX_FIELDS = 400


@dataclass
class FieldUse:
    filled: int = 0
    sample: Any = None  # the first value that is not empty


def fields_of(values: Iterable[Any], depth: int = MAX_NESTING) -> dict[str, FieldUse]:
    """By path, parents first. A list of objects is followed into its first item."""
    fields: dict[str, FieldUse] = {}
    for value in values:
        for path, found in _walk(value, "", depth):
            if path in fields or len(fields) < _MAX_FIELDS:
                use = fields.get(path) or fields.setdefault(path, FieldUse())
                if not is_empty(found):
                    use.sample = use.sample if use.filled else found
                    use.filled += 1
    return fields


def _walk(value: Any, prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value, prefix = value[0], f"{prefix}[0]"
    for key, child in value.items() if isinstance(value, dict) else ():
        path = joined(prefix, key)
        yield path, child
        if depth > 1 and (type(child) is dict or type(child) is list):
            yield from _walk(child, path, depth - 1)
