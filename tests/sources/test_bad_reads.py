"""A reply that is no list of jobs, or a record that gives no job, never costs a live document."""

import json

import pytest

from tests.sources.test_webhook import WEBHOOK, post
from tests.support.source_servers import Reply
from tests.support.studio import chain, jobs, liquid

ERROR_REPLIES = [
    "Service unavailable, try later.",
    "Warning: mysqli_connect(): (HY000/2002): Connection refused in /srv/feed.php, line 3\nFatal error, line 4\n",
    "<br />\n<b>Warning</b>: Undefined variable $jobs in <b>/srv/feed.php</b> on line <b>3</b><br />",
    "<source><error>Database is down</error></source>",
    "<source><notice>Back soon</notice></source>",
    "<source>Back soon</source>",
    '<jobs status="error"/>',
    "<rss><channel><error>Database is down</error></channel></rss>",
    "<source><job><error>Database is down</error></job></source>",
    '{"error":"Rate limit exceeded"}',
    '{"id":"req-7","message":"Too many requests"}',
    '{"title":"Too Many Requests","status":429}',
    '{"jobs":[],"errors":[{"code":"THROTTLED"}]}',
    '{"success":false,"data":[]}',
    '{"jobs":null}',
    '["Rate limit exceeded"]',
    "{}",
]
EMPTY_LISTS = [
    "[]",
    '{"jobs":[],"error":null,"errors":[],"status":"ok","message":"No openings"}',
    "ID,Title\n",
    "<source><publisher>Oakum</publisher><lastBuildDate>today</lastBuildDate></source>",
    "<rss><channel><title>Jobs</title><ttl>60</ttl></channel></rss>",
]


@pytest.fixture
def serve(studio, site):
    """Five live jobs come from a URL, too few for the removal guard. Gives the sync after another reply."""
    site.files["/jobs"] = json.dumps(jobs(5)).encode()
    studio.write_jobs(jobs(20, start=5))
    web = {"name": "web", "type": "url", "url": f"{site.url}/jobs", "headers": {"X-Token": "open-sesame"}}
    feed = {"name": "site", "source": ["file", "web"], "destination": {"type": "file", "path": "out"}}
    studio.apply(sources=[{"name": "file", "type": "file", "path": "jobs.ndjson"}, web], feeds=[feed])
    assert studio.sync()["written"] == 25

    def serving(reply):
        site.files["/jobs"] = reply.encode()
        return studio.sync()

    return serving


@pytest.mark.parametrize("reply", ERROR_REPLIES)
def test_an_error_reply_is_a_failed_read_that_is_quoted(studio, serve, reply):
    report = serve(reply)
    assert (*report.pick("status", "written", "removed"), len(studio.delivered())) == ("failed", 0, 0, 25)
    assert " ".join(reply.split())[:60] in report["message"]


@pytest.mark.parametrize("reply", EMPTY_LISTS)
def test_an_empty_list_means_no_jobs(serve, reply):
    assert serve(reply).pick("status", "removed") == ("succeeded", 5)


def test_an_empty_table_is_known_by_the_sources_id_column(studio):
    studio.set_up(source={"id_fields": "Kennung"})
    for text, status in (("Kennung;Stelle\n", "succeeded"), ("Fehler;später\n", "failed")):
        studio.jobs_file.write_text(text, "utf-8")
        assert studio.sync()["status"] == status


def test_an_empty_list_does_not_hide_a_later_one(serve):
    assert serve(json.dumps({"data": [], "jobs": jobs(5)})).pick("status", "removed") == ("succeeded", 0)


def test_a_stream_that_ends_with_an_error_removes_nothing(serve):
    report = serve(f'{json.dumps(jobs(1)[0])}\n{{"error": "Query timed out"}}\n')
    assert (*report.pick("status", "removed"), "Query timed out" in report.errors) == ("partial", 0, True)


def test_a_quoted_reply_holds_no_secret(serve):
    report = serve("Bad token open-sesame, try again\nSorry, bye\n")
    assert "Bad token …" in report["message"]
    assert "open-sesame" not in report["message"] + report.errors


