"""A lock on a file, between processes and threads. It dies with its holder.

The filelock package would add an audit hook, which slows every `id()` and `array()` in the process.
"""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_POLL_SECONDS = 0.05


class LockBusy(Exception):
    pass


@contextmanager
def file_lock(path: Path, wait_seconds: float | None = None) -> Iterator[None]:
    deadline = None if wait_seconds is None else time.monotonic() + wait_seconds
    with path.open("ab") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if deadline is None else fcntl.LOCK_NB))
                break
            except BlockingIOError:
                if deadline and time.monotonic() >= deadline:
                    raise LockBusy from None
                time.sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # closing is not enough while a new child shares the file
