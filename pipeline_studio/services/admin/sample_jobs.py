"""Invented job postings for the demo. No employer or vacancy here is real."""

import html
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from ruamel.yaml import YAML

from pipeline_studio.common.documents import Document
from pipeline_studio.common.text.html_text import plain_text
from pipeline_studio.common.text.slugs import slugify
from pipeline_studio.jobs.dates import utc_text
from pipeline_studio.jobs.shape import job, pay, place

_COUNT, _COPY_EVERY = 200, 33


def sample_jobs(today: datetime) -> Iterator[Document]:
    """Each is a different job. A third have their pay only in the text."""
    parts, chance = YAML(typ="safe").load(Path(__file__).with_suffix(".yaml")), random.Random(7)
    seen: set[tuple[str, str]] = set()
    while len(seen) < _COUNT:
        sample = _sample(len(seen) + 1, parts, chance, today - timedelta(hours=chance.randrange(45 * 24)))
        if (key := (sample["company"]["name"], sample["title"])) not in seen:
            seen.add(key)
            yield sample


def sample_copies(samples: list[Document]) -> Iterator[Document]:
    """A few of the jobs again, as an aggregator would list them."""
    for original in samples[_COPY_EVERY - 1 :: _COPY_EVERY]:
        yield original | {
            "id": f"{original['id']}-copy",
            "title": original["title"].upper(),
            "description": plain_text(original["description"]),
            "apply_url": f"{original['apply_url']}?utm_source=aggregator",
        }


def _sample(number: int, parts: Document, chance: random.Random, published: datetime) -> Document:
    employer = chance.choice(list(parts["employers"]))
    role, department, thousands, can_be_remote, work, skills = chance.choice(parts["roles"])
    level, level_factor, years = chance.choice(parts["levels"])
    city, state, country, currency, pay_factor = chance.choice(parts["places"])
    low = round(thousands * level_factor * pay_factor) * 1000
    wanted = chance.sample(skills.split(", "), 3)
    title, where = level + role, place(city, state, country)
    salary = f"The salary is {low:,} to {low + 15_000:,} {currency} a year." if number % 3 == 1 else "A fair salary."
    description = (
        f"<p>{html.escape(employer)} {parts['employers'][employer]}. "
        f"In our {department} team you will <strong>{work}</strong>.</p>"
        f"<h3>You bring</h3><ul><li>{years}+ years of similar work</li><li>{', '.join(wanted)}</li></ul>"
        f"<h3>We offer</h3><p>{salary} You also get {' and '.join(chance.sample(parts['benefits'], 2))}.</p>"
        '<p><em>This "sample" posting is invented.</em></p>'
    )
    if number % 50 == 25:
        title, text, city, country = parts["other_languages"][number // 50]
        description, where, low = f"<p>{text}</p>", place(city, None, country), 0
    site = f"https://{slugify(employer)}.example"
    sample = job(
        id=f"sample-{number:03}",
        title=title,
        description=description,
        company_name=employer,
        locations=[where],
        apply_url=f"{site}/jobs/{number}",
        published_at=utc_text(published),
        tags=[department, *wanted[:2]],
        source="sample",
        is_remote=can_be_remote and chance.random() < 0.45,
        employment_type=chance.choices(["Full-time", "Part-time", "Contract"], [8, 1, 1])[0],
        compensation=pay(low, low + 15_000, currency, "per year") if low and number % 3 == 2 else None,
        extra={"invented": True},
    )
    sample["company"]["url"] = site
    return sample
