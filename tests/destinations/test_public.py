"""The public routes, behind the gate."""

import asyncio
import csv
import io
import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from xml.etree import ElementTree

import feedparser
import pytest
from fastapi.testclient import TestClient

from pipeline_studio.common.errors import NotFound
from pipeline_studio.services.consent import Consent, NeedsAnswer
from pipeline_studio.services.feeds.feed_specs import planned
from pipeline_studio.services.jobs import hiding
from pipeline_studio.services.public import access, disclosure, replies
from pipeline_studio.services.specs import FeedSpec
from pipeline_studio.store.database import reading
from pipeline_studio.store.locks import feed_lock
from pipeline_studio.store.tables import Feed
from pipeline_studio.web import public
from pipeline_studio.web.server.gate import Gate
from pipeline_studio.web.server.routes import make_routes
from tests.support.destination_stand_ins import Reply, StandIn
from tests.support.studio import chain, jobs, liquid

FILES = ("search", "jobs.rss", "jobs.xml", "jobs.json", "jobs.csv", "sitemap.xml")
COOK = {
    "id": "a/1",
    "title": "Cook & R&D lead",
    "description": "<p>Fish &amp; chips</p>",
    "company": {"name": "Oakum"},
    "location": {"city": "Lyon", "state": None, "country": "FR"},
    "apply_url": "https://jobs.example/1?a=1&b=2",
    "published_at": "2026-03-01T09:00:00Z",
    "is_remote": False,
    "employment_type": "full-time",
    "compensation": {"min": 58000, "max": 64000, "currency": "USD", "period": "yearly"},
    "extra": {"note": "confidential"},
}
ODD = {
    "id": "b",
    "title": '=SUM(1;2), "x" ]]\x0b> <b>\0 😀',
    "description": '<p onclick="x()">Hi ]]></p><script>x()</script>',
    "location": {"country": "DE"},
    "apply_url": "javascript:x()",
    "published_at": "2026-04-01T09:00:00Z",
    "is_remote": True,
}


@pytest.fixture
def open_indexes():
    with closing(access.OpenIndexes()) as indexes:
        yield indexes


@pytest.fixture
def get(index, monkeypatch):
    monkeypatch.setattr(access, "_SECONDS_PER_REQUEST", math.inf)
    client = TestClient(Gate(make_routes()), "http://localhost")
    return lambda file, name=index, **headers: client.get(f"/public/{name}/{file}", headers=headers)


@pytest.fixture
def publish(studio, index):
    def publish(records=None, pipeline=None, **settings):
        destination = {"type": "builtin", "index": index, "public": True} | settings
        studio.set_up(records, pipeline, destination=destination)
        assert studio.sync()["status"] == "succeeded"

    return publish


def ids(reply):
    return [each["id"] for each in reply.json()["hits"]]


def test_search(publish, get):
    publish([COOK, ODD])
    reply = get("search?q=r%26d&utm_source=mail", origin="https://board.example")
    assert (reply.headers["access-control-allow-origin"], "set-cookie" in reply.headers) == ("*", False)
    found = reply.json()
    assert (found["total"], found["hits"][0]["company"]["name"], found["facets"]["location.country"]) == (
        1,
        "Oakum",
        {"FR": 1},
    )
    assert list(found["cards"][0].values())[1:] == [
        "Oakum",
        "Lyon, FR",
        "$58,000 - $64,000 per year",
        "2026-03-01",
        COOK["apply_url"],
    ]
    expected = {
        "": ["b", "a/1"],
        "is_remote=true": ["b"],
        "sort=published_at:asc": ["a/1", "b"],
        "per_page=1&page=2": ["a/1"],
        "page=9": [],
    }
    assert {query: ids(get(f"search?{query}")) for query in expected} == expected
    for query in ("page=0", "page=²", "per_page=101", "sort=title", "country=FR", "q=" + "x" * 501):
        assert get(f"search?{query}").status_code == 400, query


def test_independent_parsers_read_the_feeds_and_text_stays_text(publish, get):
    publish([COOK, ODD], page_url="https://board.example/jobs/{id}?x=1&y=2")
    link, title = "https://board.example/jobs/a%2F1?x=1&y=2", '=SUM(1;2), "x" ]]> <b> 😀'
    rss = feedparser.parse(get("jobs.rss").content)
    assert (rss.bozo, [each.id for each in rss.entries]) == (False, ["b", "a/1"])
    assert (rss.entries[1].link, rss.entries[1].published_parsed[:4]) == (link, (2026, 3, 1, 9))
    assert [each.id for each in feedparser.parse(get("jobs.rss?q=cook&location.country=FR").content).entries] == ["a/1"]
    odd, cook = (
        {each.tag: each.text for each in job} for job in ElementTree.fromstring(get("jobs.xml").content).iter("job")
    )
    assert (odd["title"], odd["description"], odd["city"]) == (title, "<p>Hi ]]&gt;</p>", "Remote")
    assert (cook["salary"], cook["jobtype"], cook["url"]) == ("$58000 - $64000 per year", "fulltime", link)
    odd, cook = csv.DictReader(io.StringIO(get("jobs.csv").text, newline=""))
    assert (odd["title"][:6], odd["apply_url"], cook["title"]) == ("'=SUM(", "", COOK["title"])
    assert [each.text for each in ElementTree.fromstring(get("sitemap.xml").content).findall("*/{*}loc")][1] == link
    assert json.loads(get("jobs.json").text)["jobs"] == get("search").json()["hits"]
    assert [file for file in FILES if "x()" in get(file).text] == []


