import ssl
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from typing import Any, Self
from urllib.parse import urlsplit

from elastic_transport import NodeConfig, Urllib3HttpNode
from elasticsearch import Elasticsearch
from pydantic import Field, SecretStr, field_validator, model_validator

from pipeline_studio.common.documents import Document, encode
from pipeline_studio.common.errors import StopSync, TryAgain
from pipeline_studio.common.retrying import Busy
from pipeline_studio.common.settings import Key, WebAddress, widget
from pipeline_studio.destinations.base import (
    Connection,
    Delivery,
    Destination,
    Limits,
    Rebuild,
    Refusals,
    SharedIndex,
    encoded_id,
    fresh_index_name,
    holding,
    server_address,
    unused_id,
    without_field,
)
from pipeline_studio.destinations.elasticsearch.api import NO_INDEX, Api, OpenSearchNode, reason
from pipeline_studio.destinations.elasticsearch.index_settings import IndexSettings
from pipeline_studio.destinations.elasticsearch.inheritance import inherited_mappings, inherited_settings
from pipeline_studio.destinations.elasticsearch.mappings import without_obstacles
from pipeline_studio.destinations.shared.isolation import TRIALS, Isolator
from pipeline_studio.destinations.shared.search_fields import FieldList, SearchFields
from pipeline_studio.destinations.shared.waiting import with_retries

_REQUEST_SECONDS = 120
_LONGEST_ID_BYTES = 512
_FEWEST_TO_SPLIT = 500
_IDS_A_PAGE = 5_000
_SCROLL_LIFE = "2m"
_MAPPING_FAULTS = ("document_parsing_exception", "mapper_parsing_exception", "strict_dynamic_mapping_exception")
_INDEX_FAULTS = ("index_closed_exception", "invalid_index_name_exception", "validation_exception")


class ElasticsearchDestination(Destination):
    """An index or alias on Elasticsearch 8 or 9, or on OpenSearch. It is created if it does not exist."""

    label = "Elasticsearch or OpenSearch"
    limits = Limits(batch_documents=2_000, batch_bytes=8_000_000)
    can_rebuild = can_take_over = True

    url: WebAddress = Field(title="URL", json_schema_extra=widget("text", placeholder="https://127.0.0.1:9200"))
    index: str = Field(
        pattern=r"^[a-z0-9][a-z0-9._-]{0,199}$",
        title="Index",
        description="In lower case.",
        json_schema_extra=widget("text", placeholder="jobs"),
    )
    api_key: Key | None = Field(
        None,
        title="API key",
        description="In its encoded form. Needs read, write and create_index; for search fields or a rebuild, "
        "also manage, on indexes that start with this one's name.",
    )
    username: str | None = Field(None, title="User name", description="With a password, in place of an API key.")
    password: SecretStr | None = Field(None, title="Password")
    opensearch: bool = Field(False, title="OpenSearch", description="Turn it on if the server is OpenSearch.")
    ca_certificate: str | None = Field(
        None,
        title="CA certificate",
        description="For a server with its own authority: the text of its PEM file, such as http_ca.crt.",
        json_schema_extra=widget("lines", placeholder="-----BEGIN CERTIFICATE-----"),
    )
    searchable: FieldList | None = Field(
        None, description="Searched by a query that names no field. With none, every field is."
    )
    filterable: FieldList | None = Field(
        None, description="For term filters and aggregations. Add .keyword to a text field's name in a query."
    )
    sortable: FieldList | None = Field(None, description="For sort in a query, where text also takes .keyword.")

    @field_validator("ca_certificate", mode="before")
    @classmethod
    def _readable_certificate(cls, given: Any) -> Any:
        text = "\n".join(map(str, given)) if isinstance(given, list) else given  # the form sends lines
        if text and isinstance(text, str):
            try:
                ssl.create_default_context(cadata=text)
            except (ssl.SSLError, TypeError):
                raise ValueError("paste the whole text of the PEM file, from -----BEGIN CERTIFICATE-----") from None
        return text or None

    @model_validator(mode="after")
    def _settings_that_fit_together(self) -> Self:
        if bool(self.username) != bool(self.password) or (self.api_key and self.username):
            raise ValueError("give either an API key, or a user name and a password")
        if self.ca_certificate and urlsplit(self.url).scheme != "https":
            raise ValueError("a CA certificate needs a URL that starts with https://")
        return self

    def address(self) -> str:
        return f"{server_address(self.url)}/{self.index}"

    def connect(self) -> Connection:
        index = _Index(self, self.index)
        index.holds_any([unused_id()])  # wrong credentials show before any job is run
        return index

    def check(self) -> str:
        with closing(_Index(self, self.index)) as index:
            count = index.count()
            index.remove([unused_id()])
        return holding(f"The index “{self.index}”", count)

    def rebuild(self, tag: str) -> Rebuild:
        return _Rebuild(self, fresh_index_name(self.index, tag))


