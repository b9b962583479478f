"""Revisions, and the questions that a person is asked before something is lost."""

import json
from urllib.parse import urlencode

import pytest

from pipeline_studio.services.admin import demo
from pipeline_studio.services.pipelines import pins
from tests.support.openrouter import KEY, OpenRouter, ai
from tests.support.source_servers import Boards, Jobo
from tests.support.studio import branches, chain, jobs, keep, liquid

SECRET = "a secret of sixteen characters"


def as_person(api, method, path, body=None, **answers):
    return api.request(method, path, json=body, headers={"X-Answers": urlencode({"from": "test", **answers})})


def asked(reply):
    assert reply.status_code == 428, reply.text
    question = reply.json()["question"]
    return " ".join([question["title"], question["text"], *question["summary"]["warnings"]])


def upload(api, content):
    return api.put("/uploads?name=jobs.csv", content=content).json()["upload"]


def test_a_stale_feed_or_source_is_a_conflict(api, studio):
    studio.set_up(jobs(1), chain(), every_minutes=None)
    stale = api.get("/feeds/1").json()["settings"]
    assert api.put("/feeds/1", json=stale).json()["settings"] == stale  # no change, so no new revision
    api.put("/feeds/1/pipeline", json={"pipeline": None})
    assert api.put("/feeds/1", json=stale).status_code == 409
    assert api.get("/feeds/1").json()["settings"]["pipeline"] is None
    assert api.put("/feeds/1", json=stale | {"revision": None}).status_code == 200

    stale = {"name": "jobs", "type": "file", "revision": api.get("/sources/1").json()["revision"]}
    studio.set_up(source={"id_prefix": "a-"})
    assert api.put("/sources/1", json=stale).status_code == 409


def test_a_form_gets_labels_and_a_program_keys(api, studio):
    studio.set_up(jobs(1))
    feed = {"name": "b", "source": "jobs", "max_age_days": 0, "destination": {"type": "builtin"}}
    assert as_person(api, "POST", "/feeds", feed).json()["error"].startswith("Max age, in days must")
    assert api.post("/feeds", json=feed).json()["error"].startswith("max_age_days must")


def test_search_fields_move_to_the_next_destination(api, studio):
    studio.set_up(jobs(1), destination={"type": "builtin", "sortable": ["title"]})
    elsewhere = {"type": "meilisearch", "url": "http://127.0.0.1:9", "api_key": "key", "index": "jobs"}
    saved = api.put("/feeds/1", json={"name": "site", "source": "jobs", "destination": elsewhere})
    assert saved.json()["settings"]["destination"]["sortable"] == ["title"]


def test_deleting_asks_about_things_as_they_are_now(api, studio):
    studio.set_up(jobs(1), chain())
    assert "is attached to" in as_person(api, "DELETE", "/pipelines/1").json()["error"]
    for path, name in (("/feeds/1", "site"), ("/pipelines/1", "pipeline"), ("/sources/1", "jobs")):
        assert f"Delete “{name}”?" in asked(as_person(api, "DELETE", path))
        assert api.get(path).status_code == 200
        assert as_person(api, "DELETE", path, delete="yes").status_code == 204


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"content": b"id,title\n1,Cook\n"}, "2 of its 3 jobs would be removed"),
        ({"content": b"id,title\n"}, "3 of its 3 jobs would be removed"),
        ({"id_fields": ["title"]}, "3 of its 3 jobs would be removed"),
        ({"id_fields": ["missing"]}, "3 of its 3 jobs would be removed"),
        ({"type": "webhook", "secret": SECRET}, "3 jobs would be removed, also from its feeds. Its uploaded file"),
        ({"content": b"id,title\n1,A\n2,B\n3,C\n4,D\n"}, None),
        ({"name": "other"}, None),
    ],
)
def test_a_file_source_is_read_before_it_is_changed(api, change, words):
    source = {"name": "jobs", "type": "file"}
    api.post("/sources", json=source | {"upload": upload(api, b"id,title\n1,Cook\n2,Baker\n3,Porter\n")})
    api.post("/sources/1/read")
    change = dict(change)
    if content := change.pop("content", None):
        change["upload"] = upload(api, content)
    reply = as_person(api, "PUT", "/sources/1", source | change)
    if words:
        assert words in asked(reply)
        assert api.post("/sources/1/read").json()["message"] == "3 jobs stored."
        reply = as_person(api, "PUT", "/sources/1", source | change, losses="yes")
    assert reply.json()["revision"] == 2


