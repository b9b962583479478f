"""The official client against a stand-in."""

import pytest
from algoliasearch.http.hosts import Host, HostsCollection
from algoliasearch.search.config import SearchConfig
from pydantic import ValidationError

from pipeline_studio.destinations.shared import waiting
from tests.destinations.targets import configured, only
from tests.support.destination_stand_ins import HANG_UP, StandIn
from tests.support.studio import jobs


@only("algolia")
@pytest.mark.parametrize("states_its_limit", [True, False])
def test_oversized_records_are_listed_with_their_size_and_cost_few_requests(studio, target, states_its_limit):
    target.front.states_its_limit = states_its_limit
    studio.set_up(jobs(50) + jobs(300, start=50, description="é" * 7_000), destination=target.settings)
    report = studio.sync()
    assert report.pick("status", "written", "failed") == ("partial", 50, 300)
    assert "14,063 bytes, and the limit is 10,000" in report.errors
    assert sorted(target.documents(), key=str) == sorted(jobs(50), key=str)
    assert len(target.sizes_of_writes()) <= 8


def test_a_paid_plan_works_without_changing_the_setting(studio, algolia):
    algolia.record_limit = 100_000
    records = jobs(1, description="x" * 50_000) + jobs(1, start=1, description="x" * 100_000)
    studio.set_up(records, destination=algolia.settings("jobs"))
    assert "the limit is 100,000" in studio.sync().errors
    assert algolia.records("jobs") == {"j0": records[0] | {"objectID": "j0"}}


def test_the_object_id_is_the_identity(studio, algolia):
    studio.set_up([{"id": "a/b", "objectID": "other", "n": 2**70}], destination=algolia.settings("Jobs (é) #1"))
    studio.sync()
    assert algolia.records("Jobs (é) #1") == {"a/b": {"id": "a/b", "objectID": "a/b", "n": 2**70}}


def test_the_document_limit(algolia):
    assert configured(algolia.settings("jobs")).document_limit() == 10_000
    assert configured(algolia.settings("jobs") | {"record_limit": 100_000}).document_limit() == 100_000


def test_a_blank_key_is_refused(algolia):
    with pytest.raises(ValidationError, match="fill it in"):
        configured(algolia.settings("jobs") | {"api_key": " "})


def test_a_connection_error_moves_on_to_a_fallback_host(algolia, stack, monkeypatch, pauses):
    broken = stack.enter_context(StandIn().running())
    broken.fault = lambda request: HANG_UP
    hosts = HostsCollection([Host(each.url.removeprefix("http://"), scheme="http") for each in (broken, algolia)])
    monkeypatch.setattr(SearchConfig, "set_default_hosts", lambda config: setattr(config, "hosts", hosts))
    assert "does not exist yet" in configured(algolia.settings("jobs") | {"url": None}).check()
    assert (len(broken.requests), pauses) == (1, [])


def test_rebuilding_a_missing_index_waits_for_no_copy(algolia, monkeypatch):
    monkeypatch.setattr(waiting, "_TASK_SECONDS", 1)
    configured(algolia.settings("jobs")).rebuild("t1").prepare()
    assert [each.path for each in algolia.requests if "/task" in each.path] == []


def test_an_index_whose_replies_have_no_count_is_rebuilt(studio, algolia):
    algolia.index("jobs")["settings"] = {"responseFields": ["hits"]}
    studio.set_up(jobs(2), destination=algolia.settings("jobs"))
    studio.sync()
    algolia.records("jobs")["j0"]["title"] = "Edited by hand"
    assert studio.sync("--rebuild")["message"] == "The index was rebuilt."
    assert (list(algolia.indexes), algolia.records("jobs")["j0"]["title"]) == (["jobs"], "Job 0")
    assert "holds 2 documents" in configured(algolia.settings("jobs")).check()


def test_replicas_past_the_index_limit_are_announced_and_not_created(studio, algolia):
    for number in range(6):
        algolia.index(f"other{number}")
    settings = algolia.settings("jobs") | {"sortable": ["pay", "posted"]}
    studio.set_up(jobs(1), destination=settings)
    for message in (configured(settings).check(), studio.sync()["message"]):
        assert "11 indexes" in message
    assert not any("sorted_by" in name for name in algolia.indexes)
    studio.set_up(destination=settings | {"index_limit": 50})
    assert (studio.sync()["status"], len(algolia.indexes)) == ("succeeded", 11)
