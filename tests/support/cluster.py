"""A real Dask scheduler and its workers, on loopback."""

import signal
import sys
from contextlib import ExitStack, contextmanager

from distributed import Client

from tests.support.servers import accepts, free_port, running


@contextmanager
def cluster(folder, workers=2, preloader=None):
    """Yields the scheduler's address and the workers' processes. They inherit the environment."""
    port, log = free_port(), folder / "dask.log"
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    options = {"stop": signal.SIGKILL, "cwd": folder, "preloader": preloader}
    with ExitStack() as stack:
        stack.enter_context(
            running([*dask, "scheduler", "--port", port, *local], log, lambda: accepts(port), **options)
        )
        worker = [*dask, "worker", address, "--nthreads", 1, "--no-nanny", *local]
        processes = [stack.enter_context(running(worker, log, lambda: True, **options)) for _ in range(workers)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, processes
