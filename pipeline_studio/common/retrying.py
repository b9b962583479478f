"""Waiting out a service's brief faults, within bounds. What lasts longer is left to the feed's schedule."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import tenacity
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from pipeline_studio.common.errors import TryAgain

pause = time.sleep
_backoff = tenacity.wait_exponential(multiplier=0.5) + tenacity.wait_random(0, 0.5)


class Busy(TryAgain):
    """Throttling, or another fault that may be over in seconds."""

    def __init__(self, message: str, retry_after: str | None = None) -> None:
        super().__init__(message)
        self.seconds = 0.0
        with suppress(InvalidHeader):
            self.seconds = Retry().parse_retry_after(retry_after or "0")


def is_busy(status: int) -> bool:
    return status in (408, 429) or status >= 500


class RetryPolicy(NamedTuple):
    fault: type[TryAgain]
    attempts: int
    longest_pause_seconds: float  # of those that a service asks for

    def __call__[T](self, attempt: Callable[[], T]) -> T:
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception(
                lambda error: isinstance(error, self.fault) and _asked_pause(error) <= self.longest_pause_seconds
            ),
            stop=tenacity.stop_after_attempt(self.attempts),
            wait=lambda state: max(_backoff(state), _asked_pause(state.outcome and state.outcome.exception())),
            sleep=pause,
            reraise=True,
        )(attempt)


def _asked_pause(error: object) -> float:
    return error.seconds if isinstance(error, Busy) else 0
