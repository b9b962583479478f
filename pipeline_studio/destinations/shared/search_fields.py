"""The fields that visitors search, filter and sort by. Search engines name them with dots, straight through lists."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field

from pipeline_studio.common.paths import flattened, parse_path
from pipeline_studio.common.settings import widget


def _dotted(text: str) -> str:
    keys = [segment for segment in parse_path(text) if segment is not ...]
    if not keys or not all(isinstance(key, str) and _is_nameable(key) for key in keys):
        raise ValueError(
            f"an index cannot name “{text}”. Write locations.city for every item of a list; "
            "give one item, or a key with dots, brackets or stars, a field of its own in the pipeline"
        )
    return ".".join(map(str, keys))


def _is_nameable(key: str) -> bool:
    return key != "" and key == key.strip() and key.isprintable() and set(key).isdisjoint(".[]*")


FieldName = Annotated[str, AfterValidator(_dotted)]
FieldList = Annotated[
    list[FieldName],
    Field(max_length=100),
    AfterValidator(lambda paths: list(dict.fromkeys(paths))),
]


HIDDEN = widget("hidden")  # the Search fields dialog sets them, not the feed form


class SearchFields(NamedTuple):
    """None leaves that list of the index alone. An empty `searchable` means every field."""

    searchable: list[str] | None = None
    filterable: list[str] | None = None
    sortable: list[str] | None = None

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> SearchFields:
        return cls(*map(settings.get, ROLES))

    def given(self) -> dict[str, list[str]]:
        return {role: paths for role, paths in self._asdict().items() if paths is not None}

    def roles_by_path(self) -> dict[str, list[str]]:
        roles: dict[str, list[str]] = {}
        for role, paths in self.given().items():
            for path in paths:
                roles.setdefault(path, []).append(role)
        return roles


ROLES = SearchFields._fields


def leaves(value: object, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each path that an index can name, with each value there that is not an object."""
    for item in flattened(value):
        if not isinstance(item, dict):
            yield path, item
            continue
        for key, child in item.items():
            if _is_nameable(key):
                yield from leaves(child, f"{path}.{key}" if path else key)
