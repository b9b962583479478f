"""Waiting for a service, within bounds: out of brief throttling, and for its tasks."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import tenacity
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from pipeline_studio.errors import TryAgain

ATTEMPTS = 5
_LONGEST_PAUSE_SECONDS = 30
_TASK_SECONDS = 1800

T = TypeVar("T")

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


def patiently(attempt: Callable[[], T]) -> T:
    """Repeats while it raises Busy. Busy that lasts, or asks for a long pause, is left to the sync's own retries."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(
            lambda error: isinstance(error, Busy) and error.seconds <= _LONGEST_PAUSE_SECONDS
        ),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=_seconds_to_pause,
        sleep=pause,
        reraise=True,
    )(attempt)


def _seconds_to_pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return max(_backoff(state), error.seconds if isinstance(error, Busy) else 0)


def await_task(service: str, poll: Callable[[], T], is_finished: Callable[[T], bool]) -> T:
    try:
        return tenacity.Retrying(
            retry=tenacity.retry_if_not_result(is_finished),
            stop=tenacity.stop_after_delay(_TASK_SECONDS),
            wait=tenacity.wait_incrementing(start=0.01, increment=0.01, max=2),
        )(poll)
    except tenacity.RetryError:
        raise TryAgain(f"{service} accepted a change, but has not carried it out in time") from None
