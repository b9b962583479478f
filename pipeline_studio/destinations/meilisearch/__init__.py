from typing import Annotated, Self

from pydantic import Field

from pipeline_studio.common.errors import StopSync
from pipeline_studio.common.settings import Key, WebAddress, advanced, matching, widget
from pipeline_studio.destinations.base import (
    Connection,
    Destination,
    Limits,
    Rebuild,
    fresh_index_name,
    holding,
    server_address,
)
from pipeline_studio.destinations.meilisearch.api import Api
from pipeline_studio.destinations.meilisearch.index import Index
from pipeline_studio.destinations.meilisearch.rebuild import SwapRebuild
from pipeline_studio.destinations.shared.search_fields import HIDDEN, FieldList, SearchFields


class MeilisearchDestination(Destination):
    """An index on a Meilisearch server. It is created if it does not exist."""

    label = "Meilisearch"
    limits = Limits(batch_documents=10_000, batch_bytes=32_000_000)
    can_rebuild = can_take_over = True

    url: WebAddress = Field(title="URL", json_schema_extra=widget("text", placeholder="http://127.0.0.1:7700"))
    api_key: Key | None = Field(
        None,
        title="API key",
        description="Needs the documents, indexes.get, indexes.create and tasks.get actions; for search "
        "fields, settings.get and settings.update; to rebuild, all indexes and settings "
        "actions, on indexes that start with this one's name.",
    )
    index: Annotated[str, matching(r"[A-Za-z0-9_-]{1,400}", "can use letters, digits, - and _")] = Field(
        title="Index", json_schema_extra=widget("text", placeholder="jobs")
    )
    primary_key: Annotated[str, matching(r"[^.]+", "must be a field name without dots")] | None = Field(
        None,
        title="Primary key",
        description="The field that holds each job's identity. By default an existing index's own, else job_key.",
        json_schema_extra=advanced(),
    )
    searchable: FieldList | None = Field(
        None, json_schema_extra=HIDDEN, description="Highest priority first. With none, every field is searched."
    )
    filterable: FieldList | None = Field(
        None, json_schema_extra=HIDDEN, description="For filter and facets in a query."
    )
    sortable: FieldList | None = Field(None, json_schema_extra=HIDDEN, description="For sort in a query.")

    _last_primary_key: str = "job_key"

    def with_state(self, state: dict[str, str]) -> Self:
        copy = self.model_copy()
        copy._last_primary_key = state.get("primary_key", self._last_primary_key)
        return copy

    def address(self) -> str:
        return f"{server_address(self.url)}/indexes/{self.index}"

    def connect(self) -> Connection:
        return self._open(self.index)

    def check(self) -> str:
        api, primary_key = self._api(), self._open(self.index).primary_key
        # The key's rights are checked before the body is read, and this body adds nothing.
        api.call(lambda: api.http.post(f"indexes/{self.index}/documents", b"["), "malformed_payload")
        api.task(api.call(lambda: api.delete_nothing(self.index)))
        found = holding(f"The index “{self.index}”", api.count(self.index))
        return f"{found} Its primary key, “{primary_key}”, will hold each job's identity."

    def rebuild(self, tag: str) -> Rebuild:
        return SwapRebuild(self._api(), self._open, self.index, fresh_index_name(self.index[:340], tag))

    def _api(self) -> Api:
        return Api(self.url, self.api_key.get_secret_value() if self.api_key else None)

    def _open(self, name: str) -> Index:
        api = self._api()
        existing = (api.index(name) or {}).get("primaryKey")
        if existing and self.primary_key not in (None, existing):
            raise StopSync(
                f"The index “{name}” has the primary key “{existing}”, not “{self.primary_key}”. "
                "Clear the Primary key setting, or choose another index"
            )
        return Index(api, name, existing or self.primary_key or self._last_primary_key, SearchFields.of(dict(self)))
