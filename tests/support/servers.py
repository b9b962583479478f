"""Real servers, started on loopback for the tests."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

from tests.support.install import installed

MEILI_KEY = "test-master-key-0123456789"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the awaited condition never came"
        time.sleep(0.05)
    return result


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def answers(url):
    try:
        return httpx.get(url, timeout=2).status_code < 500
    except httpx.TransportError:
        return False


@contextmanager
def running(command, log, is_ready, seconds=60, **options):
    with log.open("ab") as output:
        process = subprocess.Popen([str(word) for word in command], stdout=output, stderr=output, **options)
    try:
        wait_until(lambda: process.poll() is not None or is_ready(), seconds)
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        process.terminate()
        process.wait(60)


class Meilisearch:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, headers={"Authorization": f"Bearer {MEILI_KEY}"}, timeout=30)

    def running(self):
        program = installed("meilisearch") / "bin" / "meilisearch"
        command = [program, "--no-analytics", "--http-addr", f"127.0.0.1:{self.port}", "--master-key", MEILI_KEY]
        return running(command, self.folder / "meilisearch.log", lambda: answers(f"{self.url}/health"), cwd=self.folder)

    def settings(self, index):
        return {"type": "meilisearch", "url": self.url, "api_key": MEILI_KEY, "index": index}

    def documents(self, index):
        return self.http.get(f"/indexes/{index}/documents", params={"limit": 1_000_000}).json().get("results", [])

    def search(self, index, words):
        return self.http.post(f"/indexes/{index}/search", json={"q": words}).json().get("hits", [])

    def do(self, method, path, body=None):
        task = self.http.request(method, path, json=body).json()["taskUid"]
        wait_until(lambda: self.http.get(f"/tasks/{task}").json()["finishedAt"])
        assert self.http.get(f"/tasks/{task}").json()["status"] == "succeeded"


class Dashboard:
    """`pipeline-studio serve`, as a user starts it."""

    def __init__(self, folder, program=(sys.executable, "-m", "pipeline_studio")):
        self.folder, self.port, self.program = folder, free_port(), program
        self.url, self.log = f"http://127.0.0.1:{self.port}", folder / "serve.log"

    def running(self):
        command = [*self.program, "serve", "--port", self.port]
        environment = os.environ | {"PIPELINE_STUDIO_HOME": str(self.folder / "home")}
        return running(command, self.log, lambda: answers(f"{self.url}/ping"), 500, cwd=self.folder, env=environment)