def test_a_webhook_is_not_cut_off_unasked(api, studio):
    source = {"name": "hook", "type": "webhook", "secret": SECRET}
    api.post("/sources", json=source)
    api.post("http://localhost/api/webhooks/hook", json=jobs(20), headers={"Authorization": f"Bearer {SECRET}"})
    assert "address would stop working" in asked(as_person(api, "PUT", "/sources/1", source | {"name": "other"}))
    as_file = {"name": "hook", "type": "file", "upload": upload(api, b"id,title\nnew,Cook\n")}
    assert "20 of its 20 jobs" in asked(as_person(api, "PUT", "/sources/1", as_file))


def test_a_mistyped_board_is_named_with_the_jobs_that_would_go(api):
    with Boards() as boards:
        good, other = (boards.publish("lever", name, [1, 2]) for name in ("oakum", "skerry"))
        source = {"name": "boards", "type": "job_boards", "boards": [good, other]}
        api.post("/sources", json=source)
        api.post("/sources/1/read")
        question = asked(
            as_person(api, "PUT", "/sources/1", source | {"boards": [good, other.replace("skerry", "skery")]})
        )
    assert "2 of its 4 jobs" in question
    assert "skery" in question


@pytest.mark.parametrize("change", [{"name": "Mine"}, {"source": ["mine"]}])
def test_a_demo_that_became_the_users_own_is_not_deleted(api, change):
    demo.create_demo_once()
    api.post("/sources", json={"name": "mine", "type": "webhook", "secret": SECRET})
    api.put("/feeds/1", json=api.get("/feeds/1").json()["settings"] | change)
    assert as_person(api, "DELETE", "/demo", delete="yes").status_code == 400
    assert api.get("/feeds/1").status_code == 200


def test_pinned_jobs_are_duplicated_exported_and_applied(api, studio):
    api.post("/pipelines", json=chain() | {"pinned_jobs": jobs(2)})
    api.post("/pipelines/1/duplicate")
    api.post("/pipeline-imports", content=api.get("/pipelines/2/export").content)
    assert [json.loads(pin.body) for pin in pins.list_pins(3)] == jobs(2)
    assert "1 job pinned" in studio.apply(pipelines=[chain() | {"pinned_jobs": jobs(3)}]).stdout


def save_draft(api, pipeline):
    draft = {name: pipeline[name] for name in ("nodes", "edges")}
    api.put("/pipelines/1/draft", json={"draft": draft, "revision": api.get("/pipelines/1").json()["revision"]})


def test_publishing_refuses_or_asks_about_failures(api, studio):
    studio.set_up([job | {"n": at % 4} for at, job in enumerate(jobs(80))], chain(), every_minutes=None)
    studio.sync()
    save_draft(api, chain(liquid('{"a": "{{ data.titel }}" "b": 1}')))
    assert "80 of 80 fail" in api.post("/pipelines/1/publish").json()["error"]
    assert "data.titel" in api.get("/editor/pipelines/1/preview").json()["hints"][0]["message"]
    save_draft(api, chain(liquid('{"a": {{ 1 | divided_by: data.n }} }')))
    assert "20 of 80 sample jobs newly fail" in asked(as_person(api, "POST", "/pipelines/1/publish"))
    assert as_person(api, "POST", "/pipelines/1/publish", failures="yes").json()["version"] == 2


def test_the_preview_compares_with_the_documents_and_a_rerun_sends_only_changes(api, studio):
    studio.set_up([job | {"n": at} for at, job in enumerate(jobs(10))], chain(), every_minutes=None)
    studio.sync()
    save_draft(api, chain(keep("n", "gte", 2)))
    api.post("/pipelines/1/publish")  # no job is run with this version
    save_draft(api, chain(keep("n", "gt", 1)))
    assert api.get("/editor/pipelines/1/preview").json()["feeds"][0]["counts"] == {"removed": 2, "unchanged": 8}
    api.post("/pipelines/1/publish", json={"rerun": True})
    assert studio.sync().pick("written", "removed") == (0, 2)
    studio.set_up(pipeline=chain(keep("n", "gt", 2)), every_minutes=None)
    assert studio.sync("--rerun").pick("written", "removed") == (0, 1)


