import json
import re
import subprocess
import sys

import pytest

from tests.support.studio import chain, jobs, keep, liquid

PROJECT = """\
format: 1
sources:
  - {name: postings, type: file, path: jobs.ndjson, id_fields: [ref]}
pipelines:
  - name: seo
    nodes:
      - {id: in, type: input, config: {filters: {posted_after: 2026-01-01}}}
      - id: slug
        type: liquid
        config:
          template: |
            {"slug": "{{ data.title | slugify }}",
             "no": "é"}
      - {id: out, type: output, position: {x: 1, y: 2}}
    edges:
      - {source: in, target: slug}
      - {source: slug, target: out}
feeds:
  - name: site
    source: postings
    pipeline: seo
    filters: {locations: [NO]}
    destination: {type: meilisearch, url: "http://127.0.0.1:7700", api_key: "${MEILI_KEY}", index: jobs}
"""


@pytest.fixture
def apply_text(studio, monkeypatch):
    monkeypatch.setenv("MEILI_KEY", "very-secret-key")

    def apply(text):
        (studio.folder / "studio.yaml").write_text(text)
        return studio.command("apply", studio.folder / "studio.yaml")

    return apply


def test_run_prints_documents_in_order_and_failures_apart(studio):
    pipeline = chain(keep("n", "not_equals", 3), liquid('{"n": {{ 12 | divided_by: data.n }} }'))
    result = studio.run(pipeline, [{"n": n} for n in (1, 0, 3, 2)])
    assert (result.exit_code, result.documents) == (1, [{"n": 12}, {"n": 6}])
    assert "line 2 failed at node “n2”" in result.stderr
    assert result.stderr.endswith("2 written, 1 filtered, 1 failed\n")
    assert not (studio.folder / "home").exists()


@pytest.mark.parametrize("escapes_letters", [False, True])
@pytest.mark.parametrize(
    ("mapping", "expected"),
    [
        ({"from": "description", "to": "body"}, lambda text: {"body": text}),
        ({"from": "description", "to": "a.b"}, lambda text: {"a": {"b": text}}),
        ({"from": "description", "to": "description", "type": "plain_text"}, lambda text: {"description": text[3:]}),
        ({"from": "other", "to": "description"}, lambda text: {"description": text + "!"}),
    ],
)
def test_run_prints_a_long_description_as_the_pipeline_left_it(studio, mapping, expected, escapes_letters):
    text = "<p>" + 'Café "😀" \\ ' * 200 + "end"
    fields = json.dumps({"description": text, "other": text + "!"}, ensure_ascii=escapes_letters)
    studio.jobs_file.write_text('{"description": "named twice, so the last counts", ' + fields[1:])
    result = studio.run(chain(("field_mapper", {"mappings": [mapping]})))
    assert result.documents == [expected(text)]
    assert "Café" in result.stdout


def test_run_copies_a_long_description_that_no_node_changed(studio):
    description = "Café and\\/or bar. " * 100
    studio.jobs_file.write_text(f'{{"title": "Cook\\/Baker", "description": "{description}"}}')
    assert studio.run(chain()).stdout == f'{{"title":"Cook/Baker","description":"{description}"}}\n'


def test_run_lists_bad_records_and_failed_jobs_in_the_order_of_the_file(studio):
    result = studio.run(chain(liquid('{"n": {{ data.n }}}')), [{"n": "x"}, 7, {"n": "y"}])
    assert re.findall(r"ndjson: line (\d)", result.stderr) == ["1", "2", "3"]


def test_run_keeps_the_order_on_a_process_pool(studio):
    looping = liquid('{% for i in (1..data.n) %}{% assign x = i | plus: 1 %}{% endfor %}{"id": "{{ data.id }}"}')
    records = jobs(1_000, n=1) + jobs(1_000, start=1_000, n=60) + jobs(10_000, start=2_000, n=1)  # one chunk ends late
    assert studio.run(chain(looping), records).documents == [{"id": f"j{n}"} for n in range(12_000)]


def test_run_refuses_a_bad_pipeline(studio):
    result = studio.run(chain(liquid("{{ | }}")), jobs(1))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "Node “n1”" in result.stderr


def test_run_imports_no_web_or_database_library(studio):
    studio.run(chain(), jobs(1))
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "pipeline_studio",
        "run",
        studio.folder / "project.json",
        studio.jobs_file,
    ]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "msgspec" in imported
    assert imported.isdisjoint({"reflex", "sqlalchemy", "meilisearch", "httpx", "asyncio", "dateutil"})


def test_export_round_trips_and_holds_no_secret(studio, apply_text, monkeypatch):
    assert apply_text(PROJECT).exit_code == 0
    exported = studio.command("export").stdout
    assert all(words in exported for words in ("api_key: ${MEILI_KEY}", "template: |", "- NO", str(studio.jobs_file)))
    assert not [
        file for file in (studio.folder / "home").rglob("*") if file.is_file() and b"very-secret" in file.read_bytes()
    ]
    assert "version 1 is live" in apply_text(exported).stdout

    monkeypatch.setenv("PIPELINE_STUDIO_HOME", str(studio.folder / "another"))
    apply_text(exported)
    assert studio.command("export").stdout == exported


def test_a_secret_given_in_clear_is_exported_as_a_placeholder(studio, apply_text):
    apply_text(PROJECT.replace("${MEILI_KEY}", "typed-in-clear"))
    assert "api_key: ${FEED_SITE_API_KEY}" in studio.command("export").stdout


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("pipeline: seo", "pipeline: soe", "line 19: There is no pipeline “soe”. Did you mean “seo”?"),
        ("MEILI_KEY", "UNSET_KEY", "UNSET_KEY is not set"),
        ("type: meilisearch", "type: meili", "Did you mean “meilisearch”?"),
        ("http://127", "http://me:pw@127", "take the user name and password out"),
        ("slugify", "slug", "Pipeline “seo”: Node “slug”"),
        ("    source: postings", "    source: postings\n    every_minutes: 0", "line 21: feeds #1, every_minutes"),
        ("format: 1", "format: 2", "line 1: format"),
        ("index: jobs}", "index: jobs", "not valid YAML"),
        ("format: 1", "a: &a [*a]", "nested too deeply"),
    ],
)
def test_a_bad_file_changes_nothing(studio, apply_text, old, new, words):
    result = apply_text(PROJECT.replace(old, new))
    assert result.exit_code == 2
    assert words in result.stderr
    assert "postings" not in studio.command("export").stdout


def test_json_escapes_and_tabs_are_read_as_json(studio, apply_text):
    assert apply_text(json.dumps({"pipelines": [chain(liquid('{"a": "😀/"}'))]}, indent="\t")).exit_code == 0
    assert "😀/" in studio.command("export").stdout


def test_a_place_belongs_to_one_feed(studio):
    studio.set_up(jobs(1))
    result = studio.apply(
        feeds=[{"name": "second", "source": "jobs", "destination": {"type": "file", "path": "x/../out/"}}]
    )
    assert result.exit_code == 2
    assert "The feed “site” already writes to" in result.stderr


def test_sync_of_an_unknown_feed(studio):
    studio.set_up(jobs(1))
    result = studio.command("sync", "sight")
    assert result.exit_code == 2
    assert "“site”" in result.stderr
