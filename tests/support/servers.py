"""Real servers, started on loopback for the tests."""

import os
import pwd
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
from psycopg.rows import dict_row

from pipeline_studio.common.file_lock import file_lock
from tests.support.install import IS_ROOT, installed, installed_again

MEILI_KEY = "test-master-key-0123456789"
PASSWORD = "the owner’s test password"
POSTGRES_PASSWORD = "test-password-0123456789"
# For a server that has to start quickly, and has little to do.
_JVM_OPTIONS = (
    "-Xms512m",
    "-Xmx512m",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-Djava.io.tmpdir=${OPENSEARCH_TMPDIR}",
    "-javaagent:agent/opensearch-agent.jar",
)
_PORTS = range(20_000, 30_000)
# Making a client takes 20 ms, which is too much for a loop that waits.
_probe = httpx.Client(timeout=2, headers={"Connection": "close"})


def free_port():
    """All test processes take turns at one counter, below the range from which the system picks ports by itself."""
    counter = Path(tempfile.gettempdir()) / f"pipeline-studio-test-port-{os.getuid()}"
    with file_lock(counter.with_suffix(".lock")):
        last = int(counter.read_text() or 0) if counter.exists() else 0
        for port in [*range(max(last + 1, _PORTS.start), _PORTS.stop), *_PORTS]:
            with suppress(OSError), socket.create_server(("127.0.0.1", port)):
                counter.write_text(str(port))
                return port
    raise RuntimeError("No port is free")


def wait_until(condition, seconds=60):
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (result := condition()):
        assert time.monotonic() < deadline, "the awaited condition never came"
        time.sleep(pause)
        pause = min(pause * 1.2, 0.1)  # asking takes the processor from what is awaited
    return result


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def answers(url):
    try:
        return _probe.get(url).status_code < 500
    except httpx.TransportError:
        return False


@contextmanager
def running(command, log, is_ready, seconds=60, stop=signal.SIGTERM, preloader=None, **options):
    with log.open("ab") as output:
        if preloader:
            process = preloader.start(command, output.fileno(), **options)
        else:
            process = subprocess.Popen([str(word) for word in command], stdout=output, stderr=output, **options)
    try:
        wait_until(lambda: process.poll() is not None or is_ready(), seconds)
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        process.send_signal(stop)
        try:
            wait_until(lambda: process.poll() is not None)
        finally:
            process.kill()


@contextmanager
def unprivileged(package):
    """For servers that refuse root: the package's folder, a scratch folder, and the options of a process that has both.

    Root's clone and pytest's folders may be closed to `nobody`, so the package is installed again in /tmp.
    """
    with tempfile.TemporaryDirectory(prefix=f"{package}-", dir="/tmp" if IS_ROOT else None) as scratch:
        prefix, folder = installed(package), Path(scratch)
        options = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": scratch}}
        if IS_ROOT:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            prefix = installed_again(package, folder / "package")
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        yield prefix, folder, options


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


class OpenSearch:
    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=60)

    @contextmanager
    def running(self):
        with unprivileged("opensearch") as (prefix, folder, options):
            home = prefix / "libexec/opensearch"
            (home / "plugins").mkdir(exist_ok=True)  # the package lacks it
            subprocess.run(["cp", "-R", home / "config", folder], check=True, **options)
            (folder / "config/jvm.options").write_text("\n".join(_JVM_OPTIONS))
            options["env"] |= {
                "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
                "OPENSEARCH_PATH_CONF": str(folder / "config"),
                "OPENSEARCH_TMPDIR": str(folder),
            }
            settings = {
                "discovery.type": "single-node",
                "network.host": "127.0.0.1",
                "http.port": self.port,
                "transport.port": free_port(),
                "path.data": folder / "data",
                "path.logs": folder / "logs",
                "cluster.routing.allocation.disk.threshold_enabled": "false",
            }
            command = [home / "bin/opensearch", *(f"-E{name}={value}" for name, value in settings.items())]
            with running(command, folder / "server.log", lambda: answers(f"{self.url}/_cat/count"), 300, **options):
                yield

    def settings(self, index):
        return {"type": "elasticsearch", "url": self.url, "index": index, "opensearch": True}

    def documents(self, index):
        """By id."""
        self.http.post(f"/{index}/_refresh")
        hits = self.http.get(f"/{index}/_search", params={"size": 10_000}).json().get("hits", {}).get("hits", [])
        return {hit["_id"]: hit["_source"] for hit in hits}

    def do(self, method, path, body=None):
        reply = self.http.request(method, path, json=body)
        assert reply.is_success, reply.text
        return reply.json()


class PostgreSQL:
    def __init__(self):
        self.port = free_port()
        self.url = self.url_for("studio")

    @contextmanager
    def running(self, **settings):
        with unprivileged("postgresql") as (prefix, folder, options):
            (folder / "password").write_text(POSTGRES_PASSWORD)
            (folder / "password").chmod(0o644)
            set_up = "-D data -U studio --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
            set_up += "".join(f" --set {name}={value}" for name, value in settings.items())
            subprocess.run([prefix / "bin/initdb", *set_up.split()], check=True, stdout=subprocess.DEVNULL, **options)
            command = [prefix / "bin/postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
            with running(command, folder / "server.log", self._is_ready, stop=signal.SIGINT, **options):
                yield

    def url_for(self, user, password=POSTGRES_PASSWORD):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/postgres"

    def settings(self, table):
        return {"type": "postgresql", "url": self.url, "table": table}

    def do(self, statement, *values):
        with psycopg.connect(self.url, autocommit=True, row_factory=dict_row) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    def _is_ready(self):
        try:
            return self.do("SELECT 1")
        except psycopg.OperationalError:
            return False


class Dashboard:
    """`pipeline-studio serve`, as a user starts it. Unless its password is taken away, `http` is logged in.

    With the `preloader` fixture it starts in a fraction of the time.
    """

    def __init__(self, folder, password=PASSWORD, preloader=None, port=None, **environment):
        self.folder, self.port, self.password = folder, port or free_port(), password
        self.preloader = preloader
        self.url, self.log = f"http://127.0.0.1:{self.port}", folder / "serve.log"
        self.environment = {"PIPELINE_STUDIO_HOME": str(folder / "home"), "PIPELINE_STUDIO_PASSWORD": password}
        self.environment |= environment
        self.http = httpx.Client(base_url=self.url, timeout=30)

    @contextmanager
    def running(self):
        command = [sys.executable, "-m", "pipeline_studio", "serve", "--port", self.port]
        options = {"cwd": self.folder, "env": os.environ | self.environment, "preloader": self.preloader}
        with running(command, self.log, lambda: answers(f"{self.url}/health"), 500, **options) as process:
            if self.password:
                assert self.http.post("/login", data={"password": self.password}).status_code == 303
            yield process

    def log_in(self, context):
        """Give a Playwright context a session of its own."""
        assert (
            context.request.post(f"{self.url}/login", form={"password": self.password}, max_redirects=0).status == 303
        )

    def new_page(self, browser):
        page = browser.new_page(base_url=self.url)
        self.log_in(page.context)
        return page