def test_a_survey_counts_each_job_once_and_offers_list_paths_first(api, studio):
    studio.set_up(
        [job | {"places": [{"country": "CA"}, {"country": "NL"}], "n": at} for at, job in enumerate(jobs(10))]
    )
    studio.sync()
    graph = branches([], [keep("n", "lt", 3)], optionalPatch=True)
    del graph["name"]
    survey = api.post("/editor/survey", json={"graph": graph, "scope": "source-1", "node": "p1"}).json()
    assert survey["outcomes"] == {"success": 10}
    paths = [each["path"] for each in survey["fields"]["p1"] if "country" in each["path"]]
    assert paths == ["places[*].country", "places[0].country"]


def test_takeover_and_rebuild(api, studio, meilisearch, index):
    meilisearch.do("POST", f"/indexes/{index}/documents?primaryKey=ref", [{"ref": "j0"}, {"ref": "theirs"}])
    studio.set_up(jobs(2), destination=meilisearch.settings(index), every_minutes=None)
    found = api.get("/feeds/1/takeover").json()
    assert (found["replaced"], found["added"], found["leftovers"]) == (1, 1, 1)
    assert api.delete("/feeds/1/leftovers").status_code == 400
    assert api.delete("/feeds/1/leftovers", params={"consent": found["consent"]}).json() == {
        "message": "Removed 1 document."
    }
    studio.sync()

    meilisearch.do("POST", f"/indexes/{index}/documents", [{"ref": "later"}])
    assert api.post("/feeds/1/rebuild").status_code == 202
    assert studio.sync()["status"] == "held"
    assert list(api.get("/feeds/1").json()["holds"]) == ["switch"]
    assert [api.post("/feeds/1/rebuild/switch").status_code for _ in range(2)] == [202, 409]
    assert studio.sync()["status"] == "succeeded"
    assert sorted(each["ref"] for each in meilisearch.documents(index)) == ["j0", "j1"]


def test_a_jobo_scan_is_approved_word_for_word(api):
    with Jobo() as jobo:
        jobo.post(*"abcd")
        api.post("/sources", json={"name": "Jobo", **jobo.settings()})
        api.post("/sources/1/read")
        assert api.post("/sources/1/approval", json={"question": "Anything"}).status_code == 400
        approval = {"question": api.get("/sources/1").json()["question"]}
        assert api.post("/sources/1/approval", json=approval).json() == {"message": "4 jobs stored."}


def test_turning_merging_on_shows_what_would_go(api, studio):
    studio.set_up(jobs(2, title="Cook", apply_url="https://oakum.example/jobs/4711"), every_minutes=None)
    studio.sync()
    merging = api.get("/feeds/1").json()["settings"] | {"duplicates": "merge"}
    assert "1 live document would be removed" in asked(as_person(api, "PUT", "/feeds/1", merging))
    as_person(api, "PUT", "/feeds/1", merging, merge="yes")
    assert studio.sync().pick("merged", "removed") == (1, 1)
    assert "duplicates: merge" in studio.command("export").stdout


def test_a_paid_test_that_failed_keeps_its_answer_and_a_refused_one_shows_no_cost(api, monkeypatch):
    graph = {name: chain(ai())[name] for name in ("nodes", "edges")}
    test = {"graph": graph, "node": "n1", "choice": {"pasted": '{"title": "Cook"}'}}
    with OpenRouter().running() as service:
        monkeypatch.setenv("OPENROUTER_BASE_URL", service.url)
        monkeypatch.setenv("OPENROUTER_API_KEY", "wrong")
        assert api.post("/editor/test", json=test | {"budget": 1}).json()["detail"]["call"]["facts"] == ""
        monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
        service.script = lambda request: "Prose."
        paid, later = (api.post("/editor/test", json=test | {"budget": budget}).json() for budget in (1, None))
    assert (later["reports"]["n1"]["status"], later["detail"]["call"]["raw"]) == ("failed", "Prose.")
    assert (later["reports"]["n1"]["reason"], later["needs_call"]) == (paid["reports"]["n1"]["reason"], True)
