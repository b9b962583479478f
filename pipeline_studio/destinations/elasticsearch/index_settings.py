"""Keeps an Elasticsearch index in line with a destination's search fields."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.common.errors import StopSync
from pipeline_studio.common.paths import values_at
from pipeline_studio.destinations.base import Delivery
from pipeline_studio.destinations.elasticsearch.api import NO_INDEX, Api
from pipeline_studio.destinations.elasticsearch.mappings import is_ignored, mapping_for, missing_defaults, obstacle
from pipeline_studio.destinations.shared.search_fields import SearchFields

_DEFAULT_FIELD = "index.query.default_field"
_FORBIDDEN = "security_exception"
_DOCUMENTS_PROBED = 500


class IndexSettings:
    def __init__(self, api: Api, name: str, fields: SearchFields) -> None:
        self._api, self._name, self._fields = api, name, fields

    def searchable(self) -> list[str]:
        return next(map(_searchable, self._indexes()), [])

    def configure(self) -> None:
        api, wanted = self._api, self._fields.searchable
        if not self._fields.given():
            with suppress(StopSync):  # a key that may only write must keep working
                self._add_defaults()
            return
        self._add_defaults()
        indexes = self._indexes()
        for index in indexes:
            self._check(index["mappings"])
        if wanted is not None and any(set(_searchable(index)) != set(wanted) for index in indexes):
            # A field that stays keeps its boost, as in title^3.
            boosted = {each.partition("^")[0]: each for each in _default_fields(indexes[0])}
            change = {_DEFAULT_FIELD: [boosted.get(path, path) for path in wanted] or None}
            api.call(lambda: api.client.indices.put_settings(index=self._name, settings=change))

    def map_ignored_fields(self, deliveries: Sequence[Delivery]) -> None:
        """Where the server does not guess, the first value to come tells a chosen field's type."""
        for path, mappings in list(self._ignored.items()):
            values = (value for _, body in deliveries for value in values_at(decode(body), path))
            if (first := next((each for each in values if not isinstance(each, dict)), None)) is not None:
                properties = mapping_for(mappings, path, first)
                self._api.call(partial(self._api.client.indices.put_mapping, index=self._name, properties=properties))
                del self._ignored[path]

    def _add_defaults(self) -> None:
        api, indices = self._api, self._api.client.indices
        if not (found := api.call(lambda: indices.get_mapping(index=self._name), NO_INDEX, _FORBIDDEN)):
            mappings = missing_defaults({}, self._fields)
            api.call(lambda: indices.create(index=self._name, mappings=mappings), "resource_already_exists_exception")
        for name, index in (found or {}).items():
            if changes := missing_defaults(api.field(index, "mappings"), self._fields):
                api.call(partial(indices.put_mapping, index=name, **changes))

    def _check(self, mappings: Document) -> None:
        for path, roles in self._fields.roles_by_path().items():
            for role in roles:
                if cause := obstacle(mappings, path, role):
                    raise self._prevented(path, role, cause)
            if is_ignored(mappings, path) and self._is_in_documents(path):
                raise self._prevented(path, roles[0], "its documents were written while it was not mapped")

    @cached_property
    def _ignored(self) -> dict[str, Document]:
        """By path, the mappings that lack it. A cluster's workers write without calling `configure`."""
        paths = self._fields.roles_by_path()
        every = [index["mappings"] for index in self._indexes()] if paths else []
        return {path: mappings for mappings in every for path in paths if is_ignored(mappings, path)}

    def _is_in_documents(self, path: str) -> bool:
        api = self._api
        answer = api.call(lambda: api.client.search(index=self._name, size=_DOCUMENTS_PROBED, source_includes=[path]))
        return any(values_at(hit.get("_source"), path) for hit in api.field(answer, "hits")["hits"])

    def _prevented(self, path: str, role: str, cause: str) -> StopSync:
        return StopSync(
            f"“{path}” cannot be {role} in the index “{self._name}”: {cause}. "
            f"Use Rebuild index (sync --rebuild), or take it out of the {role} fields"
        )

    def _indexes(self) -> list[Document]:
        """Several, behind an alias."""
        found = self._api.call(lambda: self._api.client.indices.get(index=self._name, flat_settings=True), NO_INDEX)
        return list((found or {}).values())


def _default_fields(index: Document) -> list[str]:
    listed = index["settings"].get(_DEFAULT_FIELD, [])
    return [each for each in (listed.split(",") if isinstance(listed, str) else listed) if each != "*"]


def _searchable(index: Document) -> list[str]:
    return [each.partition("^")[0] for each in _default_fields(index)]
