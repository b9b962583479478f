"""Searchable, filterable and sortable fields on the search engines."""

import pycountry
import pytest

from pipeline_studio.engine.graph import Graph
from pipeline_studio.services.feeds import feed_status, saving, search_fields
from pipeline_studio.services.pipelines import drafts
from pipeline_studio.services.preview import publishing
from pipeline_studio.store.locks import feed_lock
from tests.destinations.targets import only
from tests.support.clock import days_later
from tests.support.studio import DATA, chain, jobs, liquid, needs_data

engines = only("algolia", "elasticsearch", "meilisearch")
POSTINGS = [
    {"id": "a", "title": "Cook", "about": "Driver wanted", "location": {"country": "FR"}, "pay": 9, "remote": True},
    {"id": "b", "title": "Driver", "about": None, "location": {"country": "New Zealand"}, "pay": 10, "remote": False},
]
FIELDS = {"searchable": ["title"], "filterable": ["location.country", "remote"], "sortable": ["pay"]}


def synced(studio, target, *options, **fields):
    studio.set_up(POSTINGS, destination=target.settings | fields)
    return studio.sync(*options)


def changes_sent(target):
    sent = [each.path for each in target.front.requests if each.method in ("PUT", "PATCH", "DELETE")]
    return [path for path in sent if "_bulk" not in path]


@engines
def test_a_change_writes_no_job_and_no_change_sends_nothing(studio, target):
    synced(studio, target)
    assert [each.path for each in target.front.requests if "settings" in each.path] == []
    assert synced(studio, target, **FIELDS).pick("status", "written") == ("succeeded", 0)
    assert changes_sent(target)
    assert feed_status.get_feed(1).feed.generation == 1
    target.front.requests.clear()
    assert synced(studio, target, **FIELDS)["status"] == "succeeded"
    assert changes_sent(target) == []
    assert synced(studio, target, "--rebuild", **FIELDS)["status"] == "succeeded"
    target.front.requests.clear()
    studio.sync()
    assert changes_sent(target) == []


def test_meilisearch_keeps_its_other_settings(studio, meilisearch, index):
    theirs = {"stopWords": ["the"], "sortableAttributes": ["title"], "filterableAttributes": ["old"]}
    meilisearch.do("PATCH", f"/indexes/{index}/settings", theirs)
    for searchable, hits in ((["title"], ["b"]), ([], ["a", "b"])):
        fields = {"searchable": searchable, "filterable": ["location.country"]}
        studio.set_up(POSTINGS, destination=meilisearch.settings(index) | fields)
        studio.sync()
        assert sorted(each["id"] for each in meilisearch.search(index, "driver")) == hits
    settings = meilisearch.http.get(f"/indexes/{index}/settings").json()
    assert [settings[name] for name in theirs] == [["the"], ["title"], ["location.country"]]


def ask_opensearch(target, country="location.country.keyword"):
    target.server.do("POST", f"/{target.index}/_refresh")
    facets = {name: {"terms": {"field": name}} for name in (country, "remote")}
    everything = target.server.do("POST", f"/{target.index}/_search", {"aggs": facets, "sort": {"pay": "desc"}})
    found = target.server.do("GET", f"/{target.index}/_search?q=driver")
    return (
        [hit["_id"] for hit in everything["hits"]["hits"]],
        [[bucket["key"] for bucket in everything["aggregations"][name]["buckets"]] for name in facets],
        [hit["_id"] for hit in found["hits"]["hits"]],
    )


ANSWERS = ["b", "a"], [["FR", "New Zealand"], [0, 1]], ["b"]


@only("elasticsearch")
@pytest.mark.parametrize("mappings", [None, {"dynamic": False}])
def test_opensearch_searches_facets_and_sorts(studio, target, mappings):
    if mappings:
        target.server.do("PUT", f"/{target.index}", {"mappings": mappings})
    assert synced(studio, target, **FIELDS)["status"] == "succeeded"
    assert ask_opensearch(target) == ANSWERS
    assert synced(studio, target, searchable=[])["status"] == "succeeded"
    assert len(ask_opensearch(target)[2]) == (1 if mappings else 2)


