"""Each step takes a new Rebuild of the same tag, as a later process would."""

import itertools
import json
from contextlib import closing, suppress

import pytest

from pipeline_studio.common.errors import StopSync, TryAgain
from pipeline_studio.destinations.base import Delivery
from pipeline_studio.destinations.elasticsearch.mappings import GUESSED_NUMBER
from tests.destinations.targets import THEIRS, configured, only
from tests.support.destination_stand_ins import HANG_UP

OLD, NEW = {"location": {"city": "Lyon"}}, {"location": "Remote"}
engines = only("algolia", "elasticsearch", "meilisearch")


def rebuild(target, tag="t1"):
    return configured(target.settings).rebuild(tag)


def write(place, document, key="a"):
    with closing(place.connect()) as connection:
        connection.configure()
        assert connection.write([Delivery(key, json.dumps(document).encode())]) == {}


def fill(target, document, tag="t1"):
    rebuild(target, tag).prepare()
    write(rebuild(target, tag), document)


def indexes(target):
    match target.settings["type"]:
        case "algolia":
            names = target.front.indexes
        case "elasticsearch":
            names = target.server.do("GET", "/_alias")
        case _:
            names = [each["uid"] for each in target.server.http.get("/indexes?limit=1000").json()["results"]]
    return [name for name in names if name.startswith(target.index)]


@engines
def test_the_shape_changes_at_the_switch_and_only_then(target):
    target.add_theirs()
    write(configured(target.settings), OLD)
    fill(target, NEW)
    rebuild(target).prepare()
    assert rebuild(target).live_count() == 2
    assert sorted(target.documents(), key=str) == [OLD, THEIRS]
    for _ in range(3):
        rebuild(target).switch()
        assert (target.documents(), len(indexes(target))) == ([NEW], 1)
    rebuild(target).discard()
    write(configured(target.settings), NEW, key="b")
    assert target.documents() == [NEW, NEW]

    fill(target, OLD, tag="t2")
    rebuild(target, "t2").switch()
    assert (target.documents(), len(indexes(target))) == ([OLD], 1)


@engines
def test_without_a_live_index(target):
    assert rebuild(target).live_count() == 0
    fill(target, NEW)
    rebuild(target).switch()
    assert (target.documents(), len(indexes(target))) == ([NEW], 1)


@engines
def test_a_live_index_that_is_younger_than_the_fresh_one_is_replaced_too(target):
    fill(target, NEW)
    write(configured(target.settings), OLD)
    rebuild(target).switch()
    assert target.documents() == [NEW]


@engines
def test_discarding_leaves_the_live_index(target):
    write(configured(target.settings), OLD)
    fill(target, NEW)
    for _ in range(2):
        rebuild(target).discard()
        assert (target.documents(), indexes(target)) == ([OLD], [target.index])
    with suppress(StopSync):
        rebuild(target).switch()
    assert target.documents() == [OLD]


@engines
def test_a_switch_cut_off_after_any_request_can_be_repeated(target):
    """The request is carried out, but its answer never arrives."""
    write(configured(target.settings), OLD)
    for last in itertools.count():
        fill(target, {"round": last}, tag=f"t{last}")
        seen, requests = set(), itertools.count()

        def cut_off(request, last=last, seen=seen, requests=requests):
            if "/task" in request.path and request.path in seen:
                return None  # how often a task is polled varies
            seen.add(request.path)
            if next(requests) == last:
                target.front.answer(request)
                return HANG_UP
            return None

        target.front.fault = cut_off
        with suppress(TryAgain):
            rebuild(target, f"t{last}").switch()
        target.front.recover()
        rebuild(target, f"t{last}").switch()
        assert (target.documents(), len(indexes(target))) == ([{"round": last}], 1)
        if next(requests) <= last:
            break
    assert last >= 3


@only("algolia")
def test_algolia_keeps_settings_synonyms_and_rules(target):
    chosen = {"settings": {"searchableAttributes": ["title"]}, "synonyms": ["dev"], "rules": ["pin"]}
    target.front.index(target.index).update({"settings": {"hitsPerPage": 5}, "synonyms": ["old"]})
    fill(target, NEW)
    target.front.index(target.index).update(chosen)  # edited during the rebuild
    rebuild(target).switch()
    assert target.front.indexes[target.index] == chosen | {"records": {"a": NEW | {"objectID": "a"}}}


