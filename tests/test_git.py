"""`export` and `apply`, as a set-up kept in git uses them."""

import difflib
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_studio.engine.graph import Graph
from pipeline_studio.services.feeds import saving
from pipeline_studio.services.pipelines import drafts
from pipeline_studio.services.project.file_format import graph_data, parse_project, write_project
from pipeline_studio.services.specs import FeedSpec
from pipeline_studio.store.database import writing
from tests.support.studio import chain, jobs, liquid
from tests.test_commands import PROJECT

UNCHANGED = "source postings: unchanged\npipeline seo: unchanged, version 1 is live\nfeed site: unchanged\n"


@pytest.fixture(autouse=True)
def meili_key(monkeypatch):
    monkeypatch.setenv("MEILI_KEY", "very-secret-key")


def apply(studio, text, *options):
    (studio.folder / "studio.yaml").write_text(text)
    result = studio.command("apply", studio.folder / "studio.yaml", *options)
    return result.stdout + result.stderr


def database(studio):
    with closing(sqlite3.connect(studio.folder / "home/studio.sqlite")) as connection:
        return list(connection.iterdump())


@pytest.mark.parametrize("key", ["${MEILI_KEY}", "typed-in-clear", "half-${MEILI_KEY}"])
def test_applying_again_or_an_export_changes_nothing(studio, key):
    project = PROJECT.replace("${MEILI_KEY}", key)
    assert apply(studio, project).count(": created") == 3
    before = database(studio)
    assert apply(studio, project) == apply(studio, studio.command("export").stdout) == UNCHANGED
    assert database(studio) == before


def test_a_feed_from_the_dashboard_round_trips(studio):
    studio.set_up(jobs(1))
    engine = {"type": "meilisearch", "url": "http://127.0.0.1:7700"}
    destinations = {"Folder": {"type": "file", "path": "here"}, "Built in": {"type": "builtin"}}
    destinations |= {
        name: engine | {"index": f"i{at}", "api_key": f"key{at}"} for at, name in enumerate(["A b", "a-b", "求人"])
    }
    for name, destination in destinations.items():
        saving.save_feed(None, FeedSpec(name=name, source=["jobs"], destination=destination))
    before, exported = database(studio), studio.command("export").stdout
    assert len(set(re.findall(r"\$\{\w+}", exported))) == 3
    assert apply(studio, exported).count(": unchanged") == 7
    assert database(studio) == before
    assert "names another server" in apply(studio, exported.replace(":7700", ":7701"))


def test_a_dry_run_shows_each_field_and_no_secret(studio, monkeypatch):
    project = PROJECT.replace("http://127.0.0.1:7700", "${MEILI_URL}")
    monkeypatch.setenv("MEILI_URL", "http://127.0.0.1:7700/private")
    assert apply(studio, project, "--dry-run").count("would be created") == 3
    assert apply(studio, project).count(": created") == 3
    before = database(studio)
    monkeypatch.setenv("MEILI_KEY", "a-newer-secret")
    monkeypatch.setenv("MEILI_URL", "http://127.0.0.1:7700/secluded")
    project = (
        project.replace("[ref]", "[code]").replace('"é"', '"è"').replace("    source:", "    ai_budget: 2\n    source:")
    )
    with writing():  # as a sync may be
        foreseen = apply(studio, project, "--dry-run")
    assert database(studio) == before
    assert (
        foreseen
        == """\
source postings: would be updated
  id_fields: ["ref"] → ["code"]
pipeline seo: would be updated, version 2 would be live
  Node “slug” changed
     template:
       {"slug": "{{ data.title | slugify }}",
    -   "no": "é"}
    +   "no": "è"}
feed site: would be updated
  ai_budget: 10.0 → 2.0
  destination.url: a new value, which is not shown
  destination.api_key: a new value, which is not shown
  The next sync runs every job again
"""
    )
    assert apply(studio, project) == foreseen.replace("would be live", "is live").replace("would be ", "")


def test_the_layout_and_a_replaced_draft_are_reported(studio):
    apply(studio, PROJECT)
    assert "updated, version 1 is live\n  Nodes moved" in apply(studio, PROJECT.replace("x: 1", "x: 50"))
    assert "position: {x: 50, y: 2}" in studio.command("export").stdout

    draft = Graph.model_validate({"nodes": [{"id": "in", "type": "input"}]})
    drafts.save_draft(1, draft, drafts.get_pipeline(1).revision)
    assert apply(studio, PROJECT) == UNCHANGED
    assert "had unpublished changes" in apply(studio, PROJECT.replace("é", "è"), "--dry-run")
    assert drafts.get_pipeline(1).draft == draft


def test_one_edit_is_one_line_of_diff(studio):
    apply(studio, PROJECT)
    before, view = studio.command("export").stdout, drafts.get_pipeline(1)
    data = view.draft.as_data()
    data["edges"].reverse()
    data["nodes"][2]["position"]["x"] += 0.25
    data["nodes"][1]["config"]["template"] = data["nodes"][1]["config"]["template"].replace("é", "è")
    drafts.publish(1, drafts.save_draft(1, Graph.model_validate(data), view.revision).revision)
    diff = difflib.ndiff(before.splitlines(), studio.command("export").stdout.splitlines())
    assert [line[0] + line[1:].strip() for line in diff if line[0] in "+-"] == ['-"no": "é"}', '+"no": "è"}']


def test_an_exported_file_moves_with_its_folder(studio, tmp_path_factory, monkeypatch):
    studio.set_up(jobs(2), chain(liquid('{"n": 123456789012345678901234567890}')))
    studio.command("export", studio.folder / "studio.yaml")
    clone = tmp_path_factory.mktemp("clone")
    for name in ("studio.yaml", "jobs.ndjson"):
        shutil.move(studio.folder / name, clone)
    monkeypatch.setenv("PIPELINE_STUDIO_HOME", str(clone / "home"))
    studio.command("apply", clone / "studio.yaml")
    assert studio.sync()["written"] == len(studio.delivered(clone / "out")) == 2


AWKWARD = st.lists(
    st.sampled_from(
        [
            "\n",
            " ",
            "\t",
            "\r",
            "#",
            ": ",
            "-",
            "...",
            "'",
            '"',
            "{",
            ",",
            "?",
            "null",
            "1e3",
            "0o7",
            "1_0",
            "2026-01-01",
            "=",
            "<<",
            "é",
            "\x85",
            "\u2028",
            "😀",
        ]
    ),
    min_size=1,
).map("".join)


@given(AWKWARD | st.text(min_size=1), st.integers() | st.floats(allow_nan=False, allow_infinity=False))
def test_any_text_survives_the_file(text, number):
    nodes = [{"id": text[:100], "type": "liquid", "config": {"template": text, text: [number]}}]
    graph = Graph.model_validate({"nodes": nodes, "edges": [{"source": text, "target": text}]})
    written = write_project({"pipelines": [{"name": "p", **graph_data(graph)}], "feeds": []})
    assert parse_project(written.encode(), "file").project.pipelines[0].as_data() == graph.as_data()
