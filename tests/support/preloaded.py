"""Dashboards that start quickly: each is a fork of one process that has already imported the app.

A fork has its own port, data folder and environment, so tests stay as isolated as with a new process.
"""

import functools
import gc
import json
import os
import signal
import subprocess
import sys
import traceback
from pathlib import Path


class Preloader:
    def __init__(self):
        command = [sys.executable, "-m", __name__]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(command, cwd=Path(__file__).parents[2], text=True, **pipes)

    def start(self, words, log, cwd, env):
        """`pipeline-studio WORDS`."""
        return _Fork(self, self.ask("start", [str(word) for word in words], str(log), str(cwd), env))

    def ask(self, *request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        assert reply, "the app could not be imported"
        return json.loads(reply)

    def close(self):
        self._process.kill()
        self._process.communicate()


class _Fork:
    """The parts of `subprocess.Popen` that the tests use."""

    def __init__(self, preloader, pid):
        self._preloader, self.pid, self.returncode = preloader, pid, None

    def poll(self):
        if self.returncode is None:
            self.returncode = self._preloader.ask("poll", self.pid)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _import_the_app():
    import argon2

    # The real cost is 0.2 s for each login. Dashboards that are started the ordinary way keep it.
    argon2.PasswordHasher = functools.partial(argon2.PasswordHasher, time_cost=1, memory_cost=8, parallelism=1)

    from pipeline_studio.web.server.page_builds import use_built_pages

    use_built_pages()

    import alembic.command  # noqa: F401

    import pipeline_studio.cli
    import pipeline_studio.pipeline_studio
    import pipeline_studio.web.server.launcher  # noqa: F401

    gc.freeze()


def _start(words, log, cwd, env):
    if pid := os.fork():
        return pid
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), 1)
        os.dup2(1, 2)
        os.close(_REPLIES)
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(env)
        from pipeline_studio.cli import main

        main(words)
    except SystemExit as ending:
        os._exit(ending.code or 0)
    finally:
        traceback.print_exc()
        os._exit(1)


def _poll(pid):
    ended, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if ended else None


if __name__ == "__main__":
    _REPLIES = os.dup(1)
    os.dup2(2, 1)  # nothing that the app prints may pass for a reply
    _import_the_app()
    for line in sys.stdin:
        action, *arguments = json.loads(line)
        os.write(_REPLIES, json.dumps({"start": _start, "poll": _poll}[action](*arguments)).encode() + b"\n")
