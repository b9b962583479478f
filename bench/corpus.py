"""Invented postings as long as real ones (7 kB), in every format."""

import csv
import gzip
import html
import json
import random
from datetime import timedelta

import openpyxl

from pipeline_studio.services.admin.sample_jobs import sample_jobs
from pipeline_studio.store.tables import now

_COLUMNS = ("id", "title", "description", "apply_url", "published_at")
MAX_WORKBOOK_ROWS = 50_000  # at this length, more would pass the limit for a workbook


def postings(count, changed_every=0):
    """The same ones each time, with ids in no order."""
    samples, chance = list(sample_jobs(now().replace(hour=0, minute=0, second=0))), random.Random(1)
    duties = [each["description"].partition("<h3>We offer")[0] for each in samples]  # a posting makes only one offer
    descriptions = ["’".join([*chance.sample(duties, 27), chance.choice(samples)["description"]]) for _ in range(997)]
    for number in range(count):
        job = samples[number % len(samples)]
        title = f"{job['title']} {number}" + " (updated)" * bool(changed_every and number % changed_every == 0)
        description = f"<p>Reference {number}</p>{descriptions[number % len(descriptions)]}"
        published = (now() - timedelta(days=number % 45)).date().isoformat()
        yield job | {
            "id": f"{chance.getrandbits(128):032x}",
            "title": title,
            "apply_url": f"https://jobs.example/{number + 100}",
            "description": description,
            "published_at": published,
        }


def ndjson(path, jobs):
    with path.open("w") as file:
        file.writelines(json.dumps(job, ensure_ascii=False) + "\n" for job in jobs)


def gzipped_ndjson(path, jobs):
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.writelines(json.dumps(job, ensure_ascii=False) + "\n" for job in jobs)


def json_list(path, jobs):
    with path.open("w") as file:
        file.writelines("[,"[bool(at)] + json.dumps(job, ensure_ascii=False) for at, job in enumerate(jobs))
        file.write("]")


def table(path, jobs):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, _COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(jobs)


def workbook(path, jobs):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(_COLUMNS)
    for job in jobs:
        sheet.append([job[name] for name in _COLUMNS])
    book.save(path)


def _xml(opening, item, closing):
    def write(path, jobs):
        with path.open("w") as file:
            file.write(opening)
            for job in jobs:
                texts = {name: html.escape(job[name]) for name in _COLUMNS if name != "description"}
                file.write(
                    item.format(**texts, description=f"<![CDATA[{job['description']}]]>", city=job["location"]["city"])
                )
            file.write(closing)

    return write


FORMATS = {
    "NDJSON": ndjson,
    "NDJSON, gzipped": gzipped_ndjson,
    "JSON list": json_list,
    "CSV": table,
    "xlsx": workbook,
    "Indeed-style XML": _xml(
        "<source>",
        "<job><referencenumber>{id}</referencenumber><title>{title}</title><url>{apply_url}</url><city>{city}</city>"
        "<date>{published_at}</date><description>{description}</description></job>",
        "</source>",
    ),
    "RSS": _xml(
        "<rss><channel>",
        "<item><guid>{id}</guid><title>{title}</title><link>{apply_url}</link><pubDate>{published_at}</pubDate>"
        "<description>{description}</description></item>",
        "</channel></rss>",
    ),
}
