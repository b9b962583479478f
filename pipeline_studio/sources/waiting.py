"""Lets a read be cancelled while a server is silent, or a long file gives no job yet."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar

POLL_SECONDS = 0.25
_check: ContextVar[Callable[[], None] | None] = ContextVar("check", default=None)


@contextmanager
def cancellable(check: Callable[[], None]) -> Iterator[None]:
    """Within this, `check` is called during waits. It raises to cancel."""
    with _check.set(check):
        yield


def check_cancelled() -> None:
    if check := _check.get():
        check()


def wait_for[T](call: Callable[[], T]) -> T:
    """A blocked socket cannot be interrupted, so the call gets a thread that a cancelled read leaves behind."""
    if not _check.get():
        return call()
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    (thread := threading.Thread(target=work, daemon=True)).start()
    thread.join(POLL_SECONDS)
    while thread.is_alive():
        check_cancelled()
        thread.join(POLL_SECONDS)
    return outcome.result()