@only("elasticsearch")
@pytest.mark.parametrize(
    ("mappings", "cause"),
    [
        ({"properties": {"location.country": {"type": "text", "analyzer": "english"}}}, "no keyword subfield"),
        ({"dynamic_templates": [{"t": {"match_mapping_type": "string", "mapping": {"type": "text"}}}]}, "no keyword"),
        ({"properties": {"location": {"type": "object", "enabled": False}}}, "not enabled"),
        ({"properties": {"title": {"type": "text", "index": False}}}, "index: false"),
        ({"properties": {"pay": {"type": "integer", "doc_values": False}}}, "doc_values: false"),
        ({"dynamic": False}, "while it was not mapped"),
    ],
)
def test_a_mapping_in_the_way_is_named_and_a_rebuild_fixes_it(studio, target, mappings, cause):
    target.server.do("PUT", f"/{target.index}", {"mappings": mappings})
    synced(studio, target)
    assert len(target.documents()) == 2
    report = synced(studio, target, **FIELDS)
    assert (report["status"], cause in report["message"], "Rebuild index" in report["message"]) == (
        "failed",
        True,
        True,
    )
    assert studio.sync("--rebuild").pick("status", "message") == ("succeeded", "The index was rebuilt.")
    assert ask_opensearch(target) == ANSWERS


@only("algolia")
def test_algolia_keeps_modifiers_and_the_owners_replicas(studio, target):
    name, indexes = target.index, target.front.indexes
    theirs = {"hitsPerPage": 7, "searchableAttributes": ["unordered(title)", "old"], "replicas": ["mine"]}
    target.front.index(name)["settings"] = theirs | {"attributesForFaceting": ["searchable(location.country)"]}
    synced(studio, target, **FIELDS)
    assert indexes[name]["settings"] == {
        "hitsPerPage": 7,
        "searchableAttributes": ["unordered(title)"],
        "attributesForFaceting": ["searchable(location.country)", "remote"],
        "replicas": ["mine", f"{name}_sorted_by_pay_asc", f"{name}_sorted_by_pay_desc"],
    }
    synced(studio, target, **FIELDS | {"filterable": ["remote"]})
    replica = indexes[f"{name}_sorted_by_pay_desc"]["settings"]
    assert (replica["ranking"][:2], replica["attributesForFaceting"]) == (["desc(pay)", "typo"], ["remote"])
    assert synced(studio, target, sortable=[])["status"] == "succeeded"
    assert (indexes[name]["settings"]["replicas"], set(indexes) - {"mine"}) == (["mine"], {name})

    target.front.index(f"{name}_sorted_by_pay_asc")
    assert "would overwrite" in synced(studio, target, **FIELDS)["message"]


def test_a_path_that_no_index_can_name_is_refused(studio):
    feed = {"name": "site", "source": "jobs", "destination": {"type": "builtin", "sortable": ["locations[0].city"]}}
    result = studio.apply(sources=[{"name": "jobs", "type": "file", "path": "jobs.ndjson"}], feeds=[feed])
    assert (result.exit_code, "Write locations.city" in result.stderr) == (2, True)


@only("algolia", "meilisearch")
def test_the_dialog_offers_the_output_and_starts_from_the_indexs_own_lists(studio, target):
    synced(studio, target, filterable=["theirs"])
    template = '{"name": "{{ data.title }}", "in": [{{ data.location }}], "about": {{ data.about | json }} }'
    studio.set_up(pipeline=chain(liquid(template)), destination=target.settings)
    found = search_fields.choices(1)
    assert found.chosen == {"searchable": [], "filterable": ["theirs"], "sortable": []}
    assert [(each.path, each.filled) for each in found.fields] == [
        ("theirs", 0),
        ("name", 2),
        ("in.country", 2),
        ("about", 1),
    ]
    assert found.fields[-1].sample == '"Driver wanted"'

    with feed_lock(1):
        assert "next one" in search_fields.choose(1, {"searchable": ["about"]})
    target.front.requests.clear()
    assert search_fields.choose(1, {"searchable": ["name"]}) == ""
    assert (len(changes_sent(target)), target.sizes_of_writes()) == (1, [])
    saving.save_feed(1, saving.get_spec(1))
    assert "searchable" in (exported := studio.command("export").stdout) and "filterable" not in exported


