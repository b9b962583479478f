"""The official client against a stand-in."""

import pytest
from pydantic import ValidationError

from tests.destinations.targets import configured, only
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
