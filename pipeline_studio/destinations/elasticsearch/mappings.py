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


def _way_to(mappings: Document, path: str) -> tuple[list[Document], Document | None]:
    """The mapped objects above a field, from the root down, and the field if it is mapped."""
    way = [mappings]
    for key in path.split("."):
        if key not in way[-1].get("properties", {}):
            return way, None
        way.append(way[-1]["properties"][key])
    return way[:-1], way[-1]


def _lacks_keyword(field: Document) -> bool:
    subfields = field.get("fields", {}).values()
    has_one = field.get("fielddata") or any(each.get("type") == "keyword" for each in subfields)
    return field.get("type") in _TEXT_TYPES and not has_one


def obstacle(mappings: Document, path: str, role: str) -> str | None:
    parents, field = _way_to(mappings, path)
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
    parents, field = _way_to(mappings, path)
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
        parent = _way_to(mappings, ".".join(above))[1] or {}
        properties = {above.pop(): {"type": parent.get("type", "object"), "properties": properties}}
    return properties


def without_obstacles(mappings: Document, fields: SearchFields) -> Document:
    """For a fresh index: a mapping cannot be changed under documents."""
    mappings = deepcopy(mappings)
    for path, roles in fields.roles_by_path().items():
        parents, field = _way_to(mappings, path)
        for each in [*parents, field or {}]:
            each.pop("enabled", None)
        if field and "searchable" in roles:
            field.pop("index", None)
        if field and roles != ["searchable"]:
            field.pop("doc_values", None)
            if _lacks_keyword(field):
                field["fields"] = field.get("fields", {}) | _KEYWORD
    return mappings
