"""Fills a second Meilisearch index, and swaps it with the live one."""

import re
from collections.abc import Callable
from functools import partial

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import StopSync
from pipeline_studio.destinations.base import (
    Connection,
    Rebuild,
)
from pipeline_studio.destinations.meilisearch.api import Api
from pipeline_studio.destinations.meilisearch.index import Index


class SwapRebuild(Rebuild):
    """A second swap would undo the first. An index's creation time travels with its documents, so the fresh one's
    is noted before the swap, as the primary key of an empty third index, and tells later whether it took place."""

    def __init__(self, api: Api, open_index: Callable[[str], Index], live: str, fresh: str) -> None:
        self._api, self._open, self._live, self._fresh = api, open_index, live, fresh
        self._marker = f"{self._fresh}-note"

    def prepare(self) -> None:
        api = self._api
        self._create(self._fresh, self._open(self._live).primary_key)
        if settings := api.get(f"indexes/{self._live}/settings", "index_not_found"):
            if any(embedder.get("apiKey") for embedder in (settings.get("embedders") or {}).values()):
                raise StopSync(
                    f"An embedder of “{self._live}” has an API key, which Meilisearch does not give out, so its "
                    "settings cannot be copied. Use Full resync instead"
                )
            api.run_task(lambda: api.http.patch(f"indexes/{self._fresh}/settings", settings))

    def connect(self) -> Connection:
        return self._open(self._fresh)

    def live_count(self) -> int:
        return self._api.count(self._live) or 0

    def switch(self) -> None:
        api = self._api
        if fresh := api.index(self._fresh):
            self._create(self._marker, _created_at(fresh))
            if self._awaits_swap():
                self._create(self._live, fresh["primaryKey"])
                api.call_once(lambda: api.http.post("swap-indexes", [{"indexes": [self._live, self._fresh]}]))
                if self._awaits_swap():
                    raise StopSync(f"{api.name} did not swap the indexes. Its list of failed tasks says why")
        self.discard()

    def discard(self) -> None:
        for name in (self._fresh, self._marker):  # the marker last, as without it the old index would pass for fresh
            self._api.run_task(partial(self._api.http.delete, f"indexes/{name}"), "index_not_found")

    def _awaits_swap(self) -> bool:
        # An index's tasks run in order, so this waits for a queued swap, whose own task a limited key cannot see.
        self._api.run_task(lambda: self._api.delete_nothing(self._fresh), "index_not_found")
        fresh, marker = self._api.index(self._fresh), self._api.index(self._marker)
        return bool(fresh and marker and marker["primaryKey"] == _created_at(fresh))

    def _create(self, name: str, primary_key: str) -> None:
        index = {"uid": name, "primaryKey": primary_key}
        self._api.run_task(lambda: self._api.http.post("indexes", index), "index_already_exists")


def _created_at(index: Document) -> str:
    return re.sub(r"\D", "", index["createdAt"])
