import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from algoliasearch.http.api_response import ApiResponse
from algoliasearch.http.exceptions import AlgoliaUnreachableHostException, RequestException
from algoliasearch.http.hosts import Host, HostsCollection
from algoliasearch.http.retry import RetryStrategy
from algoliasearch.http.transporter_sync import TransporterSync
from algoliasearch.search.client import SearchClientSync
from algoliasearch.search.config import SearchConfig
from pydantic import Field, SecretStr, field_validator

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.common.errors import StopSync, TryAgain
from pipeline_studio.common.retrying import Busy, is_busy
from pipeline_studio.common.settings import Key, WebAddress, widget
from pipeline_studio.destinations.algolia import attributes
from pipeline_studio.destinations.base import (
    Connection,
    Delivery,
    Destination,
    Limits,
    Rebuild,
    Refusals,
    SharedIndex,
    fresh_index_name,
    holding,
    unused_id,
    with_field,
)
from pipeline_studio.destinations.shared.isolation import BatchRefused, Isolator
from pipeline_studio.destinations.shared.search_fields import FieldList, SearchFields
from pipeline_studio.destinations.shared.waiting import await_task, with_retries

_STATED_LIMIT = re.compile(r"size=\d+/(\d+) bytes")
_COUNT_ONLY = {"query": "", "hitsPerPage": 0, "distinct": False, "enableRules": False, "analytics": False}

T = TypeVar("T")


class AlgoliaDestination(Destination):
    """An index in your Algolia application. It is created if it does not exist."""

    label = "Algolia"
    limits = Limits(batch_documents=1_000, batch_bytes=8_000_000)
    can_rebuild = can_take_over = True

    app_id: str = Field(pattern=r"^[A-Za-z0-9]{1,50}$", title="Application ID")
    api_key: Key = Field(
        title="API key",
        description="Needs search, addObject and deleteObject; to find leftovers, browse; for search fields or a "
        "rebuild, settings, editSettings and deleteIndex, and access to indexes that start with this one's name.",
    )
    index: str = Field(
        pattern=r"^[^\s*,/]([^*,/\n]{0,198}[^\s*,/])?$",
        title="Index",
        json_schema_extra=widget("text", placeholder="jobs"),
    )
    record_limit: int = Field(
        10_000,
        ge=1,
        title="Record limit",
        description="In bytes: 10000 on the free plan, 100000 on paid ones. The editor warns of larger documents.",
    )
    url: WebAddress | None = Field(None, title="Proxy URL", description="Leave it empty to reach Algolia directly.")
    searchable: FieldList | None = Field(None, description="The weightiest first. With none, every field is searched.")
    filterable: FieldList | None = Field(None, description="The attributes for faceting.")
    sortable: FieldList | None = Field(
        None,
        description="Each field makes two replicas, whose records Algolia bills. Use numbers, such as timestamps.",
    )

    @field_validator("api_key")
    @classmethod
    def _not_blank(cls, key: SecretStr) -> SecretStr:
        if not key.get_secret_value():
            raise ValueError("this is required; fill it in")
        return key

    def address(self) -> str:
        return f"algolia:{self.app_id.upper()}/{self.index}"

    def connect(self) -> Connection:
        index = _Index(self, self.index)
        index.holds_any([unused_id()])  # a wrong key shows before any job is run
        return index

    def check(self) -> str:
        with closing(_Index(self, self.index)) as index:
            count = index.count()
            found = holding(f"The index “{self.index}”", count)
            if count is None:
                return f"{found} The key may search it; trying a write would have created it."
            index.enqueue([_deletion(unused_id())])
        return found

    def document_limit(self) -> int:
        return self.record_limit

    def rebuild(self, tag: str) -> Rebuild:
        return _Rebuild(self, fresh_index_name(self.index, tag))


class _HeedingRetryAfter(RetryStrategy):
    """The client's own errors do not carry the header."""

    def decide(self, host: Host, response: ApiResponse[Any]) -> str:
        if response.status_code == 429:
            raise Busy(
                f"Algolia failed for now: {response.raw_data!s:.400}", (response.headers or {}).get("retry-after")
            )
        return super().decide(host, response)