@only("meilisearch")
def test_meilisearch_keeps_settings_and_primary_key_with_a_limited_key(target):
    server, path = target.server, f"/indexes/{target.index}"
    rights = {"actions": ["documents.*", "indexes.*", "settings.*", "tasks.get"], "indexes": [f"{target.index}*"]}
    target.settings["api_key"] = server.http.post("/keys", json=rights | {"expiresAt": None}).json()["key"]
    server.do("POST", "/indexes", {"uid": target.index, "primaryKey": "ref"})
    server.do("PATCH", f"{path}/settings", {"filterableAttributes": ["tags"], "synonyms": {"dev": ["engineer"]}})
    before = server.http.get(f"{path}/settings").json()
    fill(target, NEW)
    rebuild(target).switch()
    rebuild(target).switch()
    assert server.http.get(f"{path}/settings").json() == before
    assert target.documents() == [NEW | {"ref": "a"}]


@only("elasticsearch")
def test_elasticsearch_keeps_what_was_chosen_and_forgets_what_was_guessed(target):
    server, keyword = target.server, {"type": "keyword"}
    chosen = {"title": {"type": "text", "analyzer": "folded"}, "point": {"type": "geo_point"}}
    inner = {"properties": {"city": keyword, "at": {"type": "geo_point"}}}
    analysis = {"analyzer": {"folded": {"tokenizer": "standard", "filter": ["asciifolding"]}}}
    index = {
        "settings": {"number_of_replicas": 0, "analysis": analysis},
        "mappings": {"properties": chosen | {"location": inner, "office": inner}},
        "aliases": {f"{target.index}_public": {"filter": {"term": {"open": True}}}},
    }
    server.do("PUT", f"/{target.index}", index)
    write(configured(target.settings), OLD | {"level": 3, "pay": 1.5, "posted": "2026-01-01"})
    office = {"city": "Lyon", "at": {"lat": 45, "lon": 5}}
    for tag in ("t1", "t2"):
        fill(target, NEW | {"level": "senior", "pay": 2, "posted": "today", "office": office}, tag)
        rebuild(target, tag).switch()
        (now,) = server.do("GET", f"/{target.index}").values()
        fields = now["mappings"]["properties"]
        assert fields.items() >= (chosen | {"office": inner, "pay": GUESSED_NUMBER}).items()
        assert (now["settings"]["index"]["analysis"], now["settings"]["index"]["number_of_replicas"]) == (analysis, "0")
        assert now["aliases"] == index["aliases"] | {target.index: {}}


@only("elasticsearch")
def test_elasticsearch_keeps_a_strict_mapping_whole(target):
    mappings = {"dynamic": "strict", "properties": {"level": {"type": "long"}}}
    target.server.do("PUT", f"/{target.index}", {"mappings": mappings})
    fill(target, {"level": 3})
    rebuild(target).switch()
    assert [each["mappings"] for each in target.server.do("GET", f"/{target.index}").values()] == [mappings]


@only("elasticsearch")
def test_an_alias_of_several_indexes_is_not_rebuilt(target):
    for year in (2025, 2026):
        target.server.do("PUT", f"/{target.index}_{year}", {"aliases": {target.index: {}}})
    with pytest.raises(StopSync, match="alias of several"):
        rebuild(target).prepare()


@only("elasticsearch")
@pytest.mark.parametrize(
    ("fields", "settings", "document"),
    [
        ({"posted": {"type": "date"}}, {"index.sort.field": "posted"}, {"posted": "2026-01-01"}),
        (
            {"in": {"properties": {"city": {"type": "keyword"}}}},
            {"index.sort.field": ["in.city"]},
            {"in": {"city": "a"}},
        ),
        ({"pay": {"type": "long"}, "salary": {"type": "alias", "path": "pay"}}, {}, {"pay": 1}),
        ({"posted": {"type": "date"}}, {}, {"posted": 1767225600000}),
        ({"posted": {"type": "date"}}, {}, {"posted": "1767225600000"}),
        ({"ref": {"type": "long"}, "open": {"type": "boolean"}}, {}, {"ref": "7", "open": "true"}),
        ({"ref": {"type": "long"}}, {}, {"ref": 2**60}),
    ],
)
def test_elasticsearch_keeps_mappings_that_only_look_guessed(target, fields, settings, document):
    target.server.do("PUT", f"/{target.index}", {"settings": settings, "mappings": {"properties": fields}})
    write(configured(target.settings), document)
    for tag in ("t1", "t2"):
        fill(target, document, tag)
        rebuild(target, tag).switch()
        (now,) = target.server.do("GET", f"/{target.index}").values()
        assert now["mappings"]["properties"] == fields
