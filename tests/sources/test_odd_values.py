"""Any value in any field of a known format costs at most that job's update."""

import copy
import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_studio.common.errors import JobError
from pipeline_studio.common.paths import with_value
from pipeline_studio.services.pipelines.starters import starters
from pipeline_studio.sources.formats.records import parse_job
from tests.support.strategies import json_values

ADDRESS = {"postalAddress": {"addressLocality": "Lyon", "addressRegion": "Rhône", "addressCountry": "France"}}
SALARY = {"compensationType": "Salary", "minValue": 1, "maxValue": 2, "currencyCode": "EUR", "interval": "1 YEAR"}
DAY = "2026-12-01T09:00:00Z"
RECORDS = {
    "greenhouse": {
        "id": 1,
        "internal_job_id": 2,
        "absolute_url": "u",
        "title": "Cook",
        "content": "&lt;p&gt;Fry",
        "company_name": "Oakum",
        "location": {"name": "Lyon"},
        "first_published": DAY,
        "updated_at": DAY,
        "application_deadline": None,
        "departments": [{"name": "Ops"}],
        "offices": [{"name": "HQ", "location": "Lyon"}],
        "metadata": [{"name": "Employment Type", "value": "Full-time"}, {"name": "Workplace", "value": ["Remote"]}],
        "pay_input_ranges": [{"min_cents": 100, "max_cents": 250, "currency_type": "EUR"}],
    },
    "lever": {
        "id": "1",
        "text": "Cook",
        "hostedUrl": "u",
        "applyUrl": "u",
        "createdAt": 1796115600000,
        "country": "FR",
        "description": "Fry",
        "additional": "More",
        "lists": [{"text": "Needs", "content": "<li>Pans</li>"}],
        "categories": {"location": "Lyon", "allLocations": ["Leeds"], "team": "Ops", "commitment": "Full-time"},
        "salaryRange": {"min": 1, "max": 2, "currency": "EUR", "interval": "per-hour-wage"},
        "workplaceType": "remote",
    },
    "ashby": {
        "id": "1",
        "title": "Cook",
        "jobUrl": "u",
        "applyUrl": "u",
        "isListed": True,
        "descriptionHtml": "Fry",
        "publishedAt": DAY,
        "department": "Ops",
        "employmentType": "FullTime",
        "isRemote": True,
        "workplaceType": None,
        "location": "Lyon",
        "address": ADDRESS,
        "secondaryLocations": [{"location": "Leeds", "address": ADDRESS}],
        "compensation": {"summaryComponents": [SALARY], "compensationTiers": [{"components": [SALARY]}]},
    },
    "jobo": {
        "id": "1",
        "title": "Cook",
        "normalized_title": "cook",
        "listing_url": "u",
        "apply_url": "u",
        "description": "Fry",
        "date_posted": DAY,
        "valid_through": None,
        "workplace_type": "Remote",
        "source": "lever",
        "employment_type": "Full-time",
        "compensation": {"min": 1},
        "company": {"name": "Oakum", "website": "u", "logo_url": "u"},
        "locations": [{"city": "Lyon", "region": "Rhône", "country": "France", "location": "Lyon"}],
        "qualifications": {"must_have": {"skills": [{"name": "SQL"}]}},
    },
}
ELEMENTS = {
    "<source><job>{}</job></source>": "referencenumber title description company companyurl city state country "
    "location url date publishdate category jobtype salary remotetype expirationdate",
    "<rss><channel><item>{}</item></channel></rss>": "guid title description link company region location pubDate "
    "category type remote expires_at",
}
ODD_TEXTS = [
    *("", " ", "2027", "-1", "01/04/2027", "0000-00-00", "Mon, 01 Mar 2027 10:00:00 +2400", "10:" + "9" * 30),
    *("9999-12-31T23:59:59-05:00", f"&#{'9' * 5000};", f"&lt;&#{'9' * 5000};", f"${'9' * 5000} per year"),
    *("http://[", "١٢", "x" * 3000),
]
ODD_VALUES = [*ODD_TEXTS, None, True, 0, 2027, -1.5, 1e308, 10**400, "\0", [], [None], [[]], ["a"], {}, {"name": [1]}]


def paths(value, prefix=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*prefix, key)
        yield from paths(child, (*prefix, key))


def is_required(path):
    return path in [(name,) for name in ("title", "text", "content", "description", "descriptionHtml")]


@pytest.mark.parametrize("name", RECORDS)
@given(data=st.data())
@settings(max_examples=150)
def test_only_a_broken_title_description_or_date_fails_a_job(name, data):
    record = copy.deepcopy(RECORDS[name])
    places = data.draw(st.lists(st.sampled_from(list(paths(record))), min_size=1, max_size=3))
    for path in places:
        record = with_value(record, path, data.draw(json_values | st.sampled_from(ODD_VALUES)))
    try:
        parse_job(json.dumps(record).encode())
    except JobError as error:
        assert "day/month" in str(error) or (any(is_required(path[:1]) for path in places) and "not text" in str(error))


def synced(studio, content):
    """Through feed filters, a starter that reads most fields, and an index that reads them again."""
    pipeline = {"name": "p", **starters()["google-for-jobs"].graph.as_data()}
    index = {"type": "builtin", "filterable": ["title"], "sortable": ["datePosted"]}
    studio.jobs_file.write_text(content, "utf-8")
    reports = []
    for feed in ({"filters": {"locations": ["France"], "posted_after": "2000-01-01"}, "max_age_days": 36_500}, {}):
        studio.set_up(pipeline=pipeline if feed else None, destination=index, **feed)
        reports.append(studio.sync("--allow-removals"))
    for report in reports:
        assert report["status"] in ("succeeded", "partial"), report["message"]
    return reports[-1]


@pytest.mark.parametrize("name", RECORDS)
def test_every_odd_value_in_every_json_field_goes_through_a_sync(studio, name):
    record = RECORDS[name]
    changed = [with_value(record, path, value) for path in paths(record) if path != ("id",) for value in ODD_VALUES]
    report = synced(studio, "\n".join(json.dumps(each | {"id": at}) for at, each in enumerate(changed)))
    assert report["written"] + report["failed"] == len(changed)
    assert report["failed"] <= 2 * 5 + 3  # lists, objects and true as title or description; vague dates


@pytest.mark.parametrize("layout", ELEMENTS)
def test_every_odd_value_in_every_xml_element_goes_through_a_sync(studio, layout):
    (id_name, *names), (start, end) = ELEMENTS[layout].split(), layout.split("{}")
    contents = [*map(escape, ODD_TEXTS), "<a/>", "<a>1</a><a>2</a>", '<name href="u"><name/></name>']
    changed = [f"<{name}>{content}</{name}>" for name in names for content in contents]
    between = end[: end.index(">") + 1] + start[start.rindex("<") :]
    report = synced(
        studio, start + between.join(f"<{id_name}>{at}</{id_name}>{each}" for at, each in enumerate(changed)) + end
    )
    assert (report["written"] + report["failed"], report["failed"]) == (len(changed), 2)  # the vague dates