class _Transporter(TransporterSync):
    def __init__(self, config: SearchConfig) -> None:
        super().__init__(config)
        self._retry_strategy = _HeedingRetryAfter()


class _Index(SharedIndex):
    primary_key = "objectID"

    def __init__(self, settings: AlgoliaDestination, name: str) -> None:
        self._name, self._record_limit = name, settings.record_limit
        self._fields = SearchFields.of(dict(settings))
        if name != settings.index:  # a fresh index takes on the live one's replicas at the switch
            self._fields = self._fields._replace(sortable=None)
        self._config = SearchConfig(settings.app_id, settings.api_key.get_secret_value())
        self._config.read_timeout, self._config.write_timeout = 30_000, 120_000
        self._config.max_rate_limit_retries = 0  # the client would sleep for as long as it is told to
        if settings.url:
            url = urlsplit(settings.url)
            self._config.hosts = HostsCollection([Host(url.netloc + url.path.rstrip("/"), scheme=url.scheme)])
            self._config.proxies = {}
        self.client = SearchClientSync.create_with_config(self._config, _Transporter(self._config))
        self._isolator = Isolator("Algolia", self._replace)

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        return self._isolator.write([Delivery(key, with_field(body, "objectID", key)) for key, body in deliveries])

    def remove_ids(self, ids: Sequence[str]) -> None:
        self._confirm(self.enqueue([_deletion(each) for each in ids]))

    def ids(self) -> Iterator[list[str]]:
        query: Document = {"attributesToRetrieve": ["objectID"], "hitsPerPage": 1_000}
        while page := self._unless_missing(partial(self.client.browse, self._name, query)):
            yield [hit.object_id for hit in page.hits]
            if not page.cursor:
                return
            query = query | {"cursor": page.cursor}

    def document(self, document_id: str) -> Document | None:
        wanted = {"requests": [{"indexName": self._name, "objectID": document_id}]}
        found: Any = self._unless_missing(lambda: self.client.get_objects(wanted))
        return found.results[0] if found else None

    def search_fields(self) -> SearchFields:
        return attributes.fields_in(self._name, self._settings_of(self._name) or {})

    def configure(self) -> None:
        if not self._fields.given():
            return
        settings = self._settings_of(self._name) or {}
        changes = attributes.list_changes(settings, self._fields)
        self._change(self._name, changes)
        if self._fields.sortable is not None:
            self._keep_replicas(settings | changes, attributes.sorting_replicas(self._name, self._fields.sortable))

    def _keep_replicas(self, settings: Document, wanted: dict[str, str]) -> None:
        attached = settings.get("replicas") or []
        new = [name for name in wanted if name not in attached]
        dropped = [name for name in attributes.own_replicas(self._name, settings) if name not in wanted]
        for name in new:
            if self._settings_of(name) is not None:
                raise StopSync(
                    f"Sorting needs a replica “{name}”, which would overwrite the index of that name. "
                    "Delete or rename that index"
                )
        if new or dropped:
            self._change(self._name, {"replicas": [name for name in attached if name not in dropped] + new})
        for name in dropped:
            self.carry_out(partial(self.client.delete_index, name), name)
        for name, rule in wanted.items():
            self._change(name, attributes.replica_changes(self._settings_of(name) or {}, settings, rule))

    def _settings_of(self, name: str) -> Document | None:
        # As plain JSON: the client's model refuses values that it does not know.
        return self._unless_missing(lambda: decode(self.client.get_settings_with_http_info(name).raw_data or ""))

    def _change(self, name: str, changes: Document) -> None:
        if changes:
            self.carry_out(lambda: self.client.set_settings(name, changes), name)

    def holds_any(self, keys: Sequence[str]) -> bool:
        wanted = [{"indexName": self._name, "objectID": key, "attributesToRetrieve": ["objectID"]} for key in keys]
        found = self._unless_missing(lambda: self.client.get_objects({"requests": wanted}))
        return found is not None and any(found.results)

    def close(self) -> None:
        self.client.close()

    def count(self) -> int | None:
        found = self._unless_missing(lambda: self.client.search_single_index(self._name, _COUNT_ONLY))
        return None if found is None else found.nb_hits

    def enqueue(self, changes: list[Document]) -> int:
        return self._ask(lambda: self.client.batch(self._name, {"requests": changes})).task_id

    def carry_out(self, request: Callable[[], Any], index: str | None = None) -> None:
        self._confirm(self._ask(request).task_id, index)

    def _replace(self, records: Sequence[Delivery]) -> Refusals:
        try:
            task_id = self.enqueue([{"action": "updateObject", "body": decode(body)} for _, body in records])
        except _BadRequest as error:
            raise BatchRefused(str(error), self._oversized(records, str(error))) from None
        self._confirm(task_id)
        return {}

    def _oversized(self, records: Sequence[Delivery], said: str) -> Refusals:
        """Algolia names one at a time, so the others are found by measuring."""
        if "is too big" not in said:
            return {}
        limit = int(stated[1]) if (stated := _STATED_LIMIT.search(said)) else self._record_limit
        mend = "Shorten it in the pipeline" + ("" if stated else ", or raise record_limit to your plan's")
        return {
            key: f"the record is too big for Algolia: {len(body):,} bytes, and the limit is {limit:,}. {mend}"
            for key, body in records
            if len(body) > limit
        }

    def _confirm(self, task_id: int, index: str | None = None) -> None:
        await_task(
            "Algolia",
            lambda: self._ask(lambda: self.client.get_task(index or self._name, task_id)),
            lambda task: task.status == "published",
        )

    def _unless_missing(self, request: Callable[[], T]) -> T | None:
        try:
            return self._ask(request)
        except _NoIndex:
            return None

    def _ask(self, request: Callable[[], T]) -> T:
        def attempt() -> T:
            try:
                return request()
            except RequestException as error:
                raise _classified(error.status_code, str(error.message)[:400]) from None
            except AlgoliaUnreachableHostException:
                hosts = self._config.hosts
                for host in hosts.read() + hosts.write() if hosts else ():
                    host.reset()  # or the client would send nothing for five minutes
                raise Busy("Algolia failed for now, or did not answer in time") from None
            except requests.RequestException:
                raise TryAgain("Algolia cannot be reached. If that lasts, check the application ID") from None
            except (ValueError, KeyError):
                raise StopSync("The answer is not Algolia's. Check the proxy URL") from None

        return with_retries(attempt)


