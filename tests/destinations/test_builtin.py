import json

import pytest

from pipeline_studio.destinations.builtin import Query
from pipeline_studio.services.feeds import feed_status
from pipeline_studio.services.jobs import builtin_search
from tests.support.studio import jobs

POSTINGS = [
    {"id": "a", "title": "Café manager", "description": "<p>Python</p><p>is a plus</p>", "n": 2**70},
    {"id": "b", "title": "Python engineer", "location": {"city": "München"}},
    {"id": "c", "title": "シニアデータエンジニア"},
]


@pytest.fixture(autouse=True)
def synced(studio):
    studio.set_up(POSTINGS, destination={"type": "builtin"})
    studio.sync()


def found(query):
    total, hits, *_ = builtin_search.search(1, Query(query), limit=10)
    assert total == len(hits)
    return "".join(hit.key for hit in hits)


@pytest.mark.parametrize(
    ("query", "keys"),
    [
        ("python", "ba"),
        ("cafe", "a"),
        ("pyth MUNCHEN", "b"),
        ("データ", "c"),
        ('"plus*) (', "a"),
        ("python OR cafe", ""),
        ("", "cba"),
    ],
)
def test_search(query, keys):
    assert found(query) == keys


def test_changes_reach_search_and_download(studio):
    records = [POSTINGS[0], POSTINGS[1] | {"title": "Rust engineer"}]
    studio.write_jobs(records)
    studio.sync()
    assert (found("python"), found("rust"), found("データ")) == ("a", "b", "")
    assert [json.loads(line) for line in b"".join(builtin_search.download(1)).splitlines()] == records


@pytest.mark.parametrize("syncs_elsewhere", [True, False])
@pytest.mark.parametrize("feed", ["site", "another"], ids=["it comes back", "another takes the name"])
def test_an_index_that_a_feed_left_keeps_no_dead_jobs(studio, feed, syncs_elsewhere):
    index = {"type": "builtin", "index": "jobs"}
    studio.set_up(jobs(60), destination=index)
    studio.sync()
    studio.set_up(jobs(50, start=40))
    if syncs_elsewhere:
        studio.sync()
        assert list(studio.folder.glob("home/indexes/*")) == []
    studio.set_up(name=feed, destination=index)
    assert studio.sync("--allow-removals", feed=feed)["status"] == "succeeded"
    found = builtin_search.search(feed_status.id_of(feed), Query(), 100)
    assert sorted(hit.key for hit in found.hits) == [job["id"] for job in jobs(50, start=40)]
