"""A public built-in index under load: `python -m bench.builtin_search [JOBS [DOCUMENTS.ndjson]]`.

It repeats the given documents, or else the demo's short jobs, with 5,000 employers and scattered dates.
"""

import http.client
import itertools
import json
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import quantiles
from urllib.parse import urlencode

import psutil

from pipeline_studio.common.documents import Document, decode, encode
from pipeline_studio.destinations.base import Delivery
from pipeline_studio.destinations.builtin import BuiltinDestination
from pipeline_studio.services.admin.sample_jobs import sample_jobs
from pipeline_studio.store.tables import now

SEARCHES, CLIENTS = 2_000, 8
SERVER = """
import sys, uvicorn
from pipeline_studio.web.server.gate import Gate
from pipeline_studio.web.server.routes import make_routes
uvicorn.run(Gate(make_routes()), port=int(sys.argv[1]), log_level="warning")
"""
chance = random.Random(1)


def fill(folder: Path, jobs: list[Document], count: int) -> None:
    feed = {
        "name": "jobs",
        "source": "jobs",
        "destination": {"type": "builtin", "public": True, "requests_per_minute": 10**9},
    }
    project = {"format": 1, "sources": [{"name": "jobs", "type": "file", "path": "none.json"}], "feeds": [feed]}
    (folder / "project.json").write_text(json.dumps(project))
    subprocess.run([sys.executable, "-m", "pipeline_studio", "apply", folder / "project.json"], check=True)

    def delivery(number: int, job: Document) -> Delivery:
        own = {
            "company": {"name": f"Employer {chance.randrange(5_000)}"},
            "published_at": 17 * 10**8 + chance.randrange(10**7),
        }
        return Delivery(str(number), encode(job | own | {"id": number}))

    stream, started = map(delivery, range(count), itertools.cycle(jobs)), time.process_time()
    with closing(BuiltinDestination(index="jobs").connect()) as index:
        while batch := list(itertools.islice(stream, BuiltinDestination.limits.batch_documents)):
            index.write(batch)
    size = (folder / "indexes/jobs.sqlite").stat().st_size
    print(f"{count:,} jobs: {count / (time.process_time() - started):,.0f} written a CPU second, {size / 1e6:,.0f} MB")


def some_search(jobs: list[Document]) -> str:
    """One or two words of a title; a third with a filter, and a third on a later page."""
    words = re.findall(r"\w+", chance.choice(jobs)["title"])
    query = {"q": " ".join(chance.sample(words, min(chance.choice([1, 2]), len(words))))}
    return "search?" + urlencode(
        query | chance.choice([{}, {"is_remote": "true"}, {"page": str(chance.randrange(2, 6))}])
    )


def measure(port: int, server: psutil.Process, jobs: list[Document]) -> None:
    def get(file: str) -> float:
        started = time.perf_counter()
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", f"/public/jobs/{file}")
            reply = connection.getresponse()
            assert reply.status == 200
            while reply.read(1 << 20):
                pass
        return time.perf_counter() - started

    def cpu() -> float:
        return float(sum(server.cpu_times()[:2]))

    print(f"first search: {get('search') * 1000:.0f} ms")
    searches, started, cpu_before = [some_search(jobs) for _ in range(SEARCHES)], time.perf_counter(), cpu()
    with ThreadPoolExecutor(CLIENTS) as clients:
        seconds = list(clients.map(get, searches))
    print(
        f"Searches: {SEARCHES / (time.perf_counter() - started):.0f} a second from {CLIENTS} clients, 95% under "
        f"{quantiles(seconds, n=20)[-1] * 1000:.0f} ms; {SEARCHES / (cpu() - cpu_before):.0f} a server CPU second"
    )
    before, cpu_before = server.memory_info().rss, cpu()
    took, growth = get("jobs.xml"), server.memory_info().rss - before
    print(f"jobs.xml: {took:.1f} s, {cpu() - cpu_before:.1f} CPU s, {growth / 1e6:.0f} MB more memory")


def main(count: int, file: str | None) -> None:
    jobs = list(map(decode, Path(file).read_bytes().splitlines())) if file else list(sample_jobs(now()))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PIPELINE_STUDIO_HOME"] = folder
        fill(Path(folder), jobs, count)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with psutil.Popen([sys.executable, "-c", SERVER, str(port)]) as server:
            try:
                while server.poll() is None and not server.net_connections():
                    time.sleep(0.2)
                measure(port, server, jobs)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000, sys.argv[2] if sys.argv[2:] else None)
