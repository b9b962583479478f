import gc
import json
import random
import re
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from pipeline_studio.common.errors import StopSync
from pipeline_studio.destinations.base import Delivery, Limits
from pipeline_studio.destinations.builtin import BuiltinDestination
from pipeline_studio.destinations.builtin.index import BuiltinIndex
from pipeline_studio.destinations.builtin.search import Query
from pipeline_studio.jobs.packing import pack
from pipeline_studio.services.feeds import feed_status
from pipeline_studio.services.jobs import builtin_search
from pipeline_studio.services.pipelines.starters import starters
from pipeline_studio.sync.deliver import batch
from pipeline_studio.sync.transform import Recipe, transform_stored
from tests.support.clock import days_later
from tests.support.studio import jobs

POSTINGS = [
    {"id": "a", "title": "Café manager", "description": "<p>Python</p><p>is a plus</p>", "n": 2**70},
    {"id": "b", "title": "Python engineer", "location": {"city": "München"}},
    {"id": "c", "title": "シニアデータエンジニア"},
]


@pytest.fixture
def synced(studio):
    studio.set_up(POSTINGS, destination={"type": "builtin"})
    studio.sync()


def found(query):
    total, hits, *_ = builtin_search.search(1, Query(query), limit=10)
    assert total == len(hits)
    return "".join(hit.key for hit in hits)


def write(documents, **settings):
    """By key. None removes one."""
    with closing(BuiltinDestination(index="jobs", **settings).connect()) as index:
        index.configure()
        index.write([Delivery(key, json.dumps(each).encode()) for key, each in documents.items() if each])
        index.remove([key for key, each in documents.items() if not each])


def keys_of(words, **query):
    with closing(BuiltinDestination(index="jobs").connect()) as index, index.reading() as reader:
        return "".join(hit.key for hit in reader.search(Query(words, **query), 100).hits)


def test_what_queries_find():
    titles = ["C++17 developer", "C#/.NET developer", "Network lead, C and Go", "R&amp;D lead", "ASP.NET at Google"]
    titles += ["Node JS, Sales&Marketing", "JavaScript", "Java", "हिन्दी अनुवादक", "Straße <style>p{color:red}</style>"]
    write({each["id"]: each for each in POSTINGS} | {str(at): {"title": title} for at, title in enumerate(titles)})
    expected = {
        "python": "ba",
        "cafe": "a",
        "pyth MUNCHEN": "b",
        '"plus*) (': "a",
        "python OR cafe": "",
        "C++": "0",
        "c#": "1",
        "C": "2c",
        "R&D": "3",
        ".NET": "41",
        "net": "412",
        "asp.net": "4",
        "Go": "2",
        "node.js": "5",
        "marketing": "5",
        "java": "76",
        "データ": "c",
        "デ": "c",
        "タデ": "",
        "हिन्दी": "8",
        "STRASSE": "9",
        "color": "",
        "": "9876543210cba",
    }
    assert {query: keys_of(query) for query in expected} == expected


def test_matches_are_newest_first_whatever_the_form_of_their_dates():
    dates = {"a": "2026-03-01T00:00:00Z", "b": None, "c": "Tue, 01 Dec 2026 09:00:00 GMT", "d": 1767225600}
    write({key: {"title": "Cook", "published_at": date} for key, date in dates.items()})
    assert keys_of("") == keys_of("cook") == "cadb"


@pytest.mark.parametrize("searchable", [None, ["title", "extra.note", "team.lead"]])
def test_private_fields_are_searched_only_by_the_owner(searchable):
    document = {"title": "Cook", "extra": {"note": "secret"}, "team": [{"lead": "Hidden", "name": "Ops"}]}
    write({"a": document}, private_fields=["team.lead"], searchable=searchable)
    found = [keys_of(word, private=each) for word in ("secret", "hidden", "cook") for each in ([], ["extra"])]
    assert found == ["a", "", "a", "", "a", "a"]


