"""The public API's routes, in process and with no scheduler: `studio.sync` stands in its place."""

import asyncio
import threading

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from pipeline_studio.common.home import home_folder
from pipeline_studio.common.url_secrets import SAVED_SECRET
from pipeline_studio.services.feeds.feed_status import get_feed
from pipeline_studio.services.preview import one_job
from pipeline_studio.services.preview.trial import run_draft
from pipeline_studio.services.sources import uploads
from pipeline_studio.services.sources.source_setup import get_source
from pipeline_studio.store.database import writing
from pipeline_studio.store.secrets import unsealed
from pipeline_studio.sync.schedule import timing
from pipeline_studio.web.server.routes import make_routes
from tests.support.openrouter import KEY, OpenRouter, ai
from tests.support.reference import DOCS
from tests.support.studio import chain, jobs, keep, liquid

BIG = 12345678901234567890123456789
DIVIDE = chain(keep("n", "not_equals", 3), liquid('{"n": {{ 12 | divided_by: data.n }} }'))


def every(api, path, **query):
    items, offset = [], 0
    while offset is not None:
        page = api.get(path, params=query | {"limit": 2, "offset": offset}).json()
        assert page["items"]
        items, offset = items + page["items"], page["next_offset"]
    return items


def test_a_draft_is_imported_tested_published_and_exported(api):
    (number,) = api.post("/pipeline-imports", json={"pipelines": [DIVIDE]}).json()
    path = f"/pipelines/{number}"
    results = api.post(f"{path}/test", json={"jobs": [{"n": n} for n in (4, 3, 0)]}).json()
    assert [(each["status"], each["node"], each["document"]) for each in results] == [
        ("success", "", {"n": 3}),
        ("filtered", "n1", None),
        ("failed", "n2", None),
    ]
    draft = chain(keep("n", "equals", BIG))
    del draft["name"]
    assert api.put(f"{path}/draft", json={"draft": draft, "revision": 7}).status_code == 409
    saved = api.put(f"{path}/draft", json={"draft": draft, "revision": 1}).json()
    assert saved["draft"]["nodes"][1]["config"]["conditions"][0]["value"] == BIG
    results = api.post(f"{path}/test", json={"jobs": [{"n": BIG}, {"n": BIG + 1}]}).json()
    assert [each["document"] for each in results] == [{"n": BIG}, None]
    assert api.post(f"{path}/publish", json={"revision": 1}).status_code == 409
    assert api.post(f"{path}/publish").json()["version"] == 1
    assert all(f"value: {BIG}" in api.get(each).text for each in (f"{path}/export", "/export"))
    assert [api.delete(path).status_code, api.get(path).status_code] == [204, 404]


def test_a_test_pays_only_when_told_to(api, monkeypatch):
    with OpenRouter().running() as service:
        monkeypatch.setenv("OPENROUTER_BASE_URL", service.url)
        monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
        api.post("/pipeline-imports", json={"pipelines": [chain(ai())]})
        tests = (api.post("/pipelines/1/test", json={"jobs": jobs(1), "pay": pay}) for pay in (False, True, False))
        assert [each.json()[0]["status"] for each in tests] == ["skipped", "success", "success"]


def test_runs_failures_and_jobs(api, studio):
    studio.set_up([{"id": at, "n": n} for at, n in enumerate([1, 2, 3, 0, 0, 0, 0, 0])], DIVIDE, every_minutes=None)
    for options in ({}, {}, {"retry_failed": True}, {"full": True}):
        reply = api.post("/feeds/1/sync", json=options)
        assert (reply.status_code, timing.is_due(get_feed(1).feed)) == (202, True)
        studio.sync()
        assert api.get("/feeds/1").json()["last_run"]["id"] == reply.json()["after_run"] + 1
    assert [(run["written"], run["failed"]) for run in every(api, "/feeds/1/runs")] == [(2, 5), (0, 5), (0, 0), (2, 5)]
    assert [each["key"] for each in every(api, "/runs/4/failures")] == list("34567")
    assert sorted(each["key"] for each in every(api, "/feeds/1/jobs", state="failed")) == list("34567")
    assert [(each["node"], each["count"]) for each in api.get("/runs/4/failure-groups").json()] == [("n2", 5)]
    assert api.get("/feeds/1/document?key=1").json() == {"n": 6}

    api.put("/feeds/1/hidden?key=1")
    assert (list(studio.delivered()), api.get("/feeds/1/jobs?text=1").json()["items"][0]["state"]) == (["0"], "hidden")
    api.delete("/feeds/1/hidden?key=1")
    assert api.put("/feeds/1/pipeline", json={"pipeline": None}).json()["settings"]["pipeline"] is None
    assert api.get("/feeds/1/counts").json()["waiting"] == 8
    assert studio.sync()["written"] == 8


