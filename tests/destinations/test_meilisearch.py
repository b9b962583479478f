"""Against a real Meilisearch."""

from hypothesis import given
from hypothesis import strategies as st

from pipeline_studio.destinations.base import encoded_id
from tests.support.studio import jobs


def by_key(server, index, key="job_key"):
    return {each.pop(key): each for each in server.documents(index)}


def test_documents_are_replaced_whole_and_removed(studio, meilisearch, index):
    first = {"id": 1, "internal_job_id": 9, "salary": 90000, "team": "Ops"}
    studio.set_up([first, {"id": 2}], destination=meilisearch.settings(index))
    studio.sync()
    studio.write_jobs([{"id": 1, "salary": None}])
    assert studio.sync().pick("written", "removed") == (1, 1)
    assert by_key(meilisearch, index) == {"1": {"id": 1, "salary": None}}


def test_awkward_ids(studio, meilisearch, index):
    awkward = [{"id": each} for each in ("req/42[b]", "req/42(b)", "https://jobs.example/7", "é", "x" * 600)]
    studio.set_up(awkward + jobs(95), destination=meilisearch.settings(index))
    assert studio.sync()["written"] == len(meilisearch.documents(index)) == 100
    studio.write_jobs(jobs(95))
    assert studio.sync()["removed"] == 5
    assert len(meilisearch.documents(index)) == 95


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
    studio.set_up(destination=meilisearch.settings(index))
    studio.sync()
    assert set(by_key(meilisearch, index, "ref")) == {"theirs", "j0"}


def test_one_bad_document_does_not_cost_its_batch(studio, meilisearch, index):
    meilisearch.do("PATCH", f"/indexes/{index}/settings", {"filterableAttributes": ["_geo"]})
    records = jobs(40)
    records[17]["_geo"] = {"lat": "north"}
    studio.set_up(records, destination=meilisearch.settings(index))
    report = studio.sync()
    assert report.pick("status", "written", "failed") == ("partial", 39, 1)
    assert "j17 failed at “destination”" in report.errors
    assert len(meilisearch.documents(index)) == 39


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
