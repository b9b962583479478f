"""What a mapping needs for a field to be searched, filtered or sorted by.

The server's own guesses serve all three: text gets a `keyword` subfield. Only a chosen mapping can stand in the way.
"""

import re
from copy import deepcopy
from typing import Any

from pipeline_studio.common.documents import Document
from pipeline_studio.destinations.shared.search_fields import SearchFields

_TEXT_TYPES = ("text", "match_only_text", "search_as_you_type")
# Not the limit that the server guesses, or a rebuild would take the mapping for a guess and drop it.
_KEYWORD = {"keyword": {"type": "keyword", "ignore_above": 1024}}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d[\d:.]*(Z|[+-]\d\d:\d\d)?)?")


GUESSED_TEXT = {"type": "text", "fields": {"keyword": {"type": "keyword", "ignore_above": 256}}}
GUESSED_NUMBER = {"type": "double", "meta": {"guessed_by": "pipeline-studio"}}
UNINDEXED_OBJECT = {"type": "object", "dynamic": False}
# They correct the server's guesses. `extra` holds whatever a source had, so its fields have no fixed type or number.
_DEFAULT_TEMPLATES = {
    "default:extra": {"path_match": "extra", "match_mapping_type": "object", "mapping": UNINDEXED_OBJECT},
    "default:whole": {"match_mapping_type": "long", "mapping": GUESSED_NUMBER},
    "default:decimal": {"match_mapping_type": "double", "mapping": GUESSED_NUMBER},
    "default:text": {
        "match_pattern": "regex",
        "match": "^(id|title|description|name|tags)$",
        "match_mapping_type": "date",
        "mapping": GUESSED_TEXT,
    },
}


def is_dynamic(mappings: Document) -> bool:
    return str(mappings.get("dynamic", True)).lower() == "true"


def missing_defaults(mappings: Document, fields: SearchFields) -> Document:
    """What to add to a mapping. It affects only new fields, and the owner's templates come first."""
    if not is_dynamic(mappings):
        return {}
    changes: Document = {}
    templates = mappings.get("dynamic_templates", [])
    names = {name for each in templates for name in each}
    if missing := [{name: template} for name, template in _DEFAULT_TEMPLATES.items() if name not in names]:
        changes["dynamic_templates"] = templates + missing
    is_chosen = any(path.startswith("extra.") for path in fields.roles_by_path())
    if is_chosen and "extra" not in mappings.get("properties", {}):  # so that `is_ignored` sees it before any write
        changes["properties"] = {"extra": UNINDEXED_OBJECT}
    return changes


def _lookup(mappings: Document, path: str) -> tuple[list[Document], Document | None]:
    """The mapped objects above a field, from the root down, and the field if it is mapped."""
    parents = [mappings]
    for key in path.split("."):
        if key not in parents[-1].get("properties", {}):
            return parents, None
        parents.append(parents[-1]["properties"][key])
    return parents[:-1], parents[-1]


def _lacks_keyword(field: Document) -> bool:
    subfields = field.get("fields", {}).values()
    has_one = field.get("fielddata") or any(each.get("type") == "keyword" for each in subfields)
    return field.get("type") in _TEXT_TYPES and not has_one


def obstacle(mappings: Document, path: str, role: str) -> str | None:
    parents, field = _lookup(mappings, path)
    if any(each.get("enabled") is False for each in [*parents, field or {}]):
        return "its mapping is not enabled"
    if field is None:
        return None
    if "properties" in field:
        return "it is mapped as an object, and only the fields inside one can be chosen"
    if role == "searchable":
        return "it is mapped with index: false" if field.get("index") is False else None
    if _lacks_keyword(field):
        return "it is mapped as text with no keyword subfield"
    is_columnless = field.get("doc_values") is False and field.get("type") not in _TEXT_TYPES
    return "it is mapped with doc_values: false" if is_columnless else None


def is_ignored(mappings: Document, path: str) -> bool:
    """Whether the field is not mapped, and the server will not guess."""
    parents, field = _lookup(mappings, path)
    dynamic = next((each["dynamic"] for each in reversed(parents) if "dynamic" in each), True)
    return field is None and str(dynamic).lower() in ("false", "strict")


def mapping_for(mappings: Document, path: str, value: Any) -> Document:
    """The properties that add an ignored field with values like this one."""
    field: Document = {"type": "text", "fields": _KEYWORD}
    if isinstance(value, int | float):
        field = {"type": "boolean" if isinstance(value, bool) else "double"}
    elif _ISO_DATE.fullmatch(value):
        field = {"type": "date"}
    *above, name = path.split(".")
    properties = {name: field}
    while above:
        parent = _lookup(mappings, ".".join(above))[1] or {}
        properties = {above.pop(): {"type": parent.get("type", "object"), "properties": properties}}
    return properties


def without_obstacles(mappings: Document, fields: SearchFields) -> Document:
    """For a fresh index: a mapping cannot be changed under documents."""
    mappings = deepcopy(mappings)
    for path, roles in fields.roles_by_path().items():
        parents, field = _lookup(mappings, path)
        for each in [*parents, field or {}]:
            each.pop("enabled", None)
        if field and "searchable" in roles:
            field.pop("index", None)
        if field and roles != ["searchable"]:
            field.pop("doc_values", None)
            if _lacks_keyword(field):
                field["fields"] = field.get("fields", {}) | _KEYWORD
    return mappings