@pytest.mark.parametrize("file", FILES[1:5])
def test_our_url_source_reads_each_feed_back(studio, publish, get, stack, file):
    publish([COOK])
    served, server = get(file), stack.enter_context(StandIn().running())
    server.fault = lambda request: Reply(200, served.content, {"content-type": served.headers["content-type"]})
    studio.apply(
        sources=[{"name": "copy", "type": "url", "url": f"{server.url}/{file}"}],
        feeds=[{"name": "copy", "source": "copy", "destination": {"type": "file", "path": "out"}}],
    )
    studio.sync(feed="copy")
    names = ("id", "title", "description", "apply_url", "published_at")
    assert [[each[name] for name in names] for each in studio.delivered().values()] == [[COOK[name] for name in names]]


def test_documents_of_another_shape_are_mapped(publish, get):
    pipeline = chain(liquid('{"name": "{{ data.title }}", "body": "<img src=x onerror=x()>Hi", "on": {{ data.on }} }'))
    records = [{"id": "a", "title": "New", "on": 1767225600}, {"id": "b", "title": "Old", "on": 1667225600}]
    publish(records, pipeline, feed_fields={"title": "name", "description": "body", "published_at": "on"})
    assert [(each.title, each.description) for each in feedparser.parse(get("jobs.rss").content).entries] == [
        ("New", "Hi"),
        ("Old", "Hi"),
    ]
    assert get("search").json()["hits"][0] == {"id": "a", "name": "New", "body": "Hi", "on": 1767225600}


def test_private_fields_show_nowhere_until_they_are_chosen(publish, get):
    fields = {"filterable": ["extra.note"], "sortable": ["compensation.min"]}
    publish([COOK], private_fields=["compensation"], **fields)
    assert [file for file in FILES for secret in ("confidential", "58000", "58,000") if secret in get(file).text] == []
    assert ids(get("search?q=confidential")) == []
    assert {get(f"search?{each}").status_code for each in ("extra.note=confidential", "sort=compensation.min")} == {400}
    publish(public_extra=True, **fields)
    assert get("search?q=confidential").json()["hits"][0]["extra"]["note"] == "confidential"


def test_a_field_that_is_made_private_is_gone_before_the_next_sync(studio, publish, get, index):
    settings = {"type": "builtin", "index": index, "public": True, "sortable": ["company.name"]}
    publish([COOK], **settings)
    studio.set_up(destination=settings | {"private_fields": ["company"]})
    assert [file for file in FILES if "Oakum" in get(file).text] == []
    asked = ("q=oakum", "company.name=Oakum", "sort=company.name")
    assert [get(f"search?{each}").status_code for each in asked] == [503, 400, 400]
    studio.sync()
    assert (ids(get("search?q=oakum")), ids(get("search?q=cook"))) == ([], ["a/1"])


def test_a_mapping_shows_a_part_of_extra_but_no_private_field(publish, get):
    record = COOK | {"client": "Secret", "fee.net": "Secret"}
    publish([record], private_fields=["client", "fee.net"], feed_fields={"company": "client", "city": "extra.note"})
    assert get("search").json()["cards"][0]["place"] == "confidential, FR"
    assert [file for file in FILES if "Secret" in get(file).text] == []


def test_a_private_index_answers_like_a_missing_one(publish, get):
    publish([COOK], public=False)
    for file in (*FILES, "search.js", "other", "a/b"):
        private, missing = get(file), get(file, name="missing")
        assert (private.status_code, private.content, private.headers) == (404, missing.content, missing.headers)


def test_304_until_something_changes_and_a_hidden_job_is_gone_at_once(studio, publish, get):
    publish([COOK, ODD])
    headers = get("jobs.rss").headers
    conditions = [{"if-none-match": headers["etag"]}, {"if-modified-since": headers["last-modified"]}]
    studio.sync("--full")
    assert [get("jobs.rss", **each).status_code for each in conditions] == [304, 304]
    with feed_lock(1):  # so the document stays in the index
        hiding.hide(1, "a/1")
    assert [get("jobs.rss", **each).status_code for each in conditions] == [200, 200]
    assert [file for file in FILES if "Oakum" in get(file).text or "jobs.example" in get(file).text] == []


