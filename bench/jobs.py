"""Duplicates, edits and the Jobs page."""

import itertools
import random
import shutil
import statistics
import time
from functools import partial

from bench import corpus
from bench.measuring import command, milliseconds, report
from bench.pipelines import ENRICHED
from pipeline_studio.services.jobs import companies, editing, lookup, overview, story

_COPIED_EVERY = 20
_ONE_TITLE_JOBS = 20_000
_ROUNDS = 3


def _set_up(studio, duplicates):
    sources = [{"name": name, "type": "file", "path": f"{name}.ndjson"} for name in ("board", "copies")]
    feed = {"name": "site", "source": ["board", "copies"], "pipeline": ENRICHED["name"], "duplicates": duplicates}
    studio.apply(sources=sources, pipelines=[ENRICHED], feeds=[feed | {"destination": {"type": "file", "path": "out"}}])


def _copies(jobs):
    """As an aggregator has them."""
    for number, job in enumerate(itertools.islice(jobs, 0, None, _COPIED_EVERY)):
        yield job | {
            "id": f"copy-{number}",
            "title": f"{job['title']} (m/f/d)",
            "apply_url": f"https://aggregator.example/{number}",
            "description": f"{job['description'][:4000]}… Found on an aggregator.",
        }


def _sync(studio, what, count):
    report(what, count, *command("sync", "site"))
    shutil.rmtree(studio.out)


def _first_and_later_sync(studio, count, duplicates):
    board = studio.folder / "board.ndjson"
    board.hardlink_to(studio.jobs_file)
    corpus.ndjson(studio.folder / "copies.ndjson", _copies(corpus.postings(count)))
    _set_up(studio, duplicates)
    time.sleep(3)  # until then, a file counts as still being written
    _sync(studio, f"First sync, {duplicates}", count)
    board.unlink()
    corpus.ndjson(board, corpus.postings(count, changed_every=101))
    _sync(studio, f"Sync, 1% changed, {duplicates}", count)


def keeping(studio, count):
    _first_and_later_sync(studio, count, "keep")


def merging(studio, count):
    """To compare with `keeping`. Then the Jobs page and edits, on that feed."""
    _first_and_later_sync(studio, count, "merge")
    job = lookup.find(1, "", limit=1, only="written")[0]
    find = partial(lookup.find, 1, limit=51)
    questions = {
        "totals": lambda: overview.overview(1),
        "first page": lambda: find(""),
        "search": lambda: find(job.title),
        "search with no result": lambda: find("zzz"),
        "a job's story": lambda: story.story(1, job.key),
        **{f"by {sort}": partial(find, "", sort=sort) for sort in ("title", "-company", "place", "-date")},
        **{state: partial(find, "", only=state) for state in ("written", "waiting", "filtered", "failed", "merged")},
    }
    for name, question in questions.items():
        print(f"{f'Jobs page: {name}':<44}{statistics.median(milliseconds(question) for _ in range(_ROUNDS)):8.0f} ms")
    editing.edit_job(1, job.key, {"title": "Head cook"})
    report("An edit, delivered", 1, *command("deliver", 1, module="pipeline_studio.sync.schedule.due"))
    seconds = milliseconds(lambda: companies.put_company(job.company, {"logo": "https://logo.example"})) / 1000
    report("A company's edit, saved", count, seconds)


def one_title(studio, count):
    """One employer's jobs, which share their title and half of their text."""
    count, chance = min(count, _ONE_TITLE_JOBS), random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnop", k=7)) for _ in range(5_000)]
    about = " ".join(chance.choices(words, k=300))
    jobs = [
        job | {"title": "Nurse", "company": {"name": "Acme"}, "description": f"{about} {text}"}
        for job in corpus.postings(count)
        for text in [" ".join(chance.choices(words, k=300))]
    ]
    corpus.ndjson(studio.folder / "board.ndjson", jobs)
    corpus.ndjson(studio.folder / "copies.ndjson", _copies(jobs))
    _set_up(studio, "merge")
    _sync(studio, "First sync, one title", count)
    jobs[1]["published_at"] = "2030-01-01"
    corpus.ndjson(studio.folder / "board.ndjson", jobs)
    _sync(studio, "Sync, one of them changed", count)
    print(f"{overview.duplicates(1).duplicates:,} merged, of {len(jobs[::_COPIED_EVERY]):,} copies")