@pytest.mark.parametrize("is_large", [False, True])
def test_removed_and_replaced_documents_leave_no_trace(tmp_path, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr("pipeline_studio.destinations.builtin.index._ALWAYS_COMPACTED_BYTES", 0)

    def document(mark):
        return {"title": mark, "description": f"Ask {mark}x " * 9, "company": {"name": mark}, "published_at": mark}

    chance = random.Random(1)
    marks = [f"zq{chance.getrandbits(40):x}" for _ in range(3_000)]
    with closing(BuiltinDestination(index="jobs").connect()):  # with a reader, closing does not remove the log
        for start in range(0, 3_000, 100):
            write({f"k{at}": document(marks[at]) for at in range(start, start + 100)})
        write({f"k{at}": None if at % 20 else {"title": "Replaced"} for at in range(0, 3_000, 10)})
        if is_large:
            with days_later(2):
                write({})
        stored = b"".join(file.read_bytes() for file in tmp_path.glob("home/indexes/*"))
    assert set(re.findall(rb"zq[0-9a-f]+", stored)) & {each.encode() for each in marks[::10]} == set()
    assert marks[1].encode() in stored


def test_an_index_of_the_last_release_is_upgraded(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "releases/0.1.1.zip") as release:
        file = release.extract("indexes/site.sqlite", tmp_path / "home")
    with closing(sqlite3.connect(file)) as old:
        before = dict(old.execute("SELECT key, body FROM document ORDER BY id"))
    for _ in range(2):
        with closing(BuiltinDestination(index="site").connect()) as index, index.reading() as reader:
            assert {hit.key: hit.body for hit in reader.search(Query("job"), 100).hits} == before != {}
    with closing(sqlite3.connect(file)) as new:
        assert new.execute("SELECT name FROM sqlite_schema WHERE name LIKE 'words%'").fetchall() == []
        new.execute("PRAGMA user_version = 3")
    with pytest.raises(StopSync, match="newer Pipeline Studio"):
        BuiltinDestination(index="site").connect()


def test_changes_reach_search_and_download(studio, synced):
    records = [POSTINGS[0], POSTINGS[1] | {"title": "Rust engineer"}]
    studio.write_jobs(records)
    studio.sync()
    assert (found("python"), found("rust"), found("データ")) == ("a", "b", "")
    assert [json.loads(line) for line in b"".join(builtin_search.download(1)).splitlines()] == records


def test_removal_finds_all_that_a_first_fill_indexed(studio):
    """The first fill indexes the pipeline's own objects, and a removal what it reads back from their JSON."""
    pipeline = {"name": "clean", **starters()["clean-job-board"].graph.as_data()}
    text = "Senior Python role. The salary is $90,000 to $120,000 a year."
    studio.set_up(jobs(2, description=text, tags=["ops"], n=1.5), pipeline, destination={"type": "builtin"})
    assert studio.sync()["written"] == 2
    with closing(BuiltinDestination(index="site").connect()) as index:
        index.remove(["j0", "j1"])
    with closing(sqlite3.connect(studio.folder / "home/indexes/site.sqlite")) as file:
        assert file.execute("SELECT value FROM posting UNION SELECT value FROM ordering").fetchall() == []


def test_a_first_fills_batches_are_bounded_however_well_its_documents_compress(studio, monkeypatch):
    counts, write = [], BuiltinIndex.write
    monkeypatch.setattr(BuiltinDestination, "limits", Limits(batch_bytes=25_000))
    monkeypatch.setattr(BuiltinIndex, "write", lambda index, some: counts.append(len(some)) or write(index, some))
    studio.set_up(jobs(6, description="same " * 2_000), destination={"type": "builtin"})
    assert studio.sync()["written"] == 6
    assert max(counts) <= 2


def test_a_slow_write_does_not_cut_the_next_batch_short(studio, monkeypatch):
    counts, write = [], BuiltinIndex.write
    monkeypatch.setattr(BuiltinDestination, "limits", Limits(batch_documents=700))
    monkeypatch.setattr(BuiltinIndex, "write", lambda index, some: counts.append(len(some)) or write(index, some))
    monkeypatch.setattr(batch, "time", SimpleNamespace(monotonic=lambda: 60 * len(counts)))  # a minute for each write
    studio.set_up(jobs(1_500), destination={"type": "builtin"})
    studio.sync()
    assert counts == [700, 700, 100]


def test_a_first_fill_leaves_no_reference_cycles():
    """A sync seldom collects them, so they would keep parts of thousands of jobs in memory."""
    recipe = Recipe.of_feed(starters()["clean-job-board"].graph.as_data(), {}, None)
    records = jobs(40, description="<p>Senior Python role, $90,000 a year.</p>", extra={"team": "Ops"})
    bodies = [pack(json.dumps(each).encode())[0] for each in records]
    with closing(BuiltinDestination(index="site").connect()) as index:
        for _ in range(2):  # the first round compiles the pipeline
            gc.collect()
            gc.disable()
            try:
                results = transform_stored(recipe, bodies, index.preparer())
                unreachable = gc.collect()
            finally:
                gc.enable()
    assert ({each.status for each in results}, unreachable) == ({"success"}, 0)


@pytest.mark.parametrize("syncs_elsewhere", [True, False])
@pytest.mark.parametrize("feed", ["site", "another"], ids=["it comes back", "another takes the name"])
def test_an_index_that_a_feed_left_keeps_no_dead_jobs(studio, synced, feed, syncs_elsewhere):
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
