import ssl
from contextlib import closing
from functools import partial
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from elastic_transport import NodeConfig, Urllib3HttpNode
from elasticsearch import Elasticsearch
from pydantic import Field, SecretStr, field_validator, model_validator

from pipeline_studio.common.settings import Key, WebAddress, advanced, matching, widget
from pipeline_studio.destinations.base import (
    Connection,
    Destination,
    Limits,
    Rebuild,
    fresh_index_name,
    holding,
    server_address,
    unused_id,
)
from pipeline_studio.destinations.elasticsearch.api import Api, OpenSearchNode
from pipeline_studio.destinations.elasticsearch.index import Index
from pipeline_studio.destinations.elasticsearch.rebuild import AliasRebuild
from pipeline_studio.destinations.shared.search_fields import HIDDEN, FieldList, SearchFields

_REQUEST_SECONDS = 120
_IndexName = Annotated[
    str,
    matching(
        r"[a-z0-9][a-z0-9._-]{0,199}", "can use lower-case letters and digits, and after the first also . - and _"
    ),
]


class ElasticsearchDestination(Destination):
    """An index or alias on Elasticsearch 8 or 9, or on OpenSearch. It is created if it does not exist."""

    label = "Elasticsearch or OpenSearch"
    limits = Limits(batch_documents=2_000, batch_bytes=8_000_000)
    can_rebuild = can_take_over = True

    url: WebAddress = Field(title="URL", json_schema_extra=widget("text", placeholder="https://127.0.0.1:9200"))
    index: _IndexName = Field(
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
        description="For a server with a private CA: the text of its PEM file, such as http_ca.crt.",
        json_schema_extra=advanced(widget("lines", placeholder="-----BEGIN CERTIFICATE-----")),
    )
    searchable: FieldList | None = Field(
        None,
        json_schema_extra=HIDDEN,
        description="Searched by a query that names no field. With none, every field is.",
    )
    filterable: FieldList | None = Field(
        None,
        json_schema_extra=HIDDEN,
        description="For term filters and aggregations. Add .keyword to a text field's name in a query.",
    )
    sortable: FieldList | None = Field(
        None, json_schema_extra=HIDDEN, description="For sort in a query, where text also takes .keyword."
    )

    @field_validator("ca_certificate", mode="before")
    @classmethod
    def _readable_certificate(cls, given: Any) -> Any:
        text = "\n".join(map(str, given)) if isinstance(given, list) else given  # the form sends lines
        if text and isinstance(text, str):
            try:
                ssl.create_default_context(cadata=text)
            except ssl.SSLError, TypeError:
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
        index = Index(_api(self), self.index, self._fields())
        index.holds_any([unused_id()])  # wrong credentials show before any job is run
        return index

    def check(self) -> str:
        with closing(Index(_api(self), self.index, self._fields())) as index:
            count = index.count()
            index.remove([unused_id()])
        return holding(f"The index “{self.index}”", count)

    def rebuild(self, tag: str) -> Rebuild:
        return AliasRebuild(partial(_api, self), self.index, fresh_index_name(self.index, tag), self._fields())

    def _fields(self) -> SearchFields:
        return SearchFields.of(dict(self))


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
