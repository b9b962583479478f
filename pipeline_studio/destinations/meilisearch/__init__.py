import itertools
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any
from urllib.parse import urlencode

from pydantic import Field

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError, StopSync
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
    with_field,
)
from pipeline_studio.destinations.meilisearch.api import Api
from pipeline_studio.destinations.shared.isolation import BatchRefused, Isolator
from pipeline_studio.destinations.shared.search_fields import ROLES, FieldList, SearchFields, values_at

_DEFAULT_PRIMARY_KEY = "job_key"
_IDS_A_PAGE = 10_000
_EVERY_FIELD = "*"
_ALLOWED_ID = re.compile(r"[A-Za-z0-9_-]{1,511}")
_NAMED_DOCUMENT = re.compile(r'document with (?:the )?id:? `[\\"]*([A-Za-z0-9_-]+)[\\"]*`')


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
    index: str = Field(
        pattern=r"^[A-Za-z0-9_-]{1,400}$", title="Index", json_schema_extra=widget("text", placeholder="jobs")
    )
    primary_key: str | None = Field(
        None,
        pattern=r"^[^.]+$",
        title="Primary key",
        description="The field that holds each job's identity. By default an existing index's own, else job_key.",
    )
    searchable: FieldList | None = Field(None, description="The weightiest first. With none, every field is searched.")
    filterable: FieldList | None = Field(None, description="For filter and facets in a query.")
    sortable: FieldList | None = Field(None, description="For sort in a query.")

    def address(self) -> str:
        return f"{server_address(self.url)}/indexes/{self.index}"

    def connect(self) -> Connection:
        return _Index(self, self.index)

    def check(self) -> str:
        api = _api(self)
        primary_key = _primary_key(api, self, self.index)
        # The key's rights are checked before the body is read, and this body adds nothing.
        api.ask(lambda: api.http.post(f"indexes/{self.index}/documents", b"["), "malformed_payload")
        api.task(api.ask(lambda: api.delete_nothing(self.index)))
        found = holding(f"The index “{self.index}”", api.count(self.index))
        return f"{found} Its primary key, “{primary_key}”, will hold each job's identity."

    def rebuild(self, tag: str) -> Rebuild:
        return _Rebuild(self, tag)


def _api(settings: MeilisearchDestination) -> Api:
    return Api(settings.url, settings.api_key.get_secret_value() if settings.api_key else None)


def _primary_key(api: Api, settings: MeilisearchDestination, name: str) -> str:
    existing = (api.index(name) or {}).get("primaryKey")
    if existing and settings.primary_key not in (None, existing):
        raise StopSync(
            f"The index “{name}” has the primary key “{existing}”, not “{settings.primary_key}”. "
            "Clear the primary_key setting, or choose another index"
        )
    return existing or settings.primary_key or _DEFAULT_PRIMARY_KEY


def _id(key: str) -> str:
    return encoded_id(key, _ALLOWED_ID.fullmatch)


def _names(entries: list[Any]) -> list[str]:
    return [each for each in entries if isinstance(each, str) and each != _EVERY_FIELD]