def _api(settings: ElasticsearchDestination) -> Api:
    url = urlsplit(settings.url)
    options: dict[str, Any] = {}
    if settings.api_key:
        options["api_key"] = settings.api_key.get_secret_value()
    if settings.username and settings.password:
        options["basic_auth"] = (settings.username, settings.password.get_secret_value())
    if settings.ca_certificate:
        options["ssl_context"] = ssl.create_default_context(cadata=settings.ca_certificate)
    port = url.port or (443 if url.scheme == "https" else 80)
    client = Elasticsearch(
        [NodeConfig(url.scheme, url.hostname or "", port, path_prefix=url.path.rstrip("/"))],
        node_class=OpenSearchNode if settings.opensearch else Urllib3HttpNode,
        request_timeout=_REQUEST_SECONDS,
        max_retries=0,  # the client's own retries do not pause
        **options,
    )
    return Api(f"{'OpenSearch' if settings.opensearch else 'Elasticsearch'} at {server_address(settings.url)}", client)


def _id(key: str) -> str:
    return encoded_id(key, lambda text: len(text.encode()) <= _LONGEST_ID_BYTES)


class _Index(SharedIndex):
    primary_key = "_id"

    def __init__(self, settings: ElasticsearchDestination, name: str) -> None:
        self._api, self._name = _api(settings), name
        self._settings = IndexSettings(self._api, name, SearchFields.of(dict(settings)))
        self._isolator = Isolator(self._api.name, self._replace)  # for a request that is too large as a whole

    def configure(self) -> None:
        self._settings.configure()

    def search_fields(self) -> SearchFields:
        return SearchFields(searchable=self._settings.searchable())

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        self._settings.map_ignored_fields(deliveries)
        # The first write goes alone, so that the order of the jobs decides what a new index maps.
        if not self._isolator.has_written or len(deliveries) < _FEWEST_TO_SPLIT:
            return self._isolator.write(deliveries)
        middle = len(deliveries) // 2
        with ThreadPoolExecutor(1) as thread:  # the server gives a request one thread for each shard
            later = thread.submit(self._isolator.write, deliveries[middle:])
            return self._isolator.write(deliveries[:middle]) | later.result()

    def id_of(self, key: str) -> str:
        return _id(key)

    def ids(self) -> Iterator[list[str]]:
        api, client = self._api, self._api.client
        search = partial(client.search, index=self._name, size=_IDS_A_PAGE, source=False, sort="_doc")
        if not (page := api.ask(lambda: search(scroll=_SCROLL_LIFE, allow_partial_search_results=False), NO_INDEX)):
            return
        try:
            while hits := api.field(page, "hits")["hits"]:
                yield [hit["_id"] for hit in hits]
                # Asked twice, a scroll would skip a page.
                page = api.ask_once(partial(client.scroll, scroll_id=page["_scroll_id"], scroll=_SCROLL_LIFE))
        finally:
            with suppress(StopSync, TryAgain):  # it expires by itself
                api.ask_once(lambda: client.clear_scroll(scroll_id=page["_scroll_id"]))

    def document(self, document_id: str) -> Document | None:
        answer = self._api.ask(lambda: self._api.client.mget(index=self._name, ids=[document_id]))
        found: Document | None = self._api.field(answer, "docs")[0].get("_source")
        return found

    def remove_ids(self, ids: Sequence[str]) -> None:
        for cause in self._bulk({each: encode({"delete": {"_id": each}}) for each in ids}).values():
            if cause.get("type") != NO_INDEX:
                raise self._api.classified(400, cause)

    def holds_any(self, keys: Sequence[str]) -> bool:
        ids = [_id(key) for key in keys]
        answer = self._api.ask(lambda: self._api.client.mget(index=self._name, ids=ids, source=False))
        # A shard that cannot answer has not lost anything.
        return any(
            each.get("found") or each.get("error", {}).get("type", NO_INDEX) != NO_INDEX
            for each in self._api.field(answer, "docs")
        )

    def close(self) -> None:
        self._api.close()

    def count(self) -> int | None:
        answer = self._api.ask(lambda: self._api.client.count(index=self._name), NO_INDEX)
        return None if answer is None else int(self._api.field(answer, "count"))

    def _replace(self, deliveries: Sequence[Delivery]) -> Refusals:
        causes = self._bulk(
            {key: encode({"index": {"_id": _id(key)}}) + b"\n" + without_field(body, "_id") for key, body in deliveries}
        )
        others = [cause for cause in causes.values() if cause.get("type") not in _MAPPING_FAULTS]
        if (
            not self._isolator.has_written
            and len(others) == len(deliveries) >= TRIALS
            and len(set(map(reason, others))) == 1
        ):
            raise self._api.classified(400, others[0])  # such as a missing ingest pipeline
        mend = ". Change the field in the pipeline or, if its new type is meant, rebuild the index"
        return {key: reason(cause) + mend * (cause.get("type") in _MAPPING_FAULTS) for key, cause in causes.items()}

    def _bulk(self, waiting: dict[str, bytes]) -> dict[str, Document]:
        """Carries out each job's action, resending only the throttled ones. Returns the errors of the refused."""
        causes = {}

        def attempt() -> None:
            actions: Any = list(waiting.values())
            answer = self._api.ask_once(lambda: self._api.client.bulk(index=self._name, operations=actions))
            busy = None
            for key, item in zip(list(waiting), self._api.field(answer, "items"), strict=True):
                (outcome,) = item.values()
                if cause := outcome.get("error"):
                    error = self._api.classified(outcome["status"], cause)
                    if isinstance(error, Busy):
                        busy = error
                        continue
                    if outcome["status"] not in (400, 404, 409) or cause.get("type") in _INDEX_FAULTS:
                        raise error
                    causes[key] = cause
                del waiting[key]
            if busy:
                raise busy

        with_retries(attempt)
        return causes


