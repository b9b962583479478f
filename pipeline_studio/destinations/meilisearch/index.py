"""The documents and search fields of one Meilisearch index."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlencode

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.paths import values_at
from pipeline_studio.destinations.base import (
    Delivery,
    Refusals,
    SharedIndex,
    encoded_id,
    with_field,
)
from pipeline_studio.destinations.meilisearch.api import Api
from pipeline_studio.destinations.shared.isolation import BatchRefused, Isolator
from pipeline_studio.destinations.shared.search_fields import ROLES, SearchFields

_IDS_PER_PAGE = 10_000
_EVERY_FIELD = "*"
_ALLOWED_ID = re.compile(r"[A-Za-z0-9_-]{1,511}")
_NAMED_DOCUMENT = re.compile(r'document (?:with (?:the )?id:? )?`[\\"]*([A-Za-z0-9_-]+)[\\"]*`')


def _id(key: str) -> str:
    return encoded_id(key, _ALLOWED_ID.fullmatch)


def _names(entries: list[Any]) -> list[str]:
    return [each for each in entries if isinstance(each, str) and each != _EVERY_FIELD]


def _has_rule_before_a_name(entries: list[Any]) -> bool:
    return any(isinstance(one, dict) and isinstance(next_one, str) for one, next_one in itertools.pairwise(entries))


class Index(SharedIndex):
    def __init__(self, api: Api, name: str, primary_key: str, fields: SearchFields) -> None:
        self._api, self._name, self._documents = api, name, f"indexes/{name}/documents"
        self.primary_key, self._fields = primary_key, fields
        self._isolator = Isolator(self._api.name, self._add)

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        keyed = [Delivery(key, with_field(body, self.primary_key, _id(key))) for key, body in deliveries]
        return self._isolator.write(keyed)

    def remove_ids(self, ids: Sequence[str]) -> None:
        path = f"{self._documents}/delete-batch"
        self._api.run_task(lambda: self._api.http.post(path, list(ids)), "index_not_found")

    def holds_any(self, keys: Sequence[str]) -> bool:
        return any(self.document(_id(key)) is not None for key in keys)

    def state(self) -> dict[str, str]:
        return {"primary_key": self.primary_key}

    def id_of(self, key: str) -> str:
        return _id(key)

    def count(self) -> int | None:
        return self._api.count(self._name)

    def ids(self) -> Iterator[list[str]]:
        name = self.primary_key  # it may be nested, in an index that we did not create
        for offset in itertools.count(step=_IDS_PER_PAGE):
            page = self._api.fetch(self._name, fields=[name], limit=_IDS_PER_PAGE, offset=offset)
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
            elif set(wanted) != set(_names(lists[role])) or (wanted and _has_rule_before_a_name(lists[role])):
                # Newer servers also take the owner's pattern rules here, and the first entry that matches applies.
                changes[f"{role}Attributes"] = wanted + [each for each in lists[role] if isinstance(each, dict)]
        if changes:
            self._api.run_task(lambda: self._api.http.patch(f"indexes/{self._name}/settings", changes))

    def _lists(self) -> dict[str, list[Any]]:
        settings = self._api.get(f"indexes/{self._name}/settings", "index_not_found") or {}
        return {role: settings.get(f"{role}Attributes") or [] for role in ROLES}

    def _add(self, deliveries: Sequence[Delivery]) -> Refusals:
        path = f"{self._documents}?{urlencode({'primaryKey': self.primary_key})}"
        lines = b"\n".join(body for _, body in deliveries)
        try:
            self._api.run_task(lambda: self._api.http.post(path, lines, "application/x-ndjson"))
        except JobError as error:
            named = _NAMED_DOCUMENT.findall(detail := str(error))
            raise BatchRefused(detail, {key: detail for key, _ in deliveries if _id(key) in named}) from None
        return {}
