"""Stored jobs are converted again only when SHAPE_VERSION changes, so a conversion must not change without it."""

import hashlib
import json

from pipeline_studio.common.errors import JobError
from pipeline_studio.common.paths import with_value
from pipeline_studio.jobs.gazetteer import read_table
from pipeline_studio.sources.formats.records import parse_job
from pipeline_studio.sources.producers import SHAPE_VERSION
from tests.sources.test_odd_values import ELEMENTS, RECORDS, paths

TEXTS = [
    *("Austin, TX; London or München", "Remote (U.S.)", "Wilmington, DE", "Cook (Part-time) - Remote", "Vollzeit"),
    *("Tue, 12 May 2026 09:00:00 GMT+0100", "di, 12 mei 2026", "2027-01", "46154", "02/03/2026"),
    *("$58,000 - $64,000 per year", "&lt;p&gt;R&amp;amp;D", "hybrid", "https://weworkremotely.com/a"),
]


def records():
    for text in TEXTS:
        yield from (with_value(record, path, text) for record in RECORDS.values() for path in paths(record))
        for wrapper, names in zip(("<job>", "<item>"), ELEMENTS.values(), strict=True):
            yield from ({wrapper: {"title": "Oakum: Cook", name: text}} for name in names.split())


def converted(record):
    try:
        return parse_job(json.dumps(record).encode())
    except JobError:
        return "fails"


def test_conversions_change_only_with_the_version():
    results = [*map(converted, records()), *map(read_table, ("countries", "states", "cities"))]
    digest = hashlib.sha256(json.dumps(results, sort_keys=True).encode()).hexdigest()[:12]
    assert (SHAPE_VERSION, digest) == (4, "76f01acf2c76"), "if a conversion has changed, raise SHAPE_VERSION too"
