"""Write rate and search times of the built-in index: `python -m bench.builtin_search [DOCUMENTS]`."""

import itertools
import random
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from time import perf_counter, process_time

from pipeline_studio.common.documents import encode
from pipeline_studio.destinations.base import Delivery
from pipeline_studio.destinations.builtin import BuiltinIndex, Query
from pipeline_studio.destinations.shared.search_fields import SearchFields
from pipeline_studio.services.admin.sample_jobs import sample_jobs
from pipeline_studio.store.tables import now

FIELDS = SearchFields(None, ["location.country", "employment_type", "is_remote", "company.name"], ["published_at"])
COMPARED = 30_000
QUERIES = {
    "no words": Query(),
    "two filters": Query("", {"is_remote": ["true"], "employment_type": ["Contract"]}),
    "one employer, sorted": Query("", {"company.name": ["Employer 7"]}, "published_at"),
    "engineer": Query("engineer"),
    "engineer, filtered": Query("engineer", {"is_remote": ["true"]}),
    "a word in every document": Query("sample"),
}


def documents() -> Iterator[Delivery]:
    """The demo's jobs over and over, with 5,000 employers and scattered dates."""
    chance = random.Random(1)
    for number, job in enumerate(itertools.cycle(sample_jobs(now()))):
        own = {"company": {"name": f"Employer {chance.randrange(5_000)}"}, "published_at": chance.randrange(10**9)}
        yield Delivery(str(number), encode(job | own))


def fill(index: BuiltinIndex, count: int) -> None:
    index.configure()
    stream, started = itertools.islice(documents(), count), process_time()
    while batch := list(itertools.islice(stream, 1_000)):
        index.write(batch)
    print(f"{count:,} documents, {index.search_fields()}: {count / (process_time() - started):,.0f} a CPU second")


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, fields in (("plain", SearchFields()), ("faceted", FIELDS)):
            with closing(BuiltinIndex(Path(folder) / name, fields)) as index:
                fill(index, COMPARED)
        with closing(BuiltinIndex(Path(folder) / "large", FIELDS)) as index:
            fill(index, count)
            for name, query in QUERIES.items():
                seconds = []
                for _ in range(3):
                    started = perf_counter()
                    total = index.search(query, 20).total
                    seconds.append(perf_counter() - started)
                print(f"{name}: {total:,} matches in {median(seconds) * 1000:.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500_000)
