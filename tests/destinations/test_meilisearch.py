"""Against a real Meilisearch."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_studio.common.errors import StopSync
from pipeline_studio.destinations.base import encoded_id
from tests.destinations.targets import configured, only
from tests.support.studio import jobs


def by_key(server, index, key="job_key"):
    return {each.pop(key): each for each in server.documents(index)}


@given(st.text())
def test_an_encoded_id_never_equals_another_identity(key):
    def is_allowed(text):
        return text.replace("-", "").isalnum()

    encoded = encoded_id(key, is_allowed)
    assert encoded == key or encoded_id(encoded, is_allowed) != encoded


def test_an_existing_index_keeps_its_key_and_its_other_documents(studio, meilisearch, index):
    meilisearch.do("POST", f"/indexes/{index}/documents?primaryKey=ref", [{"ref": "theirs"}])
    studio.set_up(jobs(1, ref="overwritten"), destination=meilisearch.settings(index) | {"primary_key": "id"})
    assert "has the primary key “ref”" in studio.sync()["message"]
    assert "holds 1 document. Its primary key, “ref”," in configured(meilisearch.settings(index)).check()
    studio.set_up(destination=meilisearch.settings(index))
    studio.sync()
    assert set(by_key(meilisearch, index, "ref")) == {"theirs", "j0"}


def test_a_deleted_or_emptied_index_is_refilled(studio, meilisearch, index):
    studio.set_up(jobs(5), destination=meilisearch.settings(index))
    studio.sync()
    for path in (f"/indexes/{index}", f"/indexes/{index}/documents"):
        meilisearch.do("DELETE", path)
        assert studio.sync()["written"] == len(meilisearch.documents(index)) == 5
    assert studio.sync()["written"] == 0


def test_a_wrong_key_stops_the_sync_and_a_new_one_resends_nothing(studio, meilisearch, index):
    studio.set_up(jobs(5), destination=meilisearch.settings(index))
    studio.sync()
    studio.set_up(destination=meilisearch.settings(index) | {"api_key": "wrong-key"})
    assert "refused the API key" in studio.sync()["message"]
    studio.set_up(destination=meilisearch.settings(index))
    assert studio.sync().pick("status", "written") == ("succeeded", 0)


@only("meilisearch")
@pytest.mark.parametrize("geo", [{"lat": "north", "lng": 1}, {"lat": 1, "lon": 1}, {"lat": None, "lng": None}, [1, 2]])
def test_a_document_that_the_task_names_is_isolated_in_four_requests(studio, target, geo):
    target.bad_fields()
    studio.set_up(jobs(200) + jobs(1, start=200, _geo=geo), destination=target.settings)
    assert studio.sync().pick("written", "failed") == (200, 1)
    assert len(target.sizes_of_writes()) <= 4


@pytest.mark.parametrize("lacking", ["documents.add", "documents.delete", "documents.get", "indexes.get", "tasks.get"])
def test_a_check_tries_each_action(meilisearch, index, lacking):
    actions = {"documents.add", "documents.delete", "documents.get", "indexes.get", "indexes.create", "tasks.get"}

    def check(actions):
        key = meilisearch.http.post("/keys", json={"actions": list(actions), "indexes": [index], "expiresAt": None})
        return configured(meilisearch.settings(index) | {"api_key": key.json()["key"]}).check()

    assert "does not exist yet" in check(actions)
    with pytest.raises(StopSync, match="refused the API key"):
        check(actions - {lacking})


@only("meilisearch")
@pytest.mark.parametrize(
    ("error", "result", "advice"),
    [
        ("user error: sent a bad request to embedding server", (4, 1), ""),
        ("no vectors provided for document `j3`", (4, 1), ""),
        ("runtime error: could not reach embedding server", (0, 0), "Jobs stay waiting"),
        ("user error: could not authenticate against embedding server", (0, 0), "embedder's API key"),
    ],
)
def test_an_embedding_error_fails_its_job_unless_the_embedder_is_at_fault(studio, target, error, result, advice):
    target.front.embedding_error = lambda documents: b'"j3"' in documents and error
    studio.set_up(jobs(5), destination=target.settings)
    report = studio.sync()
    assert (report.pick("written", "failed"), advice in report["message"]) == (result, True)


@only("meilisearch")
@pytest.mark.parametrize("listed", [[], ["tags"]])
def test_chosen_filterable_fields_come_before_the_owners_pattern_rules(studio, target, listed):
    """The first rule that matches a field decides."""
    target.add_theirs()
    rule = {"attributePatterns": ["*"], "features": {"filter": {"equality": False}}}
    target.front.filterable = [rule, *listed]
    studio.set_up(jobs(1), destination=target.settings | {"filterable": ["tags"]})
    studio.sync()
    assert target.front.filterable == ["tags", rule]


def test_a_deleted_index_is_refilled_under_its_own_primary_key(studio, meilisearch, index):
    meilisearch.do("POST", "/indexes", {"uid": index, "primaryKey": "ref"})
    studio.set_up(jobs(2), destination=meilisearch.settings(index) | {"searchable": ["title"]})
    studio.sync()
    meilisearch.do("DELETE", f"/indexes/{index}")
    studio.sync()
    assert meilisearch.http.get(f"/indexes/{index}").json()["primaryKey"] == "ref"
