"""What a fresh Elasticsearch index inherits from the live one."""

from collections.abc import Iterator

from pipeline_studio.common.documents import Document

_OF_ONE_INDEX = (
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
# The server does not say which mappings it guessed. These are the ones that it guesses.
_GUESSES = (
    {"type": "text", "fields": {"keyword": {"type": "keyword", "ignore_above": 256}}},
    {"type": "long"},
    {"type": "boolean"},
    {"type": "date"},
    {"type": "date", "format": "yyyy/MM/dd HH:mm:ss||yyyy/MM/dd||epoch_millis"},
    {"type": "date", "format": "yyyy/MM/dd HH:mm:ss||yyyy/MM/dd"},
    {"type": "object"},
)
_DECIMAL = {"type": "float"}


def inherited_settings(flat_settings: Document) -> Document:
    return {name: value for name, value in flat_settings.items() if not name.startswith(_OF_ONE_INDEX)}


def inherited_mappings(mappings: Document) -> Document:
    """Without what was guessed. A chosen field inside a plain object becomes a dynamic template,
    which still applies to that field but does not force its parent to stay an object."""
    if str(mappings.get("dynamic", True)).lower() != "true":
        return mappings
    properties, templates = {}, {}
    for path, field in _fields(mappings.get("properties", {})):
        if field == _DECIMAL:  # or a whole number that came first would make it a field of integers
            templates[f"kept:{path}"] = {"path_match": path, "match_mapping_type": "long", "mapping": field}
        elif field in _GUESSES:
            continue
        elif "." in path and field.get("type") != "alias":
            templates[f"kept:{path}"] = {"path_match": path, "mapping": field}
        else:
            properties[path] = field
    earlier = [each for each in mappings.get("dynamic_templates", []) if templates.keys().isdisjoint(each)]
    kept = [{name: template} for name, template in templates.items()]
    return mappings | {"properties": properties, "dynamic_templates": kept + earlier}


def _fields(properties: Document, prefix: str = "") -> Iterator[tuple[str, Document]]:
    for name, field in properties.items():
        if field.keys() == {"properties"}:
            yield from _fields(field["properties"], f"{prefix}{name}.")
        else:
            yield prefix + name, field