class _Rebuild(Rebuild):
    """After the switch the feed's index name is an alias of the fresh index."""

    def __init__(self, settings: ElasticsearchDestination, fresh: str) -> None:
        self._settings, self._live, self._fresh = settings, settings.index, fresh

    def prepare(self) -> None:
        with closing(_api(self._settings)) as api:
            _, live = self._behind_live_name(api)
            settings = inherited_settings(live.get("settings", {}))
            fields = SearchFields.of(dict(self._settings))
            mappings = inherited_mappings(without_obstacles(live.get("mappings", {}), fields))
            api.ask(
                lambda: api.client.indices.create(index=self._fresh, settings=settings, mappings=mappings),
                "resource_already_exists_exception",
            )

    def connect(self) -> Connection:
        return _Index(self._settings, self._fresh)

    def live_count(self) -> int:
        with closing(_api(self._settings)) as api, closing(_Index(self._settings, self._live)) as live:
            api.ask(lambda: api.client.indices.refresh(index=self._live), NO_INDEX)
            return live.count() or 0

    def switch(self) -> None:
        with closing(_api(self._settings)) as api:
            old, live = self._behind_live_name(api)
            if old == self._fresh:
                return
            api.ask(lambda: api.client.indices.refresh(index=self._fresh))
            aliases = {self._live: {}} | live.get("aliases", {})
            actions = [{"add": {"index": self._fresh, "alias": name, **rest}} for name, rest in aliases.items()]
            actions += [{"remove_index": {"index": old}}] if old else []
            answer = api.ask_once(lambda: api.client.indices.update_aliases(actions=actions))
            if not answer["acknowledged"]:
                raise TryAgain(f"{api.name} has not confirmed the switch yet")

    def discard(self) -> None:
        with closing(_api(self._settings)) as api:
            live = api.ask(lambda: api.client.indices.get_alias(index=self._live), NO_INDEX) or {}
            if self._fresh not in live:
                api.ask(lambda: api.client.indices.delete(index=self._fresh), NO_INDEX)

    def _behind_live_name(self, api: Api) -> tuple[str | None, Document]:
        indexes = api.ask(lambda: api.client.indices.get(index=self._live, flat_settings=True), NO_INDEX) or {}
        if len(indexes) > 1:
            raise StopSync(
                f"“{self._live}” is an alias of several indexes, which a rebuild would delete. Point it at one"
            )
        return next(iter(indexes.items()), (None, {}))
