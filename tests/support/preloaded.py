"""Dashboards and commands that start quickly: each is a fork of one process that has already used the app.

A fork has its own port, data folder and environment, so tests stay as isolated as with a new process.
"""

import asyncio
import functools
import gc
import importlib
import json
import os
import pkgutil
import resource
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import psutil

from pipeline_studio.common.file_lock import file_lock

_MAX_MESSAGE_BYTES = 200_000
_FOLDER_VARIABLE = "TEST_PRELOADER_FOLDER"


class Preloader:
    """The client. Forks have one too."""

    def __init__(self, address):
        self._address = address

    def start(self, command, output, errors=None, cwd=None, env=None, max_memory=None, **_):
        """`python -m MODULE WORDS`, with its output going to those file descriptors."""
        module, *words = map(str, command[command.index("-m") + 1 :])
        request = ("start", module, words, str(cwd or Path.cwd()), dict(env or os.environ), max_memory)
        return _Fork(self, self.ask(*request, descriptors=[output, errors or output]))

    def ask(self, *request, descriptors=()):
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
            connection.connect(self._address)
            socket.send_fds(connection, [json.dumps(request).encode()], descriptors)
            return json.loads(connection.recv(_MAX_MESSAGE_BYTES))

    def starting_syncs(self):
        """While this lasts, the scheduler's processes are forks too."""
        popen = functools.partial(self.start, output=2)
        module = SimpleNamespace(**vars(subprocess) | {"Popen": popen})
        return mock.patch("pipeline_studio.sync.schedule.scheduler.subprocess", module)


@contextmanager
def one_for_all_workers():
    """For the process that starts them. The preloader ends once its folder is gone."""
    os.environ[_FOLDER_VARIABLE] = folder = tempfile.mkdtemp()
    try:
        yield
    finally:
        shutil.rmtree(folder)


@functools.cache
def shared_preloader():
    """It starts at first use."""
    address = Path(os.environ[_FOLDER_VARIABLE], "socket")
    env = {name: value for name, value in os.environ.items() if not name.startswith(("PIPELINE_STUDIO", "OPENROUTER"))}
    with file_lock(address.with_name("lock")):
        if not address.exists():
            command = [sys.executable, "-m", __name__, address]
            subprocess.run(command, cwd=Path(__file__).parents[2], env=env, check=True)
    return Preloader(str(address))


@contextmanager
def forked(*words, max_memory=None):
    """A command in a process of its own, which may take that many more bytes. Leaving waits for its end."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:

        def communicate(timeout=float("inf")):
            process.wait(timeout)
            output.seek(0)
            errors.seek(0)
            return output.read(), errors.read()

        command = ["-m", "pipeline_studio", *words]
        process = shared_preloader().start(command, output.fileno(), errors.fileno(), max_memory=max_memory)
        process.communicate = communicate
        try:
            yield process
            process.wait()
        finally:
            process.kill()


def forked_sync():
    return forked("sync", "site", "--json")


class _Fork:
    """The parts of `subprocess.Popen` that the tests and the scheduler use."""

    def __init__(self, preloader, pid):
        self._preloader, self.pid, self.returncode = preloader, pid, None

    def poll(self):
        if self.returncode is None:
            self.returncode = self._preloader.ask("poll", self.pid)
        return self.returncode

    def wait(self, timeout=float("inf")):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired("a fork", timeout)
            time.sleep(0.02)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _import_the_app():
    import argon2

    # The real cost is 0.2 s for each login. Dashboards that are started the ordinary way keep it.
    argon2.PasswordHasher = functools.partial(argon2.PasswordHasher, time_cost=1, memory_cost=8, parallelism=1)

    from pipeline_studio.web.server.page_builds import use_built_pages

    use_built_pages()

    import distributed.cli.dask_scheduler
    import distributed.cli.dask_worker  # noqa: F401

    import pipeline_studio.pipeline_studio

    for module in pkgutil.walk_packages(pipeline_studio.__path__, "pipeline_studio."):
        if "migrations" not in module.name and not module.name.endswith(("__main__", ".due")):
            importlib.import_module(module.name)


def _use_the_app():
    """What is done once in a process, such as compiling queries and reading the place tables, is then done for all."""
    import httpx

    from pipeline_studio.pipeline_studio import app
    from pipeline_studio.services import forms
    from pipeline_studio.services.feeds import feed_status
    from pipeline_studio.services.pipelines.node_types import node_types
    from tests.support.demo import using_new_demo

    async def look_for_a_missing_route(routes):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(routes), base_url="http://localhost") as client:
            await client.get("/api/v1/missing")

    with tempfile.TemporaryDirectory() as home, using_new_demo(home):
        feed_status.get_feed(1)
        forms.feed_form(1)
        node_types()
        asyncio.run(look_for_a_missing_route(app.api_transformer[0]))
    for thread in threading.enumerate()[1:]:
        thread.join(5)
        assert not thread.is_alive(), f"a fork would not be safe with {thread}"


def _start(connections, output, errors, module, words, cwd, env, max_memory):
    if pid := os.fork():
        os.close(output)
        os.close(errors)
        return pid
    try:
        for each in connections:
            each.close()
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(errors, 2)
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(env)
        if max_memory:
            cap = psutil.Process().memory_info().data + max_memory
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
        sys.argv[1:] = words
        runpy.run_module(module, run_name="__main__", alter_sys=True)
        os._exit(0)
    except SystemExit as ending:
        os._exit(ending.code or 0)
    finally:
        traceback.print_exc()
        os._exit(1)


def _poll(pid):
    ended, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if ended else None


def _serve(address):
    _import_the_app()

    from tests.support import shortcuts

    with ExitStack() as lasting, socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        lasting.enter_context(shortcuts.all_taken())
        lasting.enter_context(Preloader(address).starting_syncs())
        _use_the_app()
        gc.freeze()
        listener.bind(address)
        listener.listen()
        listener.settimeout(1)
        if os.fork():  # which tells the caller that it is ready
            os._exit(0)
        while Path(address).exists():
            with suppress(TimeoutError), listener.accept()[0] as connection:
                message, descriptors, *_ = socket.recv_fds(connection, _MAX_MESSAGE_BYTES, 2)
                action, *arguments = json.loads(message)
                start = functools.partial(_start, (listener, connection), *descriptors)
                connection.send(json.dumps({"start": start, "poll": _poll}[action](*arguments)).encode())


if __name__ == "__main__":
    _serve(sys.argv[1])
