import pytest

from pipeline_studio.engine.graph import Graph
from pipeline_studio.services.preview import field_values
from tests.support.studio import chain, jobs, keep

TABLE = {"Eng": "engineering", "R&D": "engineering", "misc": None, "7": "ops"}


def mapper(**settings):
    return "field_mapper", {"mappings": [{"from": "team", "to": "team", "lookup": TABLE, **settings}]}


@pytest.mark.parametrize(
    ("settings", "value", "expected"),
    [
        ({}, " ENG ", "engineering"),
        ({}, 7, "ops"),
        ({}, "Sales", "Sales"),
        ({"default": "other"}, "Sales", "other"),
        ({"default": "other"}, None, "other"),
        ({"default": "other"}, "misc", None),
        ({"default": None}, "Sales", None),
        ({}, ["eng", "misc", "r&d", "Sales"], ["engineering", "Sales"]),
        ({"type": "list"}, "Eng, 7", ["engineering", "ops"]),
        ({"type": "boolean", "lookup": {"oui": "yes"}}, "Oui", True),
    ],
)
def test_a_value_is_looked_up(studio, settings, value, expected):
    assert studio.run(chain(mapper(**settings)), [{"team": value}]).documents == [{"team": expected}]


@pytest.mark.parametrize(
    ("settings", "words"),
    [({"lookup": {"a": 1, "A": 2}}, "“A” is listed twice"), ({"type": "number"}, "cannot become number")],
)
def test_a_table_that_cannot_work_is_refused(studio, settings, words):
    result = studio.run(chain(mapper(**settings)), [{}])
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_values_are_counted_as_they_arrive_at_the_node(studio, monkeypatch):
    studio.set_up([*jobs(300, team=["Eng", "Eng"]), *jobs(2, 300, team="Ops"), *jobs(5, 302, team="x", title="")])
    studio.sync()
    graph = chain(keep("title", "is_not_empty"), mapper())
    graph = Graph.model_validate({"nodes": graph["nodes"], "edges": graph["edges"]})
    found = field_values.field_values(graph, "n2", "feed-1", "team", False)
    assert (found.values, found.arrived, found.read, found.stored) == ([("Eng", 300), ("Ops", 2)], 302, 307, 307)
    monkeypatch.setattr(field_values, "MAX_JOBS", 50)
    found = field_values.field_values(graph, "n1", "feed-1", "id", False)
    assert (found.distinct, found.read, found.stored) == (50, 50, 307)
