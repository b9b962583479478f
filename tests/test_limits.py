"""Past a limit, that job or file is refused by name, in bounded memory, and the rest goes on."""

import gzip
import json
import subprocess

import pytest

from pipeline_studio.common.errors import UserError
from pipeline_studio.services.preview import trial
from pipeline_studio.services.specs import PipelineSpec
from tests.support.preloaded import forked
from tests.support.studio import chain, jobs, keep, liquid

MEMORY_CAP = 500_000_000  # besides what the loaded app takes


def capped(*words):
    with forked(*words, max_memory=MEMORY_CAP) as process:
        return subprocess.CompletedProcess(words, process.wait(), *process.communicate())


def capped_sync():
    result = capped("sync", "site", "--json")
    return json.loads(result.stdout) | {"errors": result.stderr}


BAD_VALUES = {
    "large": (lambda: '"' + 'x\\"]' * 30_000_000 + '"', "limit of 10 MB"),
    "deep": (lambda: "[" * 101 + "]" * 101, "limit of 100 levels"),
    "very deep": (lambda: "[" * 200_000 + "]" * 200_000, "limit of 100 levels"),
}


@pytest.mark.parametrize("layout", ["{}\n{}\n{}\n", "[{},\n{},\n{}]"], ids=["lines", "list"])
@pytest.mark.parametrize("kind", BAD_VALUES)
def test_a_record_past_a_limit_fails_alone_and_keeps_its_document(studio, kind, layout):
    make, limit = BAD_VALUES[kind]
    studio.set_up(jobs(3))
    studio.sync()
    studio.jobs_file.write_text(layout.format('{"id": "j0"}', f'{{"id": "j1", "x": {make()}}}', '{"id": "j3"}'))
    report = capped_sync()
    assert [report[name] for name in ("status", "written", "failed", "removed")] == ["partial", 2, 1, 1]
    assert "line 2" in report["errors"]
    assert limit in report["errors"]
    assert studio.delivered() == {"j0": {"id": "j0"}, "j1": jobs(2)[1], "j3": {"id": "j3"}}


def test_nothing_is_removed_while_such_a_record_could_be_any_job(studio):
    studio.set_up(jobs(3))
    studio.sync()
    studio.jobs_file.write_text('{"id": "j0"}\n{"x": %s, "id": "j1"}\n' % BAD_VALUES["deep"][0]())  # noqa: UP031
    report = studio.sync()
    assert report.pick("status", "written", "removed") == ("partial", 1, 0)
    assert "nothing is removed" in report.errors


def test_a_gzip_bomb_is_refused(studio):
    studio.set_up([])
    studio.jobs_file.write_bytes(gzip.compress(b'{"id": 1}\n{"id": 2}\n') + gzip.compress(b" " * 50_000_000) * 400)
    report = capped_sync()
    assert (report["status"], report["written"]) == ("failed", 2)
    assert "500 times its size" in report["message"]


