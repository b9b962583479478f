"""What the editor shows of a sample, and what that costs."""

import pytest

from pipeline_studio.common.errors import UserError
from pipeline_studio.engine.graph import Graph
from pipeline_studio.services.preview.comparison import ComparisonRequest, compare
from pipeline_studio.services.preview.estimates import estimate_feed
from pipeline_studio.services.preview.node_advice import rule_counts
from pipeline_studio.services.preview.one_job import DraftTest
from pipeline_studio.services.preview.results import results_csv, results_table
from tests.support.openrouter import ai, completion, prompt
from tests.support.studio import chain, jobs, keep, liquid

ONLY_TWO = [{"field": "title", "operator": "in", "value": "Job 1, Job 2"}]


@pytest.fixture(autouse=True)
def four_jobs(studio):
    studio.set_up(jobs(4))
    studio.sync()


def draft(*steps, node="n1"):
    pipeline = chain(*steps)
    return {"graph": Graph(nodes=pipeline["nodes"], edges=pipeline["edges"]), "scope": "feed-1", "node": node}


def test_an_estimate_counts_only_the_calls_that_only_when_allows():
    assert estimate_feed(1, draft(ai(onlyWhen=ONLY_TWO))["graph"]).calls == 2


def test_compare_pays_for_the_two_sides_only_and_only_with_a_budget(openrouter):
    def answer(request):
        is_new = prompt(request).startswith("New")
        return completion("Sorry") if is_new and "Job 2" in prompt(request) else {"tag": "b" if is_new else "a"}

    openrouter.script = answer
    step = ai(onlyWhen=ONLY_TWO)
    request = draft(step, ai(user="Later {{input}}")) | {"other": step[1] | {"userPrompt": "New {{input}}"}}
    before = compare(ComparisonRequest(**request))
    assert (before.calls_needed, before.compared, before.other.cost, openrouter.requests) == (4, 0, "", [])

    after = compare(ComparisonRequest(**request, budget=before.quote.ceiling))
    assert (len(openrouter.requests), after.compared, after.current.cost) == (4, 1, "$0.0004")
    assert (after.other.answered, after.other.failed, "not JSON" in after.other.reason) == (1, 1, True)
    assert [(each.title, each.current, each.other) for each in after.disagreements] == [("Job 1", "a", "b")]
    assert after.agreement[0].percent == 0


@pytest.mark.parametrize(
    ("steps", "words"), [([ai()], "Model is required"), ([keep("id", "is_not_empty")], "Select an AI node")]
)
def test_compare_says_what_is_wrong(steps, words):
    with pytest.raises(UserError, match=words):
        compare(ComparisonRequest(**draft(*steps), other={}))


def test_the_table_and_its_file_account_for_every_job():
    template = """{"pay": {% if data.title == 'Job 1' %}{"min": -5}{% else %}null{% endif %}, "tags": ["=a", "b"]}"""
    test = DraftTest(**draft(keep("title", "not_equals", "Job 0"), liquid(template), node="n2"))
    table = results_table(test)
    assert sorted((each.path, each.percent, each.distinct) for each in table.columns) == [
        ("pay.min", 33, 1),
        ("tags", 100, 2),
    ]
    assert sorted(row.status for row in table.rows) == ["skipped", "success", "success", "success"]
    (line,) = (each for each in results_csv(test).text.splitlines() if each.startswith("Job 1"))
    assert (",-5" in line, '"\'=a, b"' in line) == (True, True)


def test_rules_are_counted_while_another_is_still_being_typed():
    rules = [{"label": "a", "pattern": "("}, {"words": ["job 1", "job 2"]}, {}]
    counts = rule_counts(DraftTest(**draft(("tagger", {"rules": rules}))))
    assert (counts.jobs, counts.rules) == (4, [None, 2, None])
    assert sorted(counts.uncaught_titles) == [("Job 0", 1), ("Job 3", 1)]
