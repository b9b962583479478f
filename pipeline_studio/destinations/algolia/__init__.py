from contextlib import closing
from typing import Annotated

from pydantic import Field, SecretStr, field_validator

from pipeline_studio.common.settings import Key, WebAddress, advanced, matching, widget
from pipeline_studio.destinations.algolia.api import Api
from pipeline_studio.destinations.algolia.index import Index, deletion
from pipeline_studio.destinations.algolia.rebuild import MoveRebuild
from pipeline_studio.destinations.base import (
    Connection,
    Destination,
    Limits,
    Rebuild,
    fresh_index_name,
    holding,
    unused_id,
)
from pipeline_studio.destinations.shared.search_fields import HIDDEN, FieldList, SearchFields

_IndexName = Annotated[
    str, matching(r"[^\s*,/]([^*,/\n]{0,198}[^\s*,/])?", "can have up to 200 characters, with no * , / or outer spaces")
]


class AlgoliaDestination(Destination):
    """An index in your Algolia application. It is created if it does not exist."""

    label = "Algolia"
    limits = Limits(batch_documents=1_000, batch_bytes=8_000_000)
    can_rebuild = can_take_over = True

    app_id: Annotated[str, matching(r"[A-Za-z0-9]{1,50}", "can use letters and digits")] = Field(title="Application ID")
    api_key: Key = Field(
        title="API key",
        description="Needs search, addObject and deleteObject; to find leftovers, browse; for search fields or a "
        "rebuild, settings, editSettings and deleteIndex, and access to indexes that start with this one's name.",
    )
    index: _IndexName = Field(
        title="Index",
        json_schema_extra=widget("text", placeholder="jobs"),
    )
    record_limit: int = Field(
        10_000,
        ge=1,
        title="Record limit",
        description="In bytes: 10000 on the free plan, 100000 on paid ones. The editor warns of larger documents.",
        json_schema_extra=advanced(),
    )
    index_limit: int = Field(
        10,
        ge=1,
        title="Index limit",
        description="How many indexes your plan allows, replicas included: 10 on the free plan.",
        json_schema_extra=advanced(),
    )
    url: WebAddress | None = Field(
        None, title="Proxy URL", description="Leave it empty to reach Algolia directly.", json_schema_extra=advanced()
    )
    searchable: FieldList | None = Field(
        None, json_schema_extra=HIDDEN, description="Highest priority first. With none, every field is searched."
    )
    filterable: FieldList | None = Field(None, json_schema_extra=HIDDEN, description="The attributes for faceting.")
    sortable: FieldList | None = Field(
        None,
        json_schema_extra=HIDDEN,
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
        index = self._open(self.index)
        index.holds_any([unused_id()])  # a wrong key shows before any job is run
        return index

    def check(self) -> str:
        with closing(self._open(self.index)) as index:
            count = index.count()
            found = holding(f"The index “{self.index}”", count)
            if warning := index.replica_warning():
                found += f" {warning}."
            if count is None:
                return f"{found} The key may search it; trying a write would have created it."
            index.enqueue([deletion(unused_id())])
        return found

    def document_limit(self) -> int:
        return self.record_limit

    def rebuild(self, tag: str) -> Rebuild:
        return MoveRebuild(self._open, self.index, fresh_index_name(self.index, tag))

    def _open(self, name: str) -> Index:
        fields = SearchFields.of(dict(self))
        if name != self.index:  # a fresh index takes on the live one's replicas at the switch
            fields = fields._replace(sortable=None)
        api = Api(self.app_id, self.api_key.get_secret_value(), self.url)
        return Index(api, name, fields, self.record_limit, self.index_limit)