@pytest.mark.parametrize(
    ("template", "warnings"),
    [
        ('{"kind": ["{{ data.kind }}"], "n": {{ data.n }}, "new": 1}', []),
        (
            '{"type": "{{ data.kind }}", "n": {{ data.n }} }',
            ["“kind” is searchable and filterable, but this draft drops it."],
        ),
        ('{"kind": "a", "n": "{{ data.n }}"}', ["“n” is sortable, but this draft turns it from a number into text."]),
        (
            '{"kind": "a"{% if data.id == "j0" %}, "n": 1{% endif %} }',
            ["“n” is sortable, but this draft empties it in 3 of the 4 documents that have it."],
        ),
    ],
)
def test_publishing_warns_of_harm_to_a_field_in_use(studio, template, warnings):
    fields = {"searchable": ["kind"], "filterable": ["kind", "never"], "sortable": ["n"]}
    studio.set_up(jobs(4, kind="a", n=1), chain(), destination={"type": "builtin", "index": "site", **fields})
    studio.sync()
    draft = {part: each for part, each in chain(liquid(template)).items() if part != "name"}
    drafts.save_draft(1, Graph.model_validate(draft), drafts.get_pipeline(1).revision)
    (feed,) = publishing.preview(1).feeds
    assert feed.warnings == warnings


@needs_data
def test_real_files_of_five_formats_make_one_faceted_index(studio, meilisearch, index):
    files = [file for kind in ("greenhouse", "lever", "ashby", "rss", "xml") for file in DATA.glob(f"jobs/{kind}/*")]
    sources = [{"name": file.name, "type": "file", "path": str(file)} for file in sorted(files)]
    facets = ["location.country", "employment_type", "is_remote"]
    destination = meilisearch.settings(index) | {"searchable": ["title"], "filterable": facets}
    studio.apply(
        sources=sources,
        feeds=[{"name": "site", "source": [each["name"] for each in sources], "destination": destination}],
    )
    with days_later(-7300):  # before any of the saved postings expired
        report = studio.sync()
    documents = meilisearch.documents(index)
    assert report.pick("status", "written") == ("succeeded", len(documents))
    assert len(documents) == report["read"] - report["duplicates"]
    assert len({each["source"] for each in documents}) >= 5

    def query(**more):
        return meilisearch.http.post(f"/indexes/{index}/search", json={"facets": facets, **more}).json()

    counts = query()["facetDistribution"]
    assert counts["is_remote"]["true"] == sum(each["is_remote"] is True for each in documents)
    assert counts["location.country"].keys() <= {each.alpha_2 for each in pycountry.countries}
    assert counts["employment_type"].keys() <= {
        "full-time",
        "part-time",
        "contract",
        "freelance",
        "temporary",
        "internship",
        "apprenticeship",
        "volunteer",
    }
    country, employment = (max(counts[name], key=counts[name].get) for name in facets[:2])
    narrowed = query(
        filter=[f'location.country = "{country}"', f'employment_type = "{employment}"', "is_remote = true"], limit=1000
    )
    wanted = [
        each["job_key"]
        for each in documents
        if ((each["location"] or {}).get("country"), each["employment_type"], each["is_remote"])
        == (country, employment, True)
    ]
    assert sorted(hit["job_key"] for hit in narrowed["hits"]) == sorted(wanted) != []
