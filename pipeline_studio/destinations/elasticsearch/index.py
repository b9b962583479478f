"""The documents of one Elasticsearch index."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from pipeline_studio.common.documents import Document, encode
from pipeline_studio.common.errors import StopSync, TryAgain
from pipeline_studio.common.retrying import Busy
from pipeline_studio.destinations.base import (
    Delivery,
    Refusals,
    SharedIndex,
    encoded_id,
    without_field,
)
from pipeline_studio.destinations.elasticsearch.api import NO_INDEX, Api, reason
from pipeline_studio.destinations.elasticsearch.index_settings import IndexSettings
from pipeline_studio.destinations.shared.isolation import TRIALS, Isolator
from pipeline_studio.destinations.shared.search_fields import SearchFields
from pipeline_studio.destinations.shared.waiting import with_retries

_MAX_ID_BYTES = 512
_MIN_SPLIT_BATCH = 500
_IDS_PER_PAGE = 5_000
_SCROLL_LIFE = "2m"
_MAPPING_ERRORS = ("document_parsing_exception", "mapper_parsing_exception", "strict_dynamic_mapping_exception")
_MAPPING_ADVICE = ". Change the field in the pipeline or, to keep its new type, rebuild the index"
_INDEX_ERRORS = ("index_closed_exception", "invalid_index_name_exception", "validation_exception")


def _id(key: str) -> str:
    return encoded_id(key, lambda text: len(text.encode()) <= _MAX_ID_BYTES)


class Index(SharedIndex):
    primary_key = "_id"

    def __init__(self, api: Api, name: str, fields: SearchFields) -> None:
        self._api, self._name = api, name
        self._settings = IndexSettings(self._api, name, fields)
        self._isolator = Isolator(self._api.name, self._replace)  # for a request that is too large as a whole

    def configure(self) -> None:
        self._settings.configure()

    def search_fields(self) -> SearchFields:
        return SearchFields(searchable=self._settings.searchable())

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        self._settings.map_ignored_fields(deliveries)
        # The first write goes alone, so that the order of the jobs decides what a new index maps.
        if not self._isolator.has_written or len(deliveries) < _MIN_SPLIT_BATCH:
            return self._isolator.write(deliveries)
        middle = len(deliveries) // 2
        with ThreadPoolExecutor(1) as thread:  # the server gives a request one thread for each shard
            later = thread.submit(self._isolator.write, deliveries[middle:])
            return self._isolator.write(deliveries[:middle]) | later.result()

    def id_of(self, key: str) -> str:
        return _id(key)

    def ids(self) -> Iterator[list[str]]:
        api, client = self._api, self._api.client
        search = partial(client.search, index=self._name, size=_IDS_PER_PAGE, source=False, sort="_doc")
        if not (page := api.call(lambda: search(scroll=_SCROLL_LIFE, allow_partial_search_results=False), NO_INDEX)):
            return
        try:
            while hits := api.field(page, "hits")["hits"]:
                yield [hit["_id"] for hit in hits]
                # Asked twice, a scroll would skip a page.
                page = api.call_once(partial(client.scroll, scroll_id=page["_scroll_id"], scroll=_SCROLL_LIFE))
        finally:
            with suppress(StopSync, TryAgain):  # it expires by itself
                api.call_once(lambda: client.clear_scroll(scroll_id=page["_scroll_id"]))

    def document(self, document_id: str) -> Document | None:
        answer = self._api.call(lambda: self._api.client.mget(index=self._name, ids=[document_id]))
        found: Document | None = self._api.field(answer, "docs")[0].get("_source")
        return found

    def remove_ids(self, ids: Sequence[str]) -> None:
        for cause in self._bulk({each: encode({"delete": {"_id": each}}) for each in ids}).values():
            if cause.get("type") != NO_INDEX:
                raise self._api.error_for(400, cause)

    def holds_any(self, keys: Sequence[str]) -> bool:
        ids = [_id(key) for key in keys]
        answer = self._api.call(lambda: self._api.client.mget(index=self._name, ids=ids, source=False))
        # A shard that cannot answer has not lost anything.
        return any(
            each.get("found") or each.get("error", {}).get("type", NO_INDEX) != NO_INDEX
            for each in self._api.field(answer, "docs")
        )

    def close(self) -> None:
        self._api.close()

    def count(self) -> int | None:
        answer = self._api.call(lambda: self._api.client.count(index=self._name), NO_INDEX)
        return None if answer is None else int(self._api.field(answer, "count"))

    def _replace(self, deliveries: Sequence[Delivery]) -> Refusals:
        causes = self._bulk(
            {key: encode({"index": {"_id": _id(key)}}) + b"\n" + without_field(body, "_id") for key, body in deliveries}
        )
        others = [cause for cause in causes.values() if cause.get("type") not in _MAPPING_ERRORS]
        if (
            not self._isolator.has_written
            and len(others) == len(deliveries) >= TRIALS
            and len(set(map(reason, others))) == 1
        ):
            raise self._api.error_for(400, others[0])  # such as a missing ingest pipeline
        return {
            key: reason(cause) + (_MAPPING_ADVICE if cause.get("type") in _MAPPING_ERRORS else "")
            for key, cause in causes.items()
        }

    def _bulk(self, waiting: dict[str, bytes]) -> dict[str, Document]:
        """Carries out each job's action, resending only the throttled ones. Returns the errors of the refused."""
        causes = {}

        def attempt() -> None:
            actions: Any = list(waiting.values())
            answer = self._api.call_once(lambda: self._api.client.bulk(index=self._name, operations=actions))
            busy = None
            for key, item in zip(list(waiting), self._api.field(answer, "items"), strict=True):
                (outcome,) = item.values()
                if cause := outcome.get("error"):
                    error = self._api.error_for(outcome["status"], cause)
                    if isinstance(error, Busy):
                        busy = error
                        continue
                    if outcome["status"] not in (400, 404, 409) or cause.get("type") in _INDEX_ERRORS:
                        raise error
                    causes[key] = cause
                del waiting[key]
            if busy:
                raise busy

        with_retries(attempt)
        return causes
