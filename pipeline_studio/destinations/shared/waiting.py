"""Bounded retries, and polling of a service's tasks."""

from collections.abc import Callable

import tenacity

from pipeline_studio.common.errors import TryAgain
from pipeline_studio.common.retrying import Busy, RetryPolicy

_TASK_SECONDS = 1800
_POLL_BACKOFF = 0.02


with_retries = RetryPolicy(Busy, attempts=5, longest_pause_seconds=30)


def await_task[T](service: str, poll: Callable[[], T], is_finished: Callable[[T], bool]) -> T:
    try:
        return tenacity.Retrying(
            retry=tenacity.retry_if_not_result(is_finished),
            stop=tenacity.stop_after_delay(_TASK_SECONDS),
            wait=lambda state: min(0.02 + _POLL_BACKOFF * (state.seconds_since_start or 0), 2),
        )(poll)
    except tenacity.RetryError:
        raise TryAgain(f"{service} accepted a change, but did not apply it in time") from None
