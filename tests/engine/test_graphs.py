import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.engine.validation import find_problems, runnable_part
from pipeline_studio.services.specs import PipelineSpec
from tests.engine.running import refusal, runner
from tests.support.strategies import json_objects
from tests.support.studio import branches, chain, keep, liquid

PASS = liquid("{{ data }}")


def edited(pipeline, nodes=(), edges=(), drop_edge=None):
    kept = [edge for at, edge in enumerate(pipeline["edges"]) if at != drop_edge]
    return pipeline | {"nodes": [*pipeline["nodes"], *nodes], "edges": [*kept, *edges]}


@pytest.mark.parametrize(
    ("pipeline", "words"),
    [
        ({"name": "p", "nodes": []}, "has no Input node. Add one"),
        (edited(chain(), [{"id": "two", "type": "input"}]), "“two”: a pipeline has one Input"),
        (edited(chain(), [{"id": "in", "type": "input"}]), "“in”: 2 nodes have this id"),
        (chain(("fliter", {})), "“n1”: there is no node type “fliter”. Did you mean “filter”?"),
        (edited(chain(), edges=[{"source": "in", "target": "ot"}]), "Did you mean “out”?"),
        (edited(chain(PASS), drop_edge=0), "“n1”: nothing is connected to its input. Draw an edge"),
        (edited(chain(PASS), drop_edge=1), "“n1”: its result goes nowhere. Connect it"),
        (edited(chain(PASS), edges=[{"source": "in", "target": "out"}]), "“out”: “n1” and “in” both lead"),
        (edited(chain(PASS, PASS), edges=[{"source": "n2", "target": "n1"}], drop_edge=0), "“n2”: it is on a cycle"),
        (edited(chain(), edges=[{"source": "out", "target": "in"}]), "“out”: nothing can follow Output"),
        (
            chain(("json_merge", {})),
            "“n1”: the edge from “in” fits no input. Set the edge's targetHandle to base or patch",
        ),
        (branches([], [], strategy="deep"), "“merge”: Strategy must be “Deep” or “Shallow”"),
    ],
)
def test_each_problem_names_the_node_and_the_fix(pipeline, words):
    assert words in refusal(pipeline)


def test_a_variable_that_is_never_set_gets_a_hint():
    (hint,) = find_problems(PipelineSpec.model_validate(chain(liquid('{% assign a = 1 %}{"t": "{{ title }}{{ a }}"}'))))
    assert (hint.blocks, str(hint)) == (
        False,
        "Node “n1”: “title” is never set, so it is empty. Did you mean data.title?",
    )


def test_a_failure_stops_only_its_descendants():
    trace = {}
    runner(branches([liquid('{"fine": 1}')], [liquid("{"), PASS])).run({}, trace)
    statuses = {node: report.status for node, report in trace.items()}
    assert statuses == {
        "in": "success",
        "b1": "success",
        "p1": "failed",
        "p2": "skipped",
        "merge": "skipped",
        "out": "skipped",
    }
    assert trace["b1"].output == {"fine": 1}
    assert trace["b1"].seconds > 0


def test_only_an_object_can_reach_output():
    assert runner(chain(liquid("[1]"))).run({})[:3] == ("failed", None, "out")


def test_the_sound_part_of_a_draft_can_run():
    draft = PipelineSpec.model_validate(branches([PASS], [liquid("{{"), PASS]))
    assert [node.id for node in runnable_part(draft).nodes] == ["in", "b1"]


def test_layout_is_not_a_change():
    graph = Graph.model_validate({key: branches([], [PASS])[key] for key in ("nodes", "edges")})
    assert graph.laid_out() != graph
    assert graph.laid_out().fingerprint() == graph.fingerprint()


@pytest.mark.parametrize("name", NODE_TYPES)
def test_every_example_is_valid(name):
    assert NODE_TYPES[name].model_validate(NODE_TYPES[name].example).summary()


@pytest.mark.parametrize(
    ("filters", "passing"),
    [
        ({"is_remote": True}, [0]),
        ({"is_remote": False}, [1, 2]),
        ({"sources": ["LEVER", "x"]}, [1]),
        ({"locations": ["france"]}, [0, 1]),
        ({"locations": [{"city": "Paris", "country": "France"}]}, [1]),
        ({"posted_after": "2026-06-01"}, [1]),
    ],
)
def test_input_filters(filters, passing):
    postings = [
        {"is_remote": "TRUE", "location": "Lyon, France", "published_at": "2026-01-01T00:00:00Z"},
        {
            "source": "lever",
            "locations": [{"city": "Austin"}, {"city": "Paris", "country": "France"}],
            "published_at": "2026-07-01",
        },
        {},
    ]
    pipeline = chain()
    pipeline["nodes"][0]["config"] = {"filters": filters}
    assert [at for at, job in enumerate(postings) if runner(pipeline).run(job).status == "success"] == passing


_steps = st.lists(
    st.sampled_from(
        [
            keep("a", "is_not_empty"),
            liquid(
                '{% assign x = data.a | reverse | concat: data.b | compact | uniq %}{"a": {{ x }}, "b": {{ data }} }'
            ),
            (
                "field_mapper",
                {"keepUnmapped": True, "mappings": [{"value": 1, "to": "a.b.c"}, {"value": 1, "to": "b[0]"}]},
            ),
            ("field_mapper", {"mappings": [{"from": "a", "to": "c", "default": {}}, {"from": "b", "to": "c.a"}]}),
        ]
    ),
    max_size=2,
)


@given(json_objects, _steps, _steps, st.sampled_from(["PatchWins", "BaseWins"]))
def test_no_node_changes_its_input(job, base, patch, winner):
    class Snapshots(dict):
        def __setitem__(self, node, report):
            super().__setitem__(node, (report.output, copy.deepcopy(report.output)))

    original, trace, pipeline = (
        copy.deepcopy(job),
        Snapshots(),
        runner(branches(base, patch, conflictResolution=winner)),
    )
    first = copy.deepcopy(pipeline.run(job, trace))
    assert job == original
    assert all(output == snapshot for output, snapshot in trace.values())
    assert pipeline.run(job) == first


def test_a_long_pipeline_is_laid_out_in_bands():
    nodes = PipelineSpec.model_validate(chain(*[liquid("{}")] * 7)).laid_out().nodes
    assert [(node.position.x // 260, node.position.y // 120) for node in nodes] == [
        divmod(n, 4)[::-1] for n in range(9)
    ]