def test_a_download_stays_whole_while_a_sync_writes(publish, index, open_indexes):
    publish(jobs(250))
    chunks = replies.answer(replies.Request(index, "jobs.json", {}, "http://localhost/", ""), open_indexes).body
    start = next(chunks) + next(chunks)
    publish(jobs(250, start=5, note="changed"))
    assert [each["id"] for each in json.loads(start + b"".join(chunks))["jobs"]] == [
        f"j{at}" for at in range(249, 4, -1)
    ]


def test_an_open_index_follows_a_sync_and_a_new_file(publish, index, open_indexes):
    def total():
        return json.loads(replies.answer(replies.Request(index, "search", {}, "", ""), open_indexes).body)["total"]

    for count in (2, 3):
        publish(jobs(count))
        assert total() == count
    access.find(index).settings.erase()
    assert total() == 0
    publish(jobs(4))
    assert total() == 4


def test_a_large_sitemap_is_split(publish, get, monkeypatch):
    monkeypatch.setattr(replies, "SITEMAP_URLS", 4)
    publish(jobs(9), page_url="https://board.example/{id}")

    def locations(file):
        return [each.text for each in ElementTree.fromstring(get(file).content).findall("*/{*}loc")]

    parts = [locations(url.rpartition("/")[2]) for url in locations("sitemap.xml")]
    assert (list(map(len, parts)), len({url for part in parts for url in part})) == ([4, 4, 1], 9)
    assert get("sitemap-4.xml").status_code == 404


def test_requests_are_rate_limited(publish, get):
    publish(jobs(1), requests_per_minute=12)
    assert [get(file).status_code for file in ("jobs.csv", "search", "search", "search")] == [200, 200, 200, 429]
    assert 0 < int(get("search").headers["retry-after"]) <= 61


def test_a_slow_request_counts_as_several(publish, get, monkeypatch):
    publish(jobs(1), requests_per_minute=12)
    monkeypatch.setattr(access, "_SECONDS_PER_REQUEST", 1e-6)
    assert [get("search").status_code for _ in range(2)] == [200, 429]


def download(app, index, send, visitor="192.0.2.1"):
    scope = {"type": "http", "method": "GET", "scheme": "http", "path": f"/{index}/jobs.json", "query_string": b""}
    return app(scope | {"headers": [], "client": (visitor, 0)}, asyncio.Event().wait, send)


def test_downloads_are_limited_and_one_that_stalls_is_cut_off(publish, index, monkeypatch):
    publish(jobs(1))
    monkeypatch.setattr(public, "_MAX_DOWNLOADS", 5)
    app, statuses = public.make_public(""), []

    async def stalled(message):
        statuses.extend(filter(None, [message.get("status")]))
        if message.get("more_body"):
            await asyncio.Event().wait()

    async def visit():
        async with asyncio.TaskGroup() as group:
            tasks = []
            for visitor in "aaaaabc":
                tasks.append(group.create_task(download(app, index, stalled, visitor)))
                while len(statuses) < len(tasks):
                    await asyncio.sleep(0.01)
            for task in tasks:
                task.cancel()
        monkeypatch.setattr(public, "_MAX_STALLED_SECONDS", 0)
        await download(app, index, stalled, "a")

    with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop in this one
        thread.submit(asyncio.run, visit()).result(30)
    assert (statuses, app.state.downloaders) == ([200, 200, 200, 200, 429, 200, 503, 200], [])


def test_a_download_follows_a_job_that_is_hidden_and_an_index_that_turns_private(publish, index, open_indexes):
    publish(jobs(250))
    chunks = replies.answer(replies.Request(index, "jobs.json", {}, "http://localhost/", ""), open_indexes).body
    with feed_lock(1):
        hiding.hide(1, "j249")
    assert re.findall(rb'"j24[89]"', next(chunks) + next(chunks)) == [b'"j248"']
    publish(public=False)
    with pytest.raises(NotFound):
        next(chunks)


def fields_asked_about(feed_id, index, **settings):
    spec = FeedSpec(name=index, source=["jobs"], destination={"type": "builtin", "index": index, **settings})
    with reading() as session:
        plan = planned(session, spec, feed := session.get(Feed, feed_id))
    try:
        disclosure.ask_about_publishing(feed, plan, Consent({}))
    except NeedsAnswer as asked:
        return asked.question.summary.examples[0]
    return ""


def test_turning_it_on_lists_the_fields(publish, index):
    publish([COOK | {"Fee [net]": 1}], chain(liquid('{"live": true}')), public=False)
    for feed_id, name in ((1, index), (0, "new")):
        listed = fields_asked_about(feed_id, name, public=True)
        assert [each in listed for each in ("company.name", "Fee [net]", "extra")] == [True, True, False]
    assert "live" in fields_asked_about(1, index, public=True)  # the index has it, though this draft has no pipeline
    publish()
    assert fields_asked_about(1, index, public=True, private_fields=["tags"]) == ""
    assert "extra.note" in fields_asked_about(1, index, public=True, public_extra=True)
