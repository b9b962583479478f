import pytest

from tests.engine.running import runner
from tests.support.studio import branches, keep, liquid

BASE = {"kept": 1, "list": [1], "null": None, "object": {"a": 1, "b": 1}}
PATCH = liquid('{"new": 2, "list": [2], "null": 2, "object": {"b": null, "c": 2} }')
FILTERED, FAILING = keep("kept", "is_empty"), liquid("{{ 1 | divided_by: 0 }}")


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, {"list": [2], "null": 2, "object": {"a": 1, "b": None, "c": 2}}),
        ({"conflictResolution": "BaseWins"}, {"list": [1], "null": None, "object": {"a": 1, "b": 1, "c": 2}}),
        ({"strategy": "Shallow"}, {"list": [2], "null": 2, "object": {"b": None, "c": 2}}),
        ({"strategy": "Shallow", "conflictResolution": "BaseWins"}, BASE),
    ],
)
def test_strategies(config, expected):
    assert runner(branches([], [PATCH], **config)).run(BASE).document == {"kept": 1, "new": 2} | expected


@pytest.mark.parametrize(
    ("base", "patch", "optional", "expected"),
    [
        ([], [FILTERED], False, ("filtered", None, "p1")),
        ([], [FAILING], False, ("failed", None, "p1")),
        ([FAILING], [FILTERED], False, ("filtered", None, "p1")),
        ([], [liquid("[]")], False, ("failed", None, "merge")),
        ([], [FILTERED, PATCH], True, ("success", BASE, "")),
        ([], [FAILING, PATCH], True, ("failed", BASE, "p1")),
        ([FILTERED], [FAILING], True, ("filtered", None, "b1")),
    ],
)
def test_an_input_that_stopped(base, patch, optional, expected):
    assert runner(branches(base, patch, optionalPatch=optional)).run(BASE)[:3] == expected
