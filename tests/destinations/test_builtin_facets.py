import random
from collections import Counter

import pytest

from pipeline_studio.destinations.builtin import postings
from pipeline_studio.destinations.builtin import search as searching
from pipeline_studio.destinations.builtin.search import Query
from pipeline_studio.services.jobs import builtin_search
from tests.support.studio import jobs

POSTINGS = [
    {"id": "a", "title": "Cook", "places": [{"country": "FR"}, {"country": "DE"}], "remote": False, "pay": "900"},
    {"id": "b", "title": "Baker", "about": "Helps the cook", "places": [{"country": "FR"}], "remote": True},
    {"id": "c", "title": "Driver", "places": [{"country": "DE"}], "remote": True, "pay": 10**400},
    {"id": "d", "title": "Cook", "places": [{"country": None}], "remote": None, "pay": 1000},
]
DEFAULT_FACETS = {"company.name": {}, "location.country": {}, "employment_type": {}, "is_remote": {}}
FIELDS = {"filterable": ["places[*].country", "remote"], "sortable": ["pay", "title"]}


def synced(studio, records=None, **fields):
    studio.set_up(records, destination={"type": "builtin", **fields})
    return studio.sync()


def search(*query, **more):
    found = builtin_search.search(1, Query(*query, **more), limit=10)
    return "".join(hit.key for hit in found.hits), {facet.field: dict(facet.counts) for facet in found.facets}


def test_counts_follow_the_words_and_the_other_fields_picks(studio):
    synced(studio, POSTINGS, **FIELDS)
    assert search() == ("dcba", {"places.country": {"FR": 2, "DE": 2}, "remote": {"true": 2, "false": 1}})
    assert search("cook", {"places.country": ["DE"]}) == (
        "a",
        {"places.country": {"FR": 2, "DE": 1}, "remote": {"false": 1}},
    )
    assert search("", {"places.country": ["FR", "DE"], "remote": ["true"]})[0] == "cb"
    assert search("driver", {"places.country": ["FR"]}) == ("", {"places.country": {"DE": 1, "FR": 0}, "remote": {}})


def test_numbers_sort_as_numbers_and_empty_values_last(studio):
    synced(studio, POSTINGS, **FIELDS)
    assert search(sort_by="pay")[0] == "adcb"
    assert search(sort_by="pay", descending=True)[0] == "cdab"
    assert search("cook", sort_by="title")[0] == "bad"


def test_fields_change_without_writing_a_job_again(studio):
    synced(studio, POSTINGS)
    assert search("cook") == ("dab", DEFAULT_FACETS)
    assert synced(studio, searchable=["about"], **FIELDS)["written"] == 0
    assert search("cook") == ("b", {"places.country": {"FR": 1}, "remote": {"true": 1}})
    synced(studio)
    assert search("cook") == ("dab", DEFAULT_FACETS)


def test_counts_and_order_stay_true_through_changes(studio, monkeypatch):
    monkeypatch.setattr(postings, "FACET_BLOCK_BITS", 3)
    monkeypatch.setattr(postings, "WORD_BLOCK_BITS", 2)
    chance = random.Random(1)
    for _ in range(5):
        records = [
            job | {"tags": chance.sample("abcde", chance.randrange(3)), "pay": chance.choice([1, 2, 30])}
            for job in chance.sample(jobs(40), 33)
        ]
        assert synced(studio, records, filterable=["tags"], sortable=["pay"])["status"] == "succeeded"
        found = builtin_search.search(1, Query("job", {"tags": ["a"]}, "pay"), limit=40)
        assert dict(found.facets[0].counts) == Counter(tag for each in records for tag in each["tags"])
        pay = {each["id"]: each["pay"] for each in records if "a" in each["tags"]}
        assert [pay[hit.key] for hit in found.hits] == sorted(pay.values())


def test_common_words_find_just_their_jobs_in_every_block(studio, monkeypatch):
    """There are enough jobs for workers to prepare them, and for a word to be in most rows of a block."""
    monkeypatch.setattr(postings, "WORD_BLOCK_BITS", 8)
    records = [job | {"about": "<p>Often.</p>" if at % 5 else "Seldom;"} for at, job in enumerate(jobs(1_100))]
    for some in (records, records[300:]):
        synced(studio, some)
        for word in ("often", "seldom"):
            found = builtin_search.search(1, Query(word), limit=2_000)
            assert found.total == len(found.hits)
            assert {hit.key for hit in found.hits} == {job["id"] for job in some if word in job["about"].lower()}


@pytest.mark.parametrize(("last_row", "count", "first"), [(0, 7, 1), (0, 8, 8), (12, 3, 13), (12, 4, 16), (15, 20, 16)])
def test_new_rows_stay_in_one_block_if_they_fit(monkeypatch, last_row, count, first):
    monkeypatch.setattr(postings, "WORD_BLOCK_BITS", 3)
    assert postings.rows_after(last_row, count) == range(first, first + count)


@pytest.mark.parametrize("query", [Query(), Query("job"), Query("job", sort_by="pay")])
def test_pages_hold_each_match_once(studio, monkeypatch, query):
    monkeypatch.setattr(searching, "_IDS_PER_RUN", 4)
    synced(studio, jobs(10, pay=1) + jobs(15, start=10, title="Other", about="job"), sortable=["pay"])
    pages = [builtin_search.search(1, query, 7, offset).hits for offset in range(0, 35, 7)]
    assert sorted(hit.key for page in pages for hit in page) == sorted(each["id"] for each in jobs(25))


def test_a_facet_lists_all_its_values_on_request(studio):
    synced(studio, [job | {"tag": job["id"]} for job in jobs(30)], filterable=["tag"])
    for expanded, sizes in (([], (10, 20)), (["tag"], (30, 0))):
        (facet,) = builtin_search.search(1, Query(expanded=expanded), 0).facets
        assert (len(facet.counts), facet.more) == sizes


def test_numbers_are_filtered_by_range(studio):
    synced(studio, [job | {"pay": at * 1_010} for at, job in enumerate(jobs(20))], filterable=["pay"])
    expected = {"18000..": "j19j18", "..1010": "j1j0", "2000..3030.5": "j3j2", "a..b": "", "1010": "j1"}
    assert {each: search("", {"pay": [each]})[0] for each in expected} == expected
    assert builtin_search.search(1, Query(), 0).facets[0].steps[:2] == [2_000, 4_000]
