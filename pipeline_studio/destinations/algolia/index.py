"""The records, search fields and replicas of one Algolia index."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.common.errors import StopSync
from pipeline_studio.destinations.algolia import attributes
from pipeline_studio.destinations.algolia.api import Api, BadRequest
from pipeline_studio.destinations.base import (
    Delivery,
    Refusals,
    SharedIndex,
    with_field,
)
from pipeline_studio.destinations.shared.isolation import BatchRefused, Isolator
from pipeline_studio.destinations.shared.search_fields import SearchFields

_STATED_LIMIT = re.compile(r"size=\d+/(\d+) bytes")
_COUNT_ONLY = {"query": "", "hitsPerPage": 0, "distinct": False, "enableRules": False, "analytics": False}
_ALL_RESPONSE_FIELDS = {"responseFields": ["*"]}  # the index's own setting may leave out the count


def deletion(key: str) -> Document:
    return {"action": "deleteObject", "body": {"objectID": key}}


class Index(SharedIndex):
    primary_key = "objectID"

    def __init__(self, api: Api, name: str, fields: SearchFields, record_limit: int, index_limit: int) -> None:
        self.api, self._client, self._name, self._fields = api, api.client, name, fields
        self._record_limit, self._index_limit = record_limit, index_limit
        self._isolator = Isolator("Algolia", self._replace)

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        return self._isolator.write([Delivery(key, with_field(body, "objectID", key)) for key, body in deliveries])

    def remove_ids(self, ids: Sequence[str]) -> None:
        self.api.wait(self._name, self.enqueue([deletion(each) for each in ids]))

    def ids(self) -> Iterator[list[str]]:
        query: Document = {"attributesToRetrieve": ["objectID"], "hitsPerPage": 1_000}
        while page := self.api.unless_missing(partial(self._client.browse, self._name, query)):
            yield [hit.object_id for hit in page.hits]
            if not page.cursor:
                return
            query = query | {"cursor": page.cursor}

    def document(self, document_id: str) -> Document | None:
        wanted = {"requests": [{"indexName": self._name, "objectID": document_id}]}
        found: Any = self.api.unless_missing(lambda: self._client.get_objects(wanted))
        return found.results[0] if found else None

    def search_fields(self) -> SearchFields:
        return attributes.fields_in(self._name, self.api.settings(self._name) or {})

    def configure(self) -> None:
        if not self._fields.given():
            return
        settings = self.api.settings(self._name) or {}
        changes = attributes.list_changes(settings, self._fields)
        self._change(self._name, changes)
        if self._fields.sortable is not None:
            self._keep_replicas(settings | changes, attributes.sorting_replicas(self._name, self._fields.sortable))

    def replica_warning(self) -> str:
        """Empty unless the replicas that sorting still needs would take the application past its index limit."""
        if not (wanted := attributes.sorting_replicas(self._name, self._fields.sortable or [])):
            return ""
        settings = self.api.settings(self._name) or {}
        existing = {*self.api.index_names(), self._name, *(settings.get("replicas") or ())}
        total = len(existing - attributes.own_replicas(self._name, settings).keys() | wanted.keys())
        if total <= self._index_limit or wanted.keys() <= existing:
            return ""
        return (
            f"Sorting needs {len(wanted)} replicas, which would make {total} indexes, and the limit is "
            f"{self._index_limit}. Choose fewer sortable fields, or raise Index limit to your plan's"
        )

    def _keep_replicas(self, settings: Document, wanted: dict[str, str]) -> None:
        attached = settings.get("replicas") or []
        new = [name for name in wanted if name not in attached]
        dropped = [name for name in attributes.own_replicas(self._name, settings) if name not in wanted]
        if new and (warning := self.replica_warning()):
            raise StopSync(warning)
        for name in new:
            if self.api.settings(name) is not None:
                raise StopSync(
                    f"Sorting needs a replica “{name}”, which would overwrite the index of that name. "
                    "Delete or rename that index"
                )
        if new or dropped:
            self._change(self._name, {"replicas": [name for name in attached if name not in dropped] + new})
        for name in dropped:
            self.api.run_task(name, partial(self._client.delete_index, name))
        for name, rule in wanted.items():
            self._change(name, attributes.replica_changes(self.api.settings(name) or {}, settings, rule))

    def _change(self, name: str, changes: Document) -> None:
        if changes:
            self.api.run_task(name, lambda: self._client.set_settings(name, changes))

    def holds_any(self, keys: Sequence[str]) -> bool:
        wanted = [{"indexName": self._name, "objectID": key, "attributesToRetrieve": ["objectID"]} for key in keys]
        found = self.api.unless_missing(lambda: self._client.get_objects({"requests": wanted}))
        return found is not None and any(found.results)

    def close(self) -> None:
        self._client.close()

    def count(self) -> int | None:
        found = self.api.unless_missing(
            lambda: self._client.search_single_index(self._name, _COUNT_ONLY | _ALL_RESPONSE_FIELDS)
        )
        return None if found is None else found.nb_hits

    def enqueue(self, changes: list[Document]) -> int:
        return self.api.call(lambda: self._client.batch(self._name, {"requests": changes})).task_id

    def _replace(self, records: Sequence[Delivery]) -> Refusals:
        try:
            task_id = self.enqueue([{"action": "updateObject", "body": decode(body)} for _, body in records])
        except BadRequest as error:
            raise BatchRefused(str(error), self._oversized(records, str(error))) from None
        self.api.wait(self._name, task_id)
        return {}

    def _oversized(self, records: Sequence[Delivery], detail: str) -> Refusals:
        """Algolia names one at a time, so the others are found by measuring."""
        if "is too big" not in detail:
            return {}
        limit = int(stated[1]) if (stated := _STATED_LIMIT.search(detail)) else self._record_limit
        advice = "Shorten it in the pipeline" + ("" if stated else ", or raise Record limit to your plan's")
        return {
            key: f"the record is too big for Algolia: {len(body):,} bytes, and the limit is {limit:,}. {advice}"
            for key, body in records
            if len(body) > limit
        }
