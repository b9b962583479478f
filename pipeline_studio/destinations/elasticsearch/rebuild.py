"""Fills a second Elasticsearch index, and points the live name at it."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import StopSync, TryAgain
from pipeline_studio.common.paths import values_at
from pipeline_studio.destinations.base import (
    Connection,
    Rebuild,
)
from pipeline_studio.destinations.elasticsearch.api import NO_INDEX, Api
from pipeline_studio.destinations.elasticsearch.index import Index
from pipeline_studio.destinations.elasticsearch.inheritance import inherited_mappings, inherited_settings, sort_fields
from pipeline_studio.destinations.elasticsearch.mappings import without_obstacles
from pipeline_studio.destinations.shared.search_fields import SearchFields


class AliasRebuild(Rebuild):
    """After the switch the feed's index name is an alias of the fresh index."""

    def __init__(self, api: Callable[[], Api], live: str, fresh: str, fields: SearchFields) -> None:
        self._api, self._live, self._fresh, self._fields = api, live, fresh, fields

    def prepare(self) -> None:
        with closing(self._api()) as api:
            api.call(lambda: api.client.indices.refresh(index=self._live), NO_INDEX)
            _, live = self._behind_live_name(api)
            settings = inherited_settings(live.get("settings", {}))
            mappings = without_obstacles(live.get("mappings", {}), self._fields)
            mappings = inherited_mappings(mappings, sort_fields(settings), partial(self._sample, api))
            api.call(
                lambda: api.client.indices.create(index=self._fresh, settings=settings, mappings=mappings),
                "resource_already_exists_exception",
            )

    def connect(self) -> Connection:
        return Index(self._api(), self._fresh, self._fields)

    def live_count(self) -> int:
        with closing(self._api()) as api:
            api.call(lambda: api.client.indices.refresh(index=self._live), NO_INDEX)
            return Index(api, self._live, self._fields).count() or 0

    def switch(self) -> None:
        with closing(self._api()) as api:
            old, live = self._behind_live_name(api)
            if old == self._fresh:
                return
            api.call(lambda: api.client.indices.refresh(index=self._fresh))
            aliases = {self._live: {}} | live.get("aliases", {})
            actions = [{"add": {"index": self._fresh, "alias": name, **rest}} for name, rest in aliases.items()]
            actions += [{"remove_index": {"index": old}}] if old else []
            answer = api.call_once(lambda: api.client.indices.update_aliases(actions=actions))
            if not answer["acknowledged"]:
                raise TryAgain(f"{api.name} has not confirmed the switch yet")

    def discard(self) -> None:
        with closing(self._api()) as api:
            live = api.call(lambda: api.client.indices.get_alias(index=self._live), NO_INDEX) or {}
            if self._fresh not in live:
                api.call(lambda: api.client.indices.delete(index=self._fresh), NO_INDEX)

    def _sample(self, api: Api, path: str) -> list[Any]:
        """Some of a field's values in the live index."""
        query = {"exists": {"field": path}}
        answer = api.call(lambda: api.client.search(index=self._live, query=query, size=50, source_includes=[path]))
        return [value for hit in api.field(answer, "hits")["hits"] for value in values_at(hit.get("_source"), path)]

    def _behind_live_name(self, api: Api) -> tuple[str | None, Document]:
        indexes = api.call(lambda: api.client.indices.get(index=self._live, flat_settings=True), NO_INDEX) or {}
        if len(indexes) > 1:
            raise StopSync(
                f"“{self._live}” is an alias of several indexes, which a rebuild would delete. Point it at one"
            )
        return next(iter(indexes.items()), (None, {}))
