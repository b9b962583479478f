"""What a fresh Elasticsearch index inherits from the live one."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from pipeline_studio.common.documents import Document
from pipeline_studio.common.paths import flattened
from pipeline_studio.destinations.elasticsearch.mappings import (
    GUESSED_NUMBER,
    GUESSED_TEXT,
    UNINDEXED_OBJECT,
    is_dynamic,
)

_NOT_COPIED = (
    "index.uuid",
    "index.creation_date",
    "index.provided_name",
    "index.version.",
    "index.history.uuid",
    "index.blocks.",
    "index.resize.",
    "index.shrink.",
    "index.routing.allocation.initial_recovery.",
    "index.verified_before_close",
    "index.remote_store.",
)
_DATE_FORMATS = ("yyyy/MM/dd HH:mm:ss||yyyy/MM/dd||epoch_millis", "yyyy/MM/dd HH:mm:ss||yyyy/MM/dd")
_ALWAYS_GUESSED = (
    GUESSED_TEXT,
    GUESSED_NUMBER,
    {"type": "object"},
    *({"type": "date", "format": each} for each in _DATE_FORMATS),
)
# The server does not say which mappings it guessed. It guesses each of these types only from such a value.
_GUESSED_FROM: dict[str, Callable[[object], object]] = {
    "long": lambda value: isinstance(value, int | float) and abs(value) <= 2**53,  # beyond that, a double loses digits
    "float": lambda value: type(value) in (int, float),
    "boolean": lambda value: type(value) is bool,
    "date": lambda value: isinstance(value, str) and not value.isdigit(),
}


def inherited_settings(flat_settings: Document) -> Document:
    return {name: value for name, value in flat_settings.items() if not name.startswith(_NOT_COPIED)}


def sort_fields(flat_settings: Document) -> list[str]:
    return flattened(flat_settings.get("index.sort.field", []))


def inherited_mappings(mappings: Document, sorted_by: list[str], sample: Callable[[str], list[Any]]) -> Document:
    """Without what was guessed. A chosen field inside a plain object becomes a dynamic template,
    which still applies to that field but does not force its parent to stay an object."""
    if not is_dynamic(mappings):
        return mappings
    required = [*sorted_by, *_alias_targets(mappings)]  # these must be mapped when the index is created
    properties, templates = {}, {}
    for path, field in _fields(mappings.get("properties", {})):
        if field.get("type") == "alias" or any(f"{each}.".startswith(f"{path}.") for each in required):
            properties[path] = field
        elif _is_guessed(field, partial(sample, path)):
            if field == {"type": "date"}:  # if it was chosen after all, epoch numbers must stay dates
                templates[f"kept:{path}"] = {"path_match": path, "match_mapping_type": "long", "mapping": field}
        elif "." in path and not path.startswith("extra."):
            templates[f"kept:{path}"] = {"path_match": path, "mapping": field}
        else:
            properties[path] = field
    if any(path.startswith("extra.") for path in properties):
        properties["extra"] = UNINDEXED_OBJECT
    earlier = [each for each in mappings.get("dynamic_templates", []) if templates.keys().isdisjoint(each)]
    kept = [{name: template} for name, template in templates.items()]
    return mappings | {"properties": properties, "dynamic_templates": kept + earlier}


def _is_guessed(field: Document, sample: Callable[[], list[Any]]) -> bool:
    if field.keys() != {"type"} or field["type"] not in _GUESSED_FROM:
        return field in _ALWAYS_GUESSED
    return all(map(_GUESSED_FROM[field["type"]], sample()))


def _alias_targets(field: Document) -> Iterator[str]:
    if field.get("type") == "alias":
        yield field["path"]
    for child in field.get("properties", {}).values():
        yield from _alias_targets(child)


def _fields(properties: Document, prefix: str = "") -> Iterator[tuple[str, Document]]:
    for name, field in properties.items():
        if field.keys() == {"properties"}:
            yield from _fields(field["properties"], f"{prefix}{name}.")
        else:
            yield prefix + name, field
