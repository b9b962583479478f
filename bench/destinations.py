"""First syncs into each destination, beside what the search engines take at best, and on a cluster."""

import json
import os
import subprocess
import sys
import time

from bench.measuring import command, report
from bench.pipelines import ENRICHED, SHORT
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.store.database import engine
from tests.support.cluster import cluster
from tests.support.destination_stand_ins import Algolia, Receiver
from tests.support.servers import Meilisearch, OpenSearch, PostgreSQL, wait_until


def _delivery(studio, what, count, destination, pipeline=SHORT):
    """The jobs are in the store already, as in a Full resync."""
    studio.set_up(pipeline=pipeline, destination=destination)
    return report(what, count, *command("sync", "site"))


def _fill_store(studio, count):
    studio.set_up(pipeline=SHORT, destination={"type": "file", "path": "first"})
    time.sleep(3)  # until then, the file counts as still being written
    return report("Store filled, and a folder of files", count, *command("sync", "site"))


def measure(studio, count):
    _fill_store(studio, count)
    _delivery(studio, "Folder of files", count, {"type": "file", "path": "out"})
    _delivery(studio, "Built-in index", count, {"type": "builtin"})
    with Receiver().running() as receiver:
        _delivery(studio, "Webhook (stand-in)", count, receiver.settings())
    with Algolia().running() as algolia:
        _delivery(studio, "Algolia (stand-in)", count, algolia.settings("jobs"))
    with (server := PostgreSQL()).running():
        _delivery(studio, "PostgreSQL (whole jobs)", count, server.settings("jobs"), None)
    with (server := OpenSearch()).running():
        _delivery(studio, "OpenSearch", count, server.settings("jobs"))
    with (server := Meilisearch(studio.folder)).running():
        _delivery(studio, "Meilisearch", count, server.settings("jobs"))


def _batches(studio, pipeline, kind, line_for):
    run = [sys.executable, "-m", "pipeline_studio", "run", studio.write_project(pipelines=[pipeline]), studio.jobs_file]
    limits, batches, size = DESTINATION_TYPES[kind].limits, [[]], 0
    documents = subprocess.run(run, capture_output=True, check=True).stdout.splitlines()
    for document, job in zip(documents, studio.jobs_file.open(), strict=True):
        if len(batches[-1]) == limits.batch_documents or size + len(document) > limits.batch_bytes:
            batches, size = [*batches, []], 0
        batches[-1].append(line_for(json.loads(job)["id"].encode(), document))
        size += len(document)
    return [b"".join(batch) for batch in batches]


def _compare(studio, count, server, line_for, send):
    """Whole documents, in batches of the size that a sync sends, each awaited."""
    _fill_store(studio, count)
    batches = _batches(studio, ENRICHED, server.settings("any")["type"], line_for)
    with server.running():
        for number in range(2):  # the first round warms the server up
            started = time.perf_counter()
            for batch in batches:
                send(f"ready-{number}", content=batch, headers={"Content-Type": "application/x-ndjson"})
            ready = report("Ready-made batches", count, time.perf_counter() - started)
            ours = _delivery(studio, "A sync", count, server.settings(f"ours-{number}"), ENRICHED)
    print(f"{ready / ours:.0%} of the server's rate")


def against_opensearch(studio, count):
    def send(index, **request):
        assert not server.http.post(f"/{index}/_bulk", **request).json()["errors"]

    server = OpenSearch()
    _compare(studio, count, server, lambda key, body: b'{"index":{"_id":"%s"}}\n%s\n' % (key, body), send)


def against_meilisearch(studio, count):
    def send(index, **request):
        task = server.http.post(f"/indexes/{index}/documents?primaryKey=job_key", **request).json()["taskUid"]
        wait_until(lambda: server.http.get(f"/tasks/{task}").json()["status"] == "succeeded", 900)

    server = Meilisearch(studio.folder)
    _compare(studio, count, server, lambda key, body: b'{"job_key":"%s",%s\n' % (key, body[1:]), send)


def on_a_cluster(studio, count):
    """The coordinator's CPU time sets the ceiling that more workers cannot raise."""

    def with_ceiling(what, *arguments):
        before = os.times()
        _delivery(studio, what, count, *arguments)
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        print(f"  coordinator: {seconds:.2f} s of CPU, a ceiling of {count / seconds:,.0f} jobs/s")

    with (database := PostgreSQL()).running(), Receiver().running() as receiver:
        os.environ["PIPELINE_STUDIO_DATABASE_URL"] = database.url
        _fill_store(studio, count)
        _delivery(
            studio,
            "PostgreSQL store, no cluster, webhook",
            count,
            receiver.settings() | {"url": f"{receiver.url}/alone"},
        )
        with cluster(studio.folder) as (address, _):
            os.environ["PIPELINE_STUDIO_CLUSTER"] = address
            with_ceiling("Two Dask workers, webhook", receiver.settings())
            with_ceiling("Two Dask workers, folder of files", {"type": "file", "path": "out"})
        engine().dispose()
        del os.environ["PIPELINE_STUDIO_DATABASE_URL"], os.environ["PIPELINE_STUDIO_CLUSTER"]
