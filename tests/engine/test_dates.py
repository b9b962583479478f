"""Every place that reads a date reads it the same way."""

import json
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_studio.sources.formats.records import parse_job
from tests.engine.running import document, outcome, runner
from tests.support.studio import chain, keep, liquid

MOMENTS = {
    "12 May 2026 09:00:00 GMT+0100": "2026-05-12T08:00:00Z",
    "12 May 2026 09:00:00 UTC-5": "2026-05-12T14:00:00Z",
    "Tue, 12 May 2026 09:00:00 UTC+05:30": "2026-05-12T03:30:00Z",
    "Tue May 12 2026 09:00:00 GMT-0700 (PDT)": "2026-05-12T16:00:00Z",
    "Tue May 12 2026 09:00:00 GMT+0200 (Central European Summer Time)": "2026-05-12T07:00:00Z",
    "May 12, 2026 9:00 PM -0500": "2026-05-13T02:00:00Z",
    "Tue, 12 May 2026 09:00:00 -0000": "2026-05-12T09:00:00Z",
    "1799011200000": "2027-01-03T21:20:00Z",
    1799011200000000: "2027-01-03T21:20:00Z",
    "20260512090000": "2026-05-12T09:00:00Z",
    "202703151200": "2027-03-15T12:00:00Z",
    20261201: "2026-12-01T00:00:00Z",
    "46154": "2026-05-12T00:00:00Z",
    46154.375: "2026-05-12T09:00:00Z",
    "2026-05-12+02:00": "2026-05-11T22:00:00Z",
    "12 May 2026 09:00 BST": "2026-05-12T08:00:00Z",
    "12 May 2026 19:00 AEST": "2026-05-12T09:00:00Z",
    "12 May 2026 19:00 JST": "2026-05-12T10:00:00Z",
    "12 May 2026 09:00 MEST": "2026-05-12T07:00:00Z",
    "12 May 2026 23:00 IST": "2026-05-12T00:00:00Z",
    "di, 12 mei 2026": "2026-05-12T00:00:00Z",
    "mar., 12 de mayo de 2026 09:00:00 +0200": "2026-05-12T07:00:00Z",
    "Mar 12, 2026": "2026-03-12T00:00:00Z",
    "Dienstag, den 3. März 2026 um 09:00 Uhr": "2026-03-03T09:00:00Z",
    "1er août 2026": "2026-08-01T00:00:00Z",
    "terça-feira, 13/10/2026": "2026-10-13T00:00:00Z",
}
NO_DATES = [
    *("2026", 7, -1, "253402300799", "12 May", "09:00", "2026 09:00", "Monday", "until filled", "3 days ago"),
    *("Mon, 01 Jan 0001 00:00:00 +0000", "Mon, 30 Nov -0001 00:00:00 +0000", "0000-00-00"),
    *("Mon, 01 Mar 2027 10:00:00 +2400", "10:" + "9" * 30, "9" * 400, "2026-05-12T09:00:00." + "0" * 400),
    *("1-2 May 2026", "2026-05-12 - 2026-06-01"),
]


def converted(value):
    record = {"id": 1, "absolute_url": "", "internal_job_id": 1, "first_published": value}
    return parse_job(json.dumps(record | {"application_deadline": value}).encode())


@pytest.mark.parametrize("value", MOMENTS)
def test_each_reader_gives_the_moment(value):
    moment, job = datetime.fromisoformat(MOMENTS[value]), {"at": value, "published_at": value}
    mapper = "field_mapper", {"mappings": [{"from": "at", "to": "at", "type": "timestamp"}]}
    assert converted(value)["published_at"] == MOMENTS[value]
    assert document(mapper, job) == document(liquid("{\"at\": {{ data.at | date: '%s' }}}"), job)
    assert document(mapper, job) == {"at": moment.timestamp()}
    for bound, status in ((moment - timedelta(seconds=1), "success"), (moment, "filtered")):
        assert outcome(keep("at", "gt", bound.isoformat()), job).status == status
        after = chain()
        after["nodes"][0]["config"] = {"filters": {"posted_after": bound.isoformat()}}
        assert runner(after).run(job).status == status


@pytest.mark.parametrize("value", [*NO_DATES, "9999-12-31T23:59:59-05:00", "0001-01-01T00:00:00+01:00", "1899-12-30"])
def test_what_is_no_real_date_is_null(value):
    job = converted(value)
    assert (job["published_at"], job["expires_at"]) == (None, None)


@pytest.mark.parametrize(
    ("value", "end"),
    [
        *((day, "2027-01-04T23:59:59Z") for day in ("20270104", 20270104, "2027-01-04", "4 Jan 2027", 46391)),
        *((month, "2027-01-31T23:59:59Z") for month in ("2027-01", "January 2027", "01/2027", "202701")),
        ("2027-01-04-05:00", "2027-01-05T04:59:59Z"),
        ("20270104T090000Z", "2027-01-04T09:00:00Z"),
        ("4 Jan 2027 5pm", "2027-01-04T17:00:00Z"),
    ],
)
def test_a_closing_date_lasts_through_its_day_or_month(value, end):
    assert converted(value)["expires_at"] == end


@given(st.datetimes(datetime(1990, 1, 1), datetime(2099, 1, 1)), st.integers(-48, 56))
def test_any_moment_is_read_back_from_the_usual_spellings(utc, quarter_hours):
    moment = utc.replace(microsecond=0, tzinfo=UTC)
    local = moment.astimezone(timezone(timedelta(minutes=15 * quarter_hours)))
    spellings = [local.isoformat(), format_datetime(local), f"{local:%a %b %d %Y %T GMT%z}", f"{moment:%Y%m%d%H%M%S}"]
    for value in (*spellings, f"{moment.timestamp():.0f}", f"{moment.timestamp():.0f}000"):
        assert converted(value)["published_at"] == f"{moment:%FT%TZ}"


@pytest.mark.parametrize("value", [0, -1, "2026", "0000-00-00", "Mon, 01 Jan 0001 00:00:00 +0000"])
def test_a_placeholder_becomes_no_timestamp_and_fails_no_job(value):
    mapper = "field_mapper", {"mappings": [{"from": "at", "to": "at", "type": "timestamp"}]}
    assert document(mapper, {"at": value}) == {"at": None}
