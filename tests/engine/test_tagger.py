import pytest

from pipeline_studio.engine.job_fields import job_fields, missing_fields_message
from pipeline_studio.engine.nodes.tagger import Tagger
from pipeline_studio.engine.runner import Runner
from pipeline_studio.engine.tagging.presets import load_preset
from pipeline_studio.services.pipelines.starters import starters
from tests.engine.running import document, refusal, rendered
from tests.support.studio import chain, keep


def matches(text, **rule):
    return bool(Tagger(to="t", rules=[{"label": "x", **rule}]).compile()({"description": text})["t"])


@pytest.mark.parametrize(
    ("rule", "yes", "no"),
    [
        ({"words": ["C++"]}, ["c++17", "(C++)", "C/C++,"], ["C", "C#"]),
        ({"words": ["C#"]}, ["C#.", "c#/Java"], ["C++", "C"]),
        ({"words": ["C"]}, ["C, Java", "C/C++"], ["C++", "C#", "c", "P&C"]),
        ({"words": [".NET"]}, [".net core", "ASP.NET", "C#/.NET"], ["net pay", "Network", "example.net"]),
        ({"words": ["Rust"]}, ["RUST", "<li>rust</li>", "•Rust’s"], ["trust", "rusty", '<a href="/rust">x</a>']),
        ({"words": ["Go"]}, ["Go, Java", "GO DEVELOPER"], ["go far", "Google"]),
        ({"words": "intern, trainee"}, ["Intern (m/f)", "a trainee"], ["Internal", "internés"]),
        ({"words": ["développeur"]}, ["DÉVELOPPEUR", "d&eacute;veloppeur", "developpeur"], ["développeurs"]),
        ({"words": ["инженер", "エンジニア"]}, ["Инженер", "データエンジニア募集"], ["инженеры"]),
        ({"words": ["machine learning"]}, ["<b>Machine</b> learning", "machine-learning"], ["machine, learning"]),
        ({"words": ["html"]}, ["HTML/CSS"], ["index.html", "<style>html {}</style>"]),
        ({"words": ["Excel"], "caseSensitive": True}, ["Excel", "EXCEL"], ["excel"]),
        ({"words": ["lead"], "exclude": ["lead generation"]}, ["Lead, Lead Generation"], ["Lead Generation Agent"]),
        ({"words": ["engineer"], "exclude": ["sales"]}, ["Engineer"], ["Engineer, Sales"]),
        ({"pattern": r"\d+\+? années"}, ["5+ Années"], ["années"]),
    ],
)
def test_a_rule(rule, yes, no):
    assert [text for text in yes + no if matches(text, **rule)] == yes


@pytest.mark.parametrize(
    ("preset", "title", "expected"),
    [
        ("seniority", "Sr. Accountant", "senior"),
        ("seniority", "Internal Auditor", None),
        ("seniority", "Staff Accountant", None),
        ("seniority", "Senior Staff Engineer", "lead"),
        ("seniority", "Executive Assistant to the CEO", None),
        ("seniority", "Mid-Market Account Executive", None),
        ("seniority", "Werkstudent Marketing (m/w/d)", "intern"),
        ("category", "Sales Engineer", "Sales"),
        ("category", "Technical Recruiter, Engineering", "Human Resources"),
        ("category", "Software Engineer, Growth", "Software"),
        ("category", "Chef de rang H/F", "Hospitality"),
        ("category", "Chef de projet", "Operations"),
        ("skills", "We use Python, Go and NodeJS on .NET", ["Go", "Python", ".NET", "Node.js"]),
        ("skills", "Experience with Go", ["Go"]),
        ("skills", "Go far. We trust you to excel at R&D, react to news and Go-to-market at a Series C firm", []),
        ("skills", "SQL or R; C/C++; forklift and first aid", ["R", "C", "C++", "SQL", "Forklift", "First aid"]),
    ],
)
def test_a_preset(preset, title, expected):
    assert document(("tagger", {"preset": preset}), {"title": title}) == {"title": title, preset: expected}


def test_your_rules_come_first_and_your_exclusions_apply_to_the_preset():
    rules = [{"label": "boss", "words": ["chief"]}, {"label": "senior", "exclude": ["senior dog"]}]
    tag = Tagger(preset="seniority", to="level.name", default="mid", rules=rules).compile()
    titles = ["Chief Cook", "Senior Cook", "Senior Dog Walker"]
    assert [tag({"title": title})["level"]["name"] for title in titles] == ["boss", "senior", "mid"]


def test_an_earlier_field_outranks_an_earlier_rule():
    tag = Tagger(preset="category").compile()
    jobs = [{"title": title, "extra": {"departments": [{"name": "Legal"}]}} for title in ("Nurse", "Associate")]
    assert [tag(job)["category"] for job in jobs] == ["Healthcare", "Legal"]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({}, "choose a preset, or add a rule"),
        ({"rules": [{"label": "a", "words": ["a"]}]}, "under To"),
        ({"to": "t", "rules": [{"label": "a"}]}, "needs words or a pattern"),
        ({"to": "t", "rules": [{"label": "a", "words": ["++"]}]}, "Rules #1, Words: “++” has no letter"),
        ({"to": "t", "rules": [{"label": "a", "pattern": "(?=a)"}]}, "RE2"),
    ],
)
def test_bad_settings(config, words):
    assert words in refusal(chain(("tagger", config)))


def test_the_model_of_rules_first_chooses_among_the_presets_labels():
    (ask,) = (node for node in starters()["rules-first"].graph.nodes if node.id == "ask")
    for name, field in ask.config["outputSchema"]["properties"].items():
        assert set(field["enum"]) == {rule.label for rule in load_preset(name).rules}


def test_a_tables_columns_match_in_any_case():
    row = {"Title ": "Nurse"}
    assert document(keep("title", "equals", "nurse"), row) == row
    assert document(("field_mapper", {"mappings": [{"from": "title", "to": "a"}], "keepUnmapped": True}), row) == {
        "a": "Nurse"
    }
    assert rendered("{{ data.title | json }}", **row) == "Nurse"


def test_fields_that_no_job_has_are_named():
    wanted = job_fields(starters()["branch-and-merge"].graph)
    assert missing_fields_message(wanted, ["Title", "Description"]) == ""
    message = missing_fields_message(wanted, ["Title", "Text"])
    assert message == "No job has the field “description” (read by node “skills”). The jobs have: Title, Text"
    assert "seniority" not in job_fields(starters()["clean-job-board"].graph)


def test_clean_job_board_adds_to_the_job():
    text = "Python. Pay: $25/hr<script>x</script>"
    job = {"id": "1", "title": "Senior Nurse", "description": text, "company": {"name": "Oakum"}, "featured": True}
    result = Runner(starters()["clean-job-board"].graph).run(job).document
    assert result.pop("compensation")["yearly_max"] == 52_000
    assert result == job | {
        "description": "<p>Python. Pay: $25/hr</p>",
        "summary": "Python. Pay: $25/hr",
        "slug": "senior-nurse-oakum-6b86b273",
        "seniority": "senior",
        "category": "Healthcare",
        "skills": ["Python"],
    }
