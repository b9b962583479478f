"""How often the real postings get a country, an employment type and a remote flag: `python -m bench.facets`."""

import argparse
import random

from pipeline_studio.common.documents import Document
from pipeline_studio.sources.formats import read_file
from pipeline_studio.sources.formats.records import parse_job
from tests.support.studio import DATA

FORMATS = ("greenhouse", "lever", "ashby", "rss", "xml")


def distinct_jobs(folder: str) -> list[Document]:
    read = ((file, parse_job(each.raw)) for file in sorted(DATA.glob(f"jobs/{folder}/*")) for each in read_file(file))
    return list({(file, job["id"]): job for file, job in read if job}.values())


def facets(job: Document) -> tuple[object, ...]:
    countries = sorted({place["country"] for place in job["locations"] if place["country"]})
    return countries or None, job["employment_type"], job["is_remote"]


def sample(jobs: list[Document], number: int) -> list[Document]:
    """100 jobs that are in no earlier sample."""
    drawn: list[Document] = []
    for seed in range(1, number + 1):
        jobs = [job for job in jobs if job not in drawn]
        drawn = random.Random(seed).sample(jobs, 100)
    return drawn


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=0, help="also list this sample, to check by reading")
    number = parser.parse_args().sample
    groups = {name: distinct_jobs(name) for name in FORMATS}
    groups["all"] = [job for jobs in groups.values() for job in jobs]
    for name, jobs in groups.items():
        columns = zip(*map(facets, jobs), strict=True)
        print(name, len(jobs), *(f"{1 - column.count(None) / len(jobs):.1%}" for column in columns), sep="\t")
    for job in sample(groups["all"], number):
        print(job["title"], job["extra"]["location_text"], job["extra"]["employment_type_text"], *facets(job), sep="\t")
