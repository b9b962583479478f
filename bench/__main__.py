"""Times the product on invented postings: `make bench`, or `python -m bench --jobs 500000 sync pages`."""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path

from bench import builtin_search, corpus, destinations, jobs, pages, sources, width
from bench.measuring import command, milliseconds, report
from bench.pipelines import BY_NODE, ENRICHED
from tests.support.clock import days_later
from tests.support.studio import Studio, chain


def nodes(studio, count):
    for name, pipeline in BY_NODE.items():
        report(f"run: {name}", count, *command("run", studio.write_project(pipelines=[pipeline]), studio.jobs_file))


def formats(studio, count):
    file = studio.folder / "postings"
    for name, write in corpus.FORMATS.items():
        some = min(count, corpus.MAX_WORKBOOK_ROWS) if name == "xlsx" else count
        write(file, corpus.postings(some))
        report(f"run: {name}", some, *command("run", studio.write_project(pipelines=[chain()]), file))


def sync(studio, count):
    def timed(what, *options):
        report(what, count, *command("sync", "site", *options))
        shutil.rmtree(studio.out)

    changing = studio.folder / "changing.ndjson"
    os.link(studio.jobs_file, changing)
    studio.set_up(pipeline=ENRICHED, source={"path": changing.name}, max_age_days=50)
    timed("First sync")
    changing.unlink()
    corpus.ndjson(changing, corpus.postings(count, changed_every=100))
    time.sleep(3)  # until then, the file counts as still being written
    timed("Sync, 1% changed")
    timed("Sync, file untouched")
    timed("Full resync", "--full")
    with days_later(10):
        seconds = milliseconds(lambda: print(studio.sync().pick("status", "removed"), end=" ")) / 1000
    report("Expiry, without start-up", count, seconds)


SECTIONS = {
    "nodes": nodes,
    "formats": formats,
    "sync": sync,
    "mapping": sources.mapping,
    "boards": sources.boards,
    "keep": jobs.keeping,
    "merge": jobs.merging,
    "one-title": jobs.one_title,
    "public": builtin_search.measure,
    "width": width.measure,
    "pages": pages.measure,
    "destinations": destinations.measure,
    "opensearch": destinations.against_opensearch,
    "meilisearch": destinations.against_meilisearch,
    "cluster": destinations.on_a_cluster,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--jobs", type=int, default=50_000)
parser.add_argument(
    "sections", nargs="*", default=["nodes", "formats", "mapping", "sync", "keep", "merge"], help=", ".join(SECTIONS)
)
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    corpus.ndjson(jobs_file := Path(scratch) / "jobs.ndjson", corpus.postings(options.jobs))
    for section in options.sections:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["PIPELINE_STUDIO_HOME"] = f"{folder}/home"
            os.link(jobs_file, Path(folder) / jobs_file.name)
            SECTIONS[section](Studio(Path(folder)), options.jobs)