class _Index(SharedIndex):
    def __init__(self, settings: MeilisearchDestination, name: str) -> None:
        self._api, self._name, self._documents = _api(settings), name, f"indexes/{name}/documents"
        self._fields = SearchFields.of(dict(settings))
        self.primary_key = _primary_key(self._api, settings, name)
        self._isolator = Isolator(self._api.name, self._add)

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        keyed = [Delivery(key, with_field(body, self.primary_key, _id(key))) for key, body in deliveries]
        return self._isolator.write(keyed)

    def remove_ids(self, ids: Sequence[str]) -> None:
        path = f"{self._documents}/delete-batch"
        self._api.carry_out(lambda: self._api.http.post(path, list(ids)), "index_not_found")

    def holds_any(self, keys: Sequence[str]) -> bool:
        return any(self.document(_id(key)) is not None for key in keys)

    def id_of(self, key: str) -> str:
        return _id(key)

    def count(self) -> int | None:
        return self._api.count(self._name)

    def ids(self) -> Iterator[list[str]]:
        name = self.primary_key  # that of someone else's index may be nested
        for offset in itertools.count(step=_IDS_A_PAGE):
            query = urlencode({"fields": name, "limit": _IDS_A_PAGE, "offset": offset})
            page = self._api.get(f"{self._documents}?{query}", "index_not_found")
            if not page or not page["results"]:
                return
            yield [str(each[name] if name in each else values_at(each, name)[0]) for each in page["results"]]

    def document(self, document_id: str) -> Document | None:
        path = f"{self._documents}/{document_id}"
        found: Document | None = self._api.get(path, "index_not_found", "document_not_found")
        return found

    def search_fields(self) -> SearchFields:
        return SearchFields.of({role: _names(entries) for role, entries in self._lists().items()})

    def configure(self) -> None:
        if not self._fields.given():
            return
        lists = self._lists()
        changes: Document = {}
        for role, wanted in self._fields.given().items():
            if role == "searchable":
                if wanted != _names(lists[role]):
                    changes["searchableAttributes"] = wanted or [_EVERY_FIELD]
            elif set(wanted) != set(_names(lists[role])):
                # Newer servers also take rules with patterns here. They are the owner's.
                changes[f"{role}Attributes"] = [each for each in lists[role] if isinstance(each, dict)] + wanted
        if changes:
            self._api.carry_out(lambda: self._api.http.patch(f"indexes/{self._name}/settings", changes))

    def _lists(self) -> dict[str, list[Any]]:
        settings = self._api.get(f"indexes/{self._name}/settings", "index_not_found") or {}
        return {role: settings.get(f"{role}Attributes") or [] for role in ROLES}

    def _add(self, deliveries: Sequence[Delivery]) -> Refusals:
        path = f"{self._documents}?{urlencode({'primaryKey': self.primary_key})}"
        lines = b"\n".join(body for _, body in deliveries)
        try:
            self._api.carry_out(lambda: self._api.http.post(path, lines, "application/x-ndjson"))
        except JobError as error:
            named = _NAMED_DOCUMENT.findall(said := str(error))
            raise BatchRefused(said, {key: said for key, _ in deliveries if _id(key) in named}) from None
        return {}


class _Rebuild(Rebuild):
    """A second swap would undo the first. An index's creation time travels with its documents, so the fresh one's
    is noted before the swap, as the primary key of an empty third index, and tells later whether it took place."""

    def __init__(self, settings: MeilisearchDestination, tag: str) -> None:
        self._settings, self._api, self._live = settings, _api(settings), settings.index
        self._fresh = fresh_index_name(settings.index[:340], tag)
        self._note = f"{self._fresh}-note"

    def prepare(self) -> None:
        api = self._api
        self._create(self._fresh, _primary_key(api, self._settings, self._live))
        if settings := api.get(f"indexes/{self._live}/settings", "index_not_found"):
            if any(embedder.get("apiKey") for embedder in (settings.get("embedders") or {}).values()):
                raise StopSync(
                    f"An embedder of “{self._live}” has an API key, which Meilisearch does not give out, so its "
                    "settings cannot be copied. Use Full resync instead"
                )
            api.carry_out(lambda: api.http.patch(f"indexes/{self._fresh}/settings", settings))

    def connect(self) -> Connection:
        return _Index(self._settings, self._fresh)

    def live_count(self) -> int:
        return self._api.count(self._live) or 0

    def switch(self) -> None:
        api = self._api
        if fresh := api.index(self._fresh):
            self._create(self._note, _birth(fresh))
            if self._awaits_swap():
                self._create(self._live, fresh["primaryKey"])
                api.ask_once(lambda: api.http.post("swap-indexes", [{"indexes": [self._live, self._fresh]}]))
                if self._awaits_swap():
                    raise StopSync(f"{api.name} did not swap the indexes. Its list of failed tasks says why")
        self.discard()

    def discard(self) -> None:
        for name in (self._fresh, self._note):  # the note last, as without it the old index would pass for fresh
            self._api.carry_out(partial(self._api.http.delete, f"indexes/{name}"), "index_not_found")

    def _awaits_swap(self) -> bool:
        # An index's tasks run in order, so this waits for a queued swap, whose own task a limited key cannot see.
        self._api.carry_out(lambda: self._api.delete_nothing(self._fresh), "index_not_found")
        fresh, note = self._api.index(self._fresh), self._api.index(self._note)
        return bool(fresh and note and note["primaryKey"] == _birth(fresh))

    def _create(self, name: str, primary_key: str) -> None:
        index = {"uid": name, "primaryKey": primary_key}
        self._api.carry_out(lambda: self._api.http.post("indexes", index), "index_already_exists")


def _birth(index: Document) -> str:
    return re.sub(r"\D", "", index["createdAt"])
