"""Invented job postings for the demo. No employer or vacancy here is real."""

import html
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from ruamel.yaml import YAML

from pipeline_studio.common.documents import Document
from pipeline_studio.common.text.slugs import slugify
from pipeline_studio.jobs.dates import utc_text
from pipeline_studio.jobs.shape import job, pay, place

_COUNT = 200


def sample_jobs(today: datetime) -> Iterator[Document]:
    parts, chance = YAML(typ="safe").load(Path(__file__).with_suffix(".yaml")), random.Random(7)
    for number in range(1, _COUNT + 1):
        yield _sample(number, parts, chance, today - timedelta(hours=chance.randrange(45 * 24)))


def _sample(number: int, parts: Document, chance: random.Random, published: datetime) -> Document:
    employer = chance.choice(list(parts["employers"]))
    role, department, thousands, can_be_remote, work, skills = chance.choice(parts["roles"])
    level, level_factor, years = chance.choice(parts["levels"])
    city, state, country, currency, pay_factor = chance.choice(parts["places"])
    low = round(thousands * level_factor * pay_factor) * 1000
    wanted = chance.sample(skills.split(", "), 3)
    title, where = level + role, place(city, state, country)
    description = (
        f"<p>{html.escape(employer)} {parts['employers'][employer]}. "
        f"In our {department} team you will <strong>{work}</strong>.</p>"
        f"<h3>You bring</h3><ul><li>{years}+ years of similar work</li><li>{', '.join(wanted)}</li></ul>"
        f"<h3>We offer</h3><p>A fair salary, {' and '.join(chance.sample(parts['benefits'], 2))}.</p>"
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
        compensation=pay(low, low + 15_000, currency, "per year") if low and chance.random() < 0.7 else None,
        extra={"invented": True},
    )
    sample["company"]["url"] = site
    return sample