def test_pause_cancel_and_held_removals(api, studio):
    studio.set_up(jobs(30), every_minutes=None)
    studio.sync()
    assert api.post("/feeds/1/pause").json()["is_paused"]
    assert "Resume it first" in api.post("/feeds/1/sync").json()["error"]
    assert api.post("/feeds/1/resume").json()["next_run_at"] is None
    api.post("/feeds/1/sync")
    assert api.post("/feeds/1/cancel").json()["next_run_at"] is None
    studio.write_jobs(jobs(1))
    assert studio.sync()["status"] == "held"
    api.post("/feeds/1/sync", json={"allow_removals_of_run": 2})
    assert studio.sync()["removed"] == 29


def test_no_reply_holds_a_secret_and_sending_one_back_keeps_it(api, studio, monkeypatch):
    monkeypatch.setenv("PART", "hush-path")
    source = {"type": "url", "url": "http://127.0.0.1:9/${PART}", "headers": {"X-Key": "hush-header"}}
    destination = {"type": "webhook", "url": "http://127.0.0.1:9/${PART}", "secret": "whsec_" + "hush" * 8}
    studio.set_up(source=source, destination=destination, every_minutes=None)
    exported = api.get("/export").text
    shown, feed = api.get("/sources/1").json(), api.get("/feeds/1").json()["settings"]
    assert shown["settings"]["headers"] == {"X-Key": SAVED_SECRET}
    replies = [
        api.put("/sources/1", json={name: shown[name] for name in ("name", "type", "settings")}),
        api.put("/feeds/1", json=feed),
        *map(api.get, ("/sources", "/feeds", "/export")),
    ]
    assert [reply.status_code for reply in replies] == [200] * 5
    assert replies[-1].text == exported
    assert unsealed(get_source(1).row.settings)["headers"] == source["headers"]
    assert unsealed(get_feed(1).feed.destination) == {
        "url": "http://127.0.0.1:9/hush-path",
        "secret": destination["secret"],
    }

    feed["destination"]["url"] = "http://127.0.0.1:10/${PART}"
    replies.append(api.put("/feeds/1", json=feed))
    assert "enter its secrets again" in replies[-1].json()["error"]
    replies.append(api.post("/sources", json={"name": "hook", "type": "webhook", "settings": {"secret": "hush"}}))
    replies.append(api.post("/sources", json={"name": "env", "type": "url", "settings": {"url": source["url"]}}))
    assert get_source(2).row.settings["url"] == source["url"]
    assert "hush" not in "".join(reply.text for reply in replies)


def test_a_file_source_takes_an_upload_and_never_a_path(api, studio):
    studio.write_jobs(jobs(2))
    path = str(studio.jobs_file)
    for more in ({"settings": {"path": path}}, {"settings": {"more": {"path": path}}}, {"upload": f"../..{path}"}):
        assert api.post("/sources", json={"name": "a", "type": "file", **more}).status_code == 400
    upload = api.put("/uploads?name=../../jobs.ndjson", content=studio.jobs_file.read_bytes()).json()
    assert api.post("/sources", json={"name": "a", "type": "file", **upload}).status_code == 201
    assert api.post("/sources/1/read").json() == {"message": "2 jobs stored."}
    assert api.get("/sources?name=a").json()["items"][0]["job_count"] == 2


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/nothing", None, 404),
        ("PATCH", "/feeds", None, 405),
        ("GET", f"/feeds/{BIG}", None, 400),
        ("GET", "/runs/1/failures", None, 404),
        ("POST", "/sources", '{"name": "\\ud800", "type": "url"}', 400),
        ("POST", "/pipelines/1/test", '{"jobs": [', 400),
        ("POST", "/pipelines/1/test", "[" * 100_000, 400),
        ("POST", "/feeds", " " * 20_000_001, 413),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_are_json(api, method, path, body, status):
    reply = api.request(method, path, content=body, headers={"Content-Type": "application/json"})
    assert (reply.status_code, list(reply.json())) == (status, ["error"])


