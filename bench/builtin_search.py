"""A public built-in index under load: `python -m bench.builtin_search JOBS DOCUMENTS.ndjson`, or `make bench`.

It repeats the given documents, or else invented postings, with 5,000 employers and scattered dates.
"""

import http.client
import itertools
import multiprocessing
import os
import random
import re
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import quantiles
from urllib.parse import urlencode

import psutil

from bench import corpus
from bench.measuring import milliseconds
from pipeline_studio.common.documents import decode, encode
from pipeline_studio.destinations.base import Delivery
from pipeline_studio.destinations.builtin import BuiltinDestination
from tests.support.servers import Dashboard
from tests.support.studio import Studio

_SEARCHES, _CLIENTS = 2_000, 8
_FEEDS = ("jobs.rss", "jobs.xml", "jobs.json", "jobs.csv", "sitemap-1.xml")


def write(jobs, count, seed):
    chance = random.Random(seed)

    def delivery(number, job):
        company, published_at = {"name": f"Employer {chance.randrange(5_000)}"}, 17 * 10**8 + chance.randrange(10**7)
        return Delivery(str(number), encode(job | {"id": number, "company": company, "published_at": published_at}))

    deliveries = map(delivery, range(count), itertools.cycle(jobs))
    with closing(BuiltinDestination(index="site").connect()) as index:
        for batch in itertools.batched(deliveries, BuiltinDestination.limits.batch_documents, strict=False):
            index.write(batch)


def fill(studio, jobs, count):
    destination = {"type": "builtin", "public": True, "requests_per_minute": 10**9}
    studio.set_up(destination=destination, every_minutes=None)
    write(jobs, count, seed=1)


_client = threading.local()


def _get(dashboard, file):
    """Each thread keeps its connection, as a browser or a proxy does."""
    if not hasattr(_client, "connection"):
        _client.connection = http.client.HTTPConnection("127.0.0.1", dashboard.port)
    _client.connection.request("GET", f"/public/site/{file}")
    reply = _client.connection.getresponse()
    assert reply.status == 200, reply.read()
    while reply.read(1 << 20):
        pass


def _some_search(jobs, chance):
    """One or two words of a title; a third with a filter, and a third on a later page."""
    words = re.findall(r"\w+", chance.choice(jobs)["title"])
    query = {"q": " ".join(chance.sample(words, min(chance.choice([1, 2]), len(words))))}
    return "search?" + urlencode(query | chance.choice([{}, {"is_remote": "true"}, {"page": chance.randrange(2, 6)}]))


def _95th(values):
    return quantiles(values, n=20)[-1]


def _time_searches(dashboard, jobs, what):
    chance, started, own = random.Random(what), time.perf_counter(), []
    with ThreadPoolExecutor(_CLIENTS) as clients:
        files = [_some_search(jobs, chance) for _ in range(_SEARCHES)]
        searches = [clients.submit(milliseconds, lambda file=file: _get(dashboard, file)) for file in files]
        while wait(searches[-1:], 0.1).not_done:
            own.append(milliseconds(lambda: dashboard.http.get("/api/v1/feeds").raise_for_status()))
    print(
        f"{what:<44}{_SEARCHES / (time.perf_counter() - started):5.0f} a second; 95% under "
        f"{_95th([each.result() for each in searches]):.0f} ms, and of the dashboard's requests {_95th(own):.0f} ms"
    )


@contextmanager
def _beside(work, *arguments):
    (process := multiprocessing.get_context("fork").Process(target=work, args=arguments)).start()
    try:
        yield
    finally:
        process.kill()
        process.join()


def _download_for_ever(dashboard):
    while True:
        _get(dashboard, "jobs.xml")


def _write_for_ever(jobs, count):
    for seed in itertools.count(2):
        write(jobs, count, seed)


def time_searches(dashboard, jobs, count):
    _time_searches(dashboard, jobs, f"Searches by {_CLIENTS} clients")
    with _beside(_download_for_ever, dashboard):
        _time_searches(dashboard, jobs, "Searches during a download")
    with _beside(_write_for_ever, jobs, count):
        _time_searches(dashboard, jobs, "Searches while every job is rewritten")


def time_feeds(dashboard, server):
    for file in _FEEDS:
        with ThreadPoolExecutor(1) as client:
            before = peak = server.memory_info().rss
            download = client.submit(milliseconds, lambda file=file: _get(dashboard, file))
            while wait([download], 0.1).not_done:
                peak = max(peak, server.memory_info().rss)
        print(f"{file:<44}{download.result() / 1000:8.2f} s, the server from {before / 1e6:.0f} to {peak / 1e6:.0f} MB")


def measure(studio, count, jobs=None):
    jobs = jobs or list(corpus.postings(997))
    fill(studio, jobs, count)
    with (dashboard := Dashboard(studio.folder)).running() as server:
        time_feeds(dashboard, psutil.Process(server.pid))
        time_searches(dashboard, jobs, count)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PIPELINE_STUDIO_HOME"] = f"{folder}/home"
        measure(Studio(Path(folder)), int(sys.argv[1]), list(map(decode, Path(sys.argv[2]).read_bytes().splitlines())))