@pytest.mark.parametrize(
    ("template", "limit"),
    [
        ("{% for a in (1..data.n) %}{% for b in (1..data.n) %}{% endfor %}{% endfor %}", "limit of 100,000 rounds"),
        ("{% assign a = 'x' %}{% for i in (1..data.k) %}{% assign a = a | append: a %}{% endfor %}", "limit"),
        ("{% assign a = data.l %}{% for i in (1..data.k) %}{% assign a = a | concat: a %}{% endfor %}", "limit"),
        ("{% assign a = 3 %}{% for i in (1..data.k) %}{% assign a = a | times: a %}{% endfor %}", "limit"),
        ("{% capture a %}{% for i in (1..data.k) %}{{ data.text }}{% endfor %}{% endcapture %}", "limit of 20 MB"),
        ("{% assign a = data.text | replace: 'x', data.text %}", "limit of 20 MB"),
        ("{% case data.k %}{% when 90,90,90,90,90,90,90,90,90,90 %}" * 12 + "{% endcase %}" * 12, "100,000 rounds"),
        ("{% for i in (1..data.m) %}{% if i == 0 %}{% endif %}{% endfor %}" * 1000, "limit of 2 s"),
        ("{% for i in (1..data.m) %}{% assign a = data.text | slugify | size %}{% endfor %}", "limit"),
        (
            "{% capture c %}" + "{% tablerow a in (1..data.m) %}" * 2 + "{% endtablerow %}" * 2 + "{% endcapture %}",
            "limit",
        ),
        ("".join(f"{{% assign a{n} = data.text | upcase %}}" for n in range(1000)), "limit of 300 MB"),
        ("{% for i in (1..data.n) reversed limit: 1 %}{% endfor %}", "limit of 1,000,000 items"),
        ("{% if (1..data.n) contains 'x' %}{% endif %}", "limit of 1,000,000 items"),
        (
            "{% assign a = data.text | split: ',' %}"
            "{% for i in (1..data.k) %}{% assign a = a | concat: a %}{% endfor %}",
            "20 MB",
        ),
    ],
    ids=lambda text: text[:40],
)
def test_a_template_that_runs_away_fails_that_job(studio, template, limit):
    harmless = {"id": "fine", "n": 2, "m": 2, "k": 2, "l": [1], "text": "x"}
    hostile = {"id": "hostile", "n": 10**9, "m": 100_000, "k": 90, "l": [1], "text": "x" * 1_000_000}
    studio.set_up([hostile, harmless], chain(liquid(template + "{}")))
    report = capped_sync()
    assert (report["status"], list(studio.delivered())) == ("partial", ["fine"])
    assert limit in report["errors"]


def test_a_document_too_deep_for_the_destination_fails_alone(studio):
    nesting = liquid('{"a": {% for i in (1..data.n) %}[{% endfor %}{% for i in (1..data.n) %}]{% endfor %}}')
    studio.set_up([{"id": n, "n": n} for n in range(1, 1000, 9)], chain(nesting), destination={"type": "builtin"})
    assert studio.sync().pick("status", "written") == ("partial", 23)


def test_uniq_takes_a_long_list(studio):
    assert studio.run(chain(liquid('{"n": {{ (1..500000) | uniq | size }}}')), jobs(1)).documents == [{"n": 500_000}]


def test_field_mappers_cannot_multiply_a_job_without_end(studio):
    copying = "field_mapper", {"mappings": [{"from": "a", "to": f"a.k{n}"} for n in range(30)]}
    studio.set_up([{"id": "hostile", "a": "x"}], chain(*[copying] * 12))
    report = capped_sync()
    assert (report["status"], "limit of 20 MB" in report["errors"]) == ("partial", True)


def test_a_test_of_a_slow_pipeline_ends(monkeypatch):
    monkeypatch.setattr(trial, "_MAX_SECONDS", 0.2)
    slow = chain(liquid("{% for i in (1..100000) %}{% assign a = i | plus: 1 %}{% endfor %}{}"))
    with pytest.raises(UserError, match="too slow"):
        trial.run_draft(PipelineSpec.model_validate(slow), jobs(1000))


def test_a_regular_expression_cannot_run_away(studio):
    studio.set_up(
        [{"id": 1, "title": "a" * 1_000_000 + "!"}, {"id": 2, "title": "aa"}],
        chain(keep("title", "matches", "^(a+)+$")),
    )
    assert (capped_sync()["filtered"], list(studio.delivered())) == (1, ["2"])
    refused = studio.apply(pipelines=[chain(keep("title", "matches", "((a{1000}){1000}){1000}"))])
    assert (refused.exit_code, "not a valid regular expression" in refused.stderr) == (2, True)


def test_too_many_nodes_are_refused(studio):
    result = capped("apply", studio.write_project(pipelines=[chain(*[liquid("{}")] * 199)]))
    assert (result.returncode, "200" in result.stderr) == (2, True)


@pytest.mark.usefixtures("database")
def test_odd_values_and_records_have_a_defined_result(studio):
    studio.set_up([])
    studio.jobs_file.write_text(
        '{"id": 1, "n": NaN, "title": "a\\u0000b \\ud83d"}\n{"id": "\\u0000"}\n[1]\n"text"\nnull\n'
    )
    assert studio.sync().pick("status", "written", "failed") == ("partial", 1, 4)
    assert studio.delivered() == {"1": {"id": 1, "n": None, "title": "a\0b \N{REPLACEMENT CHARACTER}"}}