def test_the_document_holds_only_the_public_routes(api):
    paths = api.get("/openapi.json").json()["paths"]
    assert {path.split("/")[1] for path in paths} == {
        *("pipelines", "pipeline-imports", "export", "sources", "uploads", "feeds", "runs"),
        *("companies", "company-imports"),
    }


def test_metrics_and_health(api, studio):
    name = 'a "quoted" \\ feed'
    studio.set_up([{"id": n, "n": n} for n in range(4)], DIVIDE, name=name)
    studio.sync(feed=name)
    studio.jobs_file.unlink()
    studio.sync(feed=name)
    families = text_string_to_metric_families(api.get("http://localhost/metrics").text)
    found = {
        (each.name.removeprefix("pipeline_studio_"), *sorted(each.labels.values())): each.value
        for family in families
        for each in family.samples
    }
    assert [found["feed_last_sync_status", name, status] for status in ("failed", "partial")] == [1, 0]
    assert found["feed_last_success_timestamp_seconds", name] == get_feed(1, 2).runs[1].finished_at.timestamp()
    assert (found["source_jobs", "jobs"], found["source_failing", "jobs"]) == (4, 1)
    documented = (DOCS / "deployment.md").read_text("utf-8")
    assert [key[0] for key in found if f"`{key[0]}`" not in documented] == []

    assert api.get("http://localhost/health").json() == {"status": "ok"}
    with writing() as session:
        session.connection().exec_driver_sql("ALTER TABLE feed RENAME TO lost")
    assert api.get("http://localhost/health").status_code == 503


@pytest.mark.parametrize("content", [b"x" * 101, iter([b"x" * 60] * 2)], ids=["of stated length", "chunked"])
def test_an_upload_past_the_limit_leaves_no_file(api, monkeypatch, content):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 100)
    reply = api.put("/uploads?name=jobs.csv", content=content)
    assert (reply.status_code, "larger than the limit" in reply.text) == (400, True)
    assert not list(home_folder("uploads").glob("*/*"))


def test_a_record_that_cannot_be_converted_fails_alone_in_a_test(api, studio):
    studio.apply(pipelines=[chain()])
    broken = {"id": "a", "jobUrl": "u", "isListed": True, "publishedAt": "01/04/2027"}
    results = api.post("/pipelines/1/test", json={"jobs": [broken, *jobs(1)]}).json()
    assert [(each["status"], each["node"]) for each in results] == [("failed", "source"), ("success", "")]


def test_a_lost_field_is_listed_and_accepted(api, studio):
    studio.set_up(jobs(9, pay=1))
    studio.sync()
    studio.write_jobs(jobs(9))
    studio.sync()
    assert [each["lost"] for each in every(api, "/sources/1/fill-rates")] == [{"pay": 100}, {}]
    api.post("/feeds/1/sync", json={"accept_lost_fields": True})
    assert studio.sync().pick("status", "written") == ("succeeded", 9)


def test_slow_tests_leave_threads_for_other_requests(studio, monkeypatch):
    running, release = [], threading.Event()

    def slow(*given):
        running.append(1)
        release.wait(30)
        return run_draft(*given)

    monkeypatch.setattr(one_job, "run_draft", slow)
    studio.apply(pipelines=[chain()])

    async def flood():
        client = httpx.AsyncClient(transport=httpx.ASGITransport(make_routes()), base_url="http://localhost/api/v1")
        tests = [asyncio.create_task(client.post("/pipelines/1/test", json={"jobs": jobs(1)})) for _ in range(50)]
        while len(running) < 3:
            await asyncio.sleep(0.01)
        other, at_once = await client.get("/feeds"), len(running)
        release.set()
        return other.status_code, at_once, {each.status_code for each in await asyncio.gather(*tests)}

    assert asyncio.run(flood()) == (200, 3, {200})