@pytest.mark.parametrize(
    ("change", "result"),
    [
        (lambda reply: reply | {"jobs": [None, *reply["jobs"]]}, ("succeeded", 0)),
        (lambda reply: reply | {"jobs": ["oops", *reply["jobs"]]}, ("partial", 0)),
        (lambda reply: {"jobs": [None]}, ("failed", 0)),
        (lambda reply: {"jobs": [], "error": "Rate limit exceeded"}, ("failed", 0)),
    ],
)
def test_a_boards_odd_list(studio, boards, change, result):
    studio.set_up(source={"type": "job_boards", "boards": [boards.publish("ashby", "oakum", range(3))]})
    studio.sync()
    path = boards.requests[0].path
    boards.faults[path] = [Reply(change(boards.answer(boards.requests[0]).body))]
    assert studio.sync().pick("status", "removed") == result


def feed_xml(date):
    one = "<job><referencenumber>{}</referencenumber><title>{}</title><date>{}</date></job>"
    return f"<source>{one.format('r1', 'Rigger', date)}{one.format('r2', 'Cook', '2027-01-02')}</source>"


def test_a_record_that_cannot_be_converted_keeps_its_document_and_is_named(studio):
    studio.set_up(source={"id_prefix": "x-"})
    studio.jobs_file.write_text(feed_xml("2027-01-04"))
    studio.sync()
    before = studio.delivered()
    studio.jobs_file.write_text(feed_xml("01/04/2027"))
    report = studio.sync()
    assert (*report.pick("status", "failed"), studio.delivered()) == ("partial", 1, before)
    assert report.errors.startswith("x-r1 failed at “source”")
    assert report.errors.endswith("jobs, line 1 (Rigger)\n")
    assert "line 1 (r1, Rigger)" in studio.run(chain()).stderr


ASHBY = {"id": "a", "jobUrl": "u", "isListed": True, "title": "Cook", "location": "Lyon"}
GREENHOUSE = {"id": "a", "absolute_url": "u", "internal_job_id": 1, "title": "Cook", "location": {"name": "Lyon"}}


@pytest.mark.parametrize(
    ("record", "title"),
    [
        (ASHBY | {"secondaryLocations": [None]}, "Cook"),
        (ASHBY | {"title": 2027}, "2027"),
        (GREENHOUSE | {"location": "Lyon", "departments": [None], "offices": 3}, "Cook"),
    ],
)
def test_a_harmless_oddity_fails_nothing(studio, record, title):
    (job,) = studio.run(chain(), [record]).documents
    assert (job["title"], [each["city"] for each in job["locations"]]) == (title, ["Lyon"])


def test_a_posted_job_that_cannot_be_converted_fails_alone(studio):
    studio.set_up(source=WEBHOOK)
    broken = ASHBY | {"title": {"en": "Cook"}}
    post(ASHBY)
    assert post([broken, *jobs(1)]).json() == {
        "stored": 1,
        "deleted": 0,
        "failed": [{"id": "a", "title": "", "error": "its title is an object, not text"}],
    }
    assert post(broken).status_code == 400
    studio.sync()
    assert {key: job["title"] for key, job in studio.delivered().items()} == {"a": "Cook", "j0": "Job 0"}


def test_an_exception_that_nobody_foresaw_fails_one_job(studio, monkeypatch):
    def breaking(text):
        return {"Job 1": "fine"}[text] if text != "Job 0" else 1 / 0

    monkeypatch.setattr("pipeline_studio.engine.nodes.field_mapper.lookup_key", breaking)
    mapper = "field_mapper", {"mappings": [{"from": "title", "to": "t", "lookup": {"Job 1": "one"}}]}
    studio.set_up(jobs(2), chain(mapper))
    report = studio.sync()
    assert (report["status"], studio.delivered()) == ("partial", {"j1": {"t": "one"}})
    assert "unexpected ZeroDivisionError" in report.errors
    assert studio.run(chain(mapper)).documents == [{"t": "one"}]


@pytest.mark.parametrize("value", ["Mon, 01 Mar 2027 10:00:00 +2400", "10:" + "9" * 30, f"&#{'9' * 5000};"], ids=len)
def test_one_odd_value_stops_no_feed(studio, value):
    pipeline = chain(liquid('{"description": "{{ data.description | plain_text }}", "raw": "{{ data.description }}"}'))
    studio.set_up(jobs(2, expires_at=value, description=value), pipeline, destination={"type": "builtin"})
    assert studio.sync().pick("status", "written") == ("succeeded", 2)
