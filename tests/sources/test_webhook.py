import asyncio

import httpx
import pytest

from pipeline_studio.services.sources.source_setup import list_sources
from pipeline_studio.sync.schedule import timing
from pipeline_studio.web.server.routes import make_routes
from tests.support.studio import jobs

SECRET = "a-secret-of-some-length"
WEBHOOK = {"type": "webhook", "secret": SECRET}


def post(body=None, name="jobs", authorization=f"Bearer {SECRET}", content=None):
    headers = {"Authorization": authorization}
    client = httpx.AsyncClient(transport=httpx.ASGITransport(make_routes()), base_url="http://localhost")
    return asyncio.run(client.post(f"/api/webhooks/{name}", json=body, content=content, headers=headers))


def test_one_job_a_batch_and_deletions(studio):
    studio.set_up(source=WEBHOOK | {"id_prefix": "w-"}, every_minutes=None)
    assert not timing.is_due(list_sources()[0].feeds[0])
    assert post({"id": 7, "title": "Cook"}).json() == {"stored": 1, "deleted": 0}
    assert timing.due_scope(list_sources()[0].feeds[0]) == "stored"
    assert post(jobs(3)).json() == {"stored": 3, "deleted": 0}
    assert studio.sync()["written"] == 4
    assert studio.sync().pick("status", "unchanged", "removed") == ("succeeded", 4, 0)
    batch = {"jobs": jobs(1, title="Changed"), "delete": ["7", {"id": "j1"}, "unknown"]}
    assert post(batch).json() == {"stored": 1, "deleted": 2}
    studio.sync()
    assert {key: job["title"] for key, job in studio.delivered().items()} == {"w-j0": "Changed", "w-j2": "Job 2"}


def test_posted_jobs_can_be_mapped(studio):
    studio.set_up(source=WEBHOOK | {"fields": "auto", "id_fields": "Kennung"}, every_minutes=None)
    job = {"Kennung": "a", "Stelle": "Koch", "Datum": "03/04/2026"}
    assert "`date_order`" in post(job).json()["warnings"][0]
    assert post(job | {"Kennung": "b", "Datum": "15/04/2026"}).json() == {"stored": 1, "deleted": 0}
    assert post({"jobs": [job | {"title": "Herr"}], "delete": ["b"]}).json() == {"stored": 1, "deleted": 1}
    assert studio.sync()["status"] == "succeeded"
    assert {key: (each["title"], each["published_at"][:10]) for key, each in studio.delivered().items()} == {
        "a": ("Koch", "2026-04-03")
    }
    assert "set those instead" in studio.apply(sources=[WEBHOOK | {"name": "x", "fields": {"id": "a"}}]).stderr


@pytest.mark.parametrize(
    "request_",
    [{"authorization": ""}, {"authorization": SECRET}, {"authorization": f"Bearer {SECRET}x"}, {"name": "other"}],
)
def test_only_the_secret_is_admitted(studio, request_):
    studio.set_up(source=WEBHOOK)
    assert (post(jobs(1), **request_).status_code, studio.sync()["written"]) == (401, 0)


REFUSALS = {
    "Job #2: it has no id": (400, {"body": [{"id": 1}, {"title": "No id"}]}),
    "Job #2: the record is a number": (400, {"body": [{"id": 1}, 2]}),
    "Deletion #1": (400, {"body": {"jobs": jobs(1), "delete": [None]}}),
    "both sends and deletes “j0”": (400, {"body": {"jobs": jobs(1), "delete": ["j0"]}}),
    'only "jobs" and "delete"': (400, {"body": {"jobs": jobs(1), "deleted": ["x"]}}),
    "at most 10,000": (400, {"body": jobs(10_001)}),
    "not valid JSON": (400, {"content": b'[{"id": 1}, {'}),
    "limit of 20 MB": (413, {"content": b" " * 20_000_001}),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_faulty_request_stores_nothing(studio, words):
    studio.set_up(source=WEBHOOK)
    status, request = REFUSALS[words]
    reply = post(**request)
    assert (reply.status_code, studio.sync()["written"]) == (status, 0)
    assert words in reply.json()["error"]


def test_the_ids_of_posted_jobs_cannot_change(studio):
    studio.set_up(source=WEBHOOK)
    post(jobs(1))
    assert "ids cannot change" in studio.apply(sources=[{"name": "jobs", **WEBHOOK, "id_prefix": "x"}]).stderr


def test_a_source_that_becomes_a_webhook_drops_the_files_jobs(studio):
    studio.set_up(jobs(3))
    studio.sync()
    studio.set_up(source=WEBHOOK)
    post(jobs(2))
    studio.sync()
    assert set(studio.delivered()) == {"j0", "j1"}