class _NoIndex(StopSync):
    pass


class _BadRequest(StopSync):
    """A record's fault when records were sent."""


def _classified(status: int, said: str) -> Exception:
    if is_busy(status):
        return Busy(f"Algolia failed for now: {said}")
    if status in (401, 403):
        return StopSync(f"Algolia refused: {said}. Check the application ID, the API key's rights and the plan's quota")
    if status in (400, 413, 422):
        return _BadRequest(f"Algolia refused: {said}")
    return (_NoIndex if status == 404 else StopSync)(f"Algolia refused the request: {said}")


def _deletion(key: str) -> Document:
    return {"action": "deleteObject", "body": {"objectID": key}}


class _Rebuild(Rebuild):
    def __init__(self, settings: AlgoliaDestination, fresh: str) -> None:
        self._settings, self._live, self._fresh = settings, settings.index, fresh

    def prepare(self) -> None:
        # A scope leaves the records out, and a missing source gives an empty index.
        copy = {"operation": "copy", "destination": self._fresh, "scope": ["settings", "synonyms", "rules"]}
        with closing(self.connect()) as fresh:
            fresh.carry_out(lambda: fresh.client.operation_index(self._live, copy))

    def connect(self) -> _Index:
        return _Index(self._settings, self._fresh)

    def live_count(self) -> int:
        with closing(_Index(self._settings, self._live)) as live:
            return live.count() or 0

    def switch(self) -> None:
        # Moving a missing index does nothing, so a move that is sent twice is harmless.
        move = {"operation": "move", "destination": self._live}
        with closing(self.connect()) as fresh:
            if fresh.count() is not None:
                fresh.carry_out(lambda: fresh.client.operation_index(self._fresh, move))

    def discard(self) -> None:
        with closing(self.connect()) as fresh:
            fresh.carry_out(lambda: fresh.client.delete_index(self._fresh))
