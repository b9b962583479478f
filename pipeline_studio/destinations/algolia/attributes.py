"""Search fields as Algolia's settings. An index has one order, so each way to sort is a replica."""

import re

from pipeline_studio.common.documents import Document
from pipeline_studio.destinations.shared.search_fields import SearchFields

_LISTS = {"searchable": "searchableAttributes", "filterable": "attributesForFaceting"}
_MODIFIED = re.compile(r"(?:ordered|unordered|searchable|filterOnly|afterDistinct)\((.*)\)")
_DEFAULT_RANKING = ["typo", "geo", "words", "filters", "proximity", "attribute", "exact", "custom"]


def _bare(entry: str) -> str:
    return _bare(inner[1]) if (inner := _MODIFIED.fullmatch(entry)) else entry


def _names(entries: list[str] | None) -> list[str]:
    return [_bare(each.strip()) for entry in entries or () for each in entry.split(",")]


def fields_in(index: str, settings: Document) -> SearchFields:
    lists = {role: _names(settings.get(name)) for role, name in _LISTS.items()}
    return SearchFields(**lists, sortable=list(dict.fromkeys(own_replicas(index, settings).values())))


def own_replicas(index: str, settings: Document) -> dict[str, str]:
    """By name, the field of each replica that is named as `sorting_replicas` names them."""
    pattern = re.compile(rf"{re.escape(index)}_sorted_by_(.+)_(?:asc|desc)")
    return {name: found[1] for name in settings.get("replicas") or () if (found := pattern.fullmatch(name))}


def sorting_replicas(index: str, sortable: list[str]) -> dict[str, str]:
    """By name, the first ranking rule of each."""
    return {f"{index}_sorted_by_{path}_{way}": f"{way}({path})" for path in sortable for way in ("asc", "desc")}


def list_changes(settings: Document, fields: SearchFields) -> Document:
    """A field that stays keeps its modifiers, as in unordered(title)."""
    changes = {}
    for role, name in _LISTS.items():
        wanted, present = fields.given().get(role), _names(settings.get(name))
        if wanted is not None and (wanted != present if role == "searchable" else set(wanted) != set(present)):
            entries = {_bare(entry): entry for entry in settings.get(name) or ()}
            changes[name] = [entries.get(path, path) for path in wanted]
    return changes


def replica_changes(replica: Document, primary: Document, rule: str) -> Document:
    wanted = {name: primary.get(name) or [] for name in _LISTS.values()}
    wanted["ranking"] = [rule, *(each for each in primary.get("ranking") or _DEFAULT_RANKING if each != rule)]
    return {name: value for name, value in wanted.items() if (replica.get(name) or []) != value}
