"""Fills a second Algolia index, and moves it over the live one."""

from collections.abc import Callable
from contextlib import closing

from pipeline_studio.destinations.algolia.api import Api
from pipeline_studio.destinations.algolia.index import Index
from pipeline_studio.destinations.base import Connection, Rebuild


class MoveRebuild(Rebuild):
    def __init__(self, open_index: Callable[[str], Index], live: str, fresh: str) -> None:
        self._open, self._live, self._fresh = open_index, live, fresh

    def prepare(self) -> None:
        with closing(self._open(self._fresh)) as fresh:
            self._copy_settings(fresh.api)

    def connect(self) -> Connection:
        return self._open(self._fresh)

    def live_count(self) -> int:
        with closing(self._open(self._live)) as live:
            return live.count() or 0

    def switch(self) -> None:
        with closing(self._open(self._fresh)) as fresh:
            api = fresh.api
            if api.settings(self._fresh) is None:
                return
            self._copy_settings(api)  # again, as they may have been edited during the rebuild
            fresh.configure()
            # If an earlier attempt's move ran just now, the copy has made a new, empty index, which must not go live.
            if fresh.count() == 0:
                self.discard()
                return
            move = {"operation": "move", "destination": self._live}
            api.run_task(self._fresh, lambda: api.client.operation_index(self._fresh, move))

    def discard(self) -> None:
        with closing(self._open(self._fresh)) as fresh:
            fresh.api.run_task(self._fresh, lambda: fresh.api.client.delete_index(self._fresh))

    def _copy_settings(self, api: Api) -> None:
        if api.settings(self._live) is not None:  # the task of copying a missing index may never finish
            copy = {"operation": "copy", "destination": self._fresh, "scope": ["settings", "synonyms", "rules"]}
            api.run_task(self._fresh, lambda: api.client.operation_index(self._live, copy))
