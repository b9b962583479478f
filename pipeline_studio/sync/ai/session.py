"""Runs jobs that wait on a model, many at once, on an event loop in a thread of its own."""

import itertools
import os
import queue
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from anyio.from_thread import BlockingPortal, start_blocking_portal

from pipeline_studio.common.settings import parse_settings
from pipeline_studio.common.tuning import tune_for_ai_calls
from pipeline_studio.engine.ai.endpoint import Endpoint
from pipeline_studio.engine.ai.service import AiService
from pipeline_studio.store.database import reading
from pipeline_studio.store.secrets import unsealed
from pipeline_studio.store.settings import read_setting
from pipeline_studio.sync.ai.accounts import Payer, StoredAccounts

ENDPOINT_SETTING = "ai"
VARIABLES = {
    "api_key": "OPENROUTER_API_KEY",
    "base_url": "OPENROUTER_BASE_URL",
    "concurrency": "PIPELINE_STUDIO_AI_CONCURRENCY",
    "input_price": "PIPELINE_STUDIO_AI_INPUT_PRICE",
    "output_price": "PIPELINE_STUDIO_AI_OUTPUT_PRICE",
}
_JOBS_PER_CALL_SLOT = 3  # enough queued that the calls go on while a batch is written
_MAX_JOBS_AHEAD = 4_000
_SECONDS_BETWEEN_PAGES = 0.5


def endpoint_from_environment() -> dict[str, str]:
    return {name: os.environ[variable] for name, variable in VARIABLES.items() if os.environ.get(variable, "").strip()}


def current_endpoint() -> Endpoint:
    """The Settings page's values, under those of the environment."""
    with reading() as session:
        stored = read_setting(session, ENDPOINT_SETTING) or {}
    return parse_settings(Endpoint, unsealed(stored) | endpoint_from_environment(), "AI settings")


@dataclass(frozen=True)
class AiSession:
    service: AiService
    accounts: StoredAccounts
    _portal: BlockingPortal
    _window: int

    def call[Done](self, work: Callable[..., Awaitable[Done]], *arguments: Any) -> Done:
        return self._portal.call(work, *arguments)

    def as_they_end[Item, Done](
        self, work: Callable[[Item], Awaitable[Done]], items: Iterable[Item]
    ) -> Iterator[list[tuple[Item, Done]]]:
        """Pages of results, an empty one while nothing ends. They stop early if the service has a fault."""
        ended: queue.SimpleQueue[tuple[Item, Future[Done]]] = queue.SimpleQueue()
        remaining, running = iter(items), 0

        def on_end(item: Item, future: Future[Done]) -> None:
            ended.put((item, future))

        while True:
            for item in itertools.islice(remaining, 0 if self.service.fault else self._window - running):
                self._portal.start_task_soon(work, item).add_done_callback(partial(on_end, item))
                running += 1
            if not running:
                return
            page = []
            with suppress(queue.Empty):
                page.append(ended.get(timeout=_SECONDS_BETWEEN_PAGES))
                while True:
                    page.append(ended.get_nowait())
            running -= len(page)
            yield [(item, future.result()) for item, future in page]

    def in_order[Item, Done](self, work: Callable[[Item], Awaitable[Done]], items: Iterable[Item]) -> Iterator[Done]:
        running: deque[Future[Done]] = deque()
        for item in itertools.takewhile(lambda _: not self.service.fault, items):
            running.append(self._portal.start_task_soon(work, item))
            while running and (running[0].done() or len(running) > max(self._window, _MAX_JOBS_AHEAD)):
                yield running.popleft().result()
        yield from (future.result() for future in running)

    def raise_fault(self) -> None:
        if fault := self.service.final_fault:
            raise fault


@contextmanager
def ai_session(payer: Payer, endpoint: Endpoint | None = None) -> Iterator[AiSession]:
    """However it is left, the calls in flight end first and their answers are saved."""
    endpoint = endpoint or current_endpoint()
    tune_for_ai_calls()
    accounts = StoredAccounts(payer, endpoint)
    service = AiService(endpoint, accounts)
    with start_blocking_portal() as portal:
        try:
            yield AiSession(service, accounts, portal, endpoint.concurrency * _JOBS_PER_CALL_SLOT)
        finally:
            portal.call(service.close)
            portal.call(accounts.close)
