"""Settings of the interpreter for a process that streams jobs and then ends."""

import atexit
import ctypes
import gc
import os
from contextlib import suppress

JOBS_PER_STEP = 32  # a step that takes several jobs in a row keeps its code in the processor's cache
_MAX_REUSED_BYTES = 30_000_000


def tune_for_streaming() -> None:
    # Jobs hold no cycles, and neither do most of the libraries' objects, so looking for them often is wasted.
    gc.set_threshold(250_000, 20, 100)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it reads every installed package's metadata
    # Once it has freed a block this large, glibc keeps such memory instead of asking the system again for each chunk.
    bytes(_MAX_REUSED_BYTES)


def tune_for_ai_calls() -> None:
    """Calls do leave cycles, and a rare, long collection would hold up all those in flight."""
    gc.set_threshold(min(gc.get_threshold()[0], 10_000))


def release_free_memory() -> None:
    """Before a fork, or the workers would each keep a copy of it."""
    with suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)
