import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_studio.engine.nodes.filter import Filter
from tests.engine.running import outcome, refusal
from tests.support.strategies import json_values
from tests.support.studio import chain, keep


def passes(found, operator, value=None):
    return outcome(keep("f", operator, value), {"f": found}).status == "success"


@pytest.mark.parametrize(
    ("operator", "value", "passing", "failing"),
    [
        ("equals", "Lyon", ["lyon", " LYON "], ["Lyons", None, ["Lyon"]]),
        ("equals", True, [True, "TRUE", "yes"], [False, 1, "maybe", None]),
        ("equals", "false", [False, "FALSE"], [0, None, True]),
        ("equals", 7, [7, 7.0, "7", "7.00"], [True, "7a", None]),
        ("equals", "007", ["007", 7], ["7"]),
        ("equals", None, [None], ["", 0, False]),
        ("equals", 2**64 + 1, [str(2**64 + 1)], [2**64]),
        ("contains", "go", ["Django", ["Rust", "Go"]], [["Django"], None, {"go": 1}]),
        ("starts_with", "sen", ["Senior", ["x", "Senior"]], ["A senior", None]),
        ("ends_with", 23, ["a123", 123], ["234"]),
        ("in", ["DE", 7], ["de", "7", 7, ["x", "DE"]], ["D", None, []]),
        ("in", "DE, FR", ["fr"], ["DE, FR", "E"]),
        ("gt", 80000, ["90000", 80000.5], [80000, "9000", None, "lots", True]),
        ("gte", "80000", [80000], [79999]),
        ("lt", "2026-01-02", ["2026-01-02T00:30:00+01:00"], ["2026-01-02", None]),
        ("lte", "2026-01-02T00:00:00Z", ["2026-01-02"], ["2026-01-03"]),
        ("matches", r"^sen(ior)?\b", ["Senior x", "sen"], ["sense", None]),
        ("matches", "(a+)+$", ["aaa"], ["a" * 100_000 + "!"]),
        ("is_empty", None, [None, "", " \n", [], {}], [0, False, "x", [None]]),
    ],
)
def test_operators(operator, value, passing, failing):
    assert [found for found in passing + failing if passes(found, operator, value)] == passing


@given(st.sampled_from(["equals", "contains", "in"]), json_values, json_values)
def test_not_is_the_exact_opposite(operator, found, value):
    assert passes(found, operator, value) != passes(found, f"not_{operator}", value)
    assert passes(found, "is_empty") != passes(found, "is_not_empty")


def test_match_case_and_the_reason():
    conditions = [{"field": "a", "value": "X"}, {"field": "b[*].c", "operator": "contains", "value": 2}]
    job = {"a": "x", "b": [{"c": 1}, {"c": 2}]}
    assert outcome(("filter", {"conditions": conditions}), job).status == "success"
    assert (
        outcome(("filter", {"conditions": conditions, "caseSensitive": True, "match": "any"}), job).status == "success"
    )
    strict = outcome(("filter", {"conditions": conditions, "caseSensitive": True}), job)
    assert strict == ("filtered", None, "n1", 'it does not meet: a equals "X"')


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ({"field": "a", "operator": "gt", "value": "soon"}, "Compare with a number"),
        ({"field": "a", "operator": "matches", "value": "(?=x)"}, "RE2"),
        ({"field": "a..b", "value": 1}, "is not a path"),
        ({"field": "a", "operator": "equals"}, "needs a value"),
        ({"field": "a", "operator": "like", "value": 1}, "“not_equals”"),
        ({"feild": "a"}, "Did you mean “field”?"),
    ],
)
def test_bad_conditions(condition, words):
    message = refusal(chain(("filter", {"conditions": [condition]})))
    assert message.startswith("Node “n1”: Conditions #1")
    assert words in message


def test_a_value_that_no_sampled_job_has_gets_a_hint():
    node = Filter(conditions=[{"field": "country", "operator": "in", "value": "de, NL"}, {"field": "x", "value": 1}])
    assert list(node.hints([{"country": "DE"}, {}])) == ["“NL” matches country in none of the 2 sampled jobs"]
