import pytest

from tests.engine.running import document, failure, refusal
from tests.support.studio import chain


def mapper(*mappings, **config):
    return "field_mapper", {"mappings": list(mappings), **config}


def test_paths_defaults_and_constants():
    job = {"company": {"name": "N"}, "locations": [{"city": "A"}, {"city": "B"}], "odd.key": 0, "null": None}
    step = mapper(
        {"from": "company.name", "to": "by.name"},
        {"from": "locations[-1].city", "to": "by.cities[1]"},
        {"from": "locations[*].city", "to": "cities"},
        {"from": '["odd.key"]', "to": '["a.b"]', "default": 5},
        {"from": "null", "to": "fallback", "default": "x"},
        {"from": "company.name.deeper", "to": "missing"},
        {"value": None, "to": "nothing"},
        {"value": [1], "to": "constant"},
    )
    assert document(step, job) == {
        "by": {"name": "N", "cities": [None, "B"]},
        "cities": ["A", "B"],
        "a.b": 0,
        "fallback": "x",
        "missing": None,
        "nothing": None,
        "constant": [1],
    }


def test_keep_unmapped_renames_whole_fields_and_keeps_the_rest():
    step = mapper({"from": "a", "to": "b"}, {"from": "c.d", "to": "c.e"}, keepUnmapped=True)
    assert document(step, {"a": 1, "c": {"d": 2}, "z": 3}) == {"b": 1, "c": {"d": 2, "e": 2}, "z": 3}


@pytest.mark.parametrize(
    ("kind", "value", "expected"),
    [
        ("string", True, "true"),
        ("string", 2**70, str(2**70)),
        ("number", " 1.50", 1.5),
        ("number", "", None),
        ("integer", "12.0", 12),
        ("integer", str(2**70), 2**70),
        ("boolean", "FALSE", False),
        ("boolean", 1, True),
        ("list", "a, b", ["a", "b"]),
        ("list", 3, [3]),
        ("timestamp", "2026-01-01T01:00:00+01:00", 1767225600),
        ("timestamp", 1767225600000, 1767225600),
        ("plain_text", "<p>a&nbsp;b</p><p>c</p>", "a b c"),
    ],
)
def test_types(kind, value, expected):
    result = document(mapper({"from": "f", "to": "t", "type": kind}), {"f": value})["t"]
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("number", "1,234"),
        ("number", "nan"),
        ("integer", 1.5),
        ("boolean", "maybe"),
        ("timestamp", "soon"),
        ("timestamp", "01/02/2026"),
    ],
)
def test_a_value_that_cannot_be_converted_names_its_field(kind, value):
    assert failure(mapper({"from": "pay.min", "to": "t", "type": kind}), {"pay": {"min": value}}).startswith(
        "pay.min: "
    )


@pytest.mark.parametrize(
    ("mappings", "words"),
    [
        ([{"to": "a"}], "either a field to read"),
        ([{"from": "a", "to": "b[*]"}], "not one place"),
        ([{"from": "a", "to": "b.c"}, {"from": "z", "to": "b"}], "#2 overwrites #1"),
        ([{"from": "a", "to": "b", "type": "number", "default": "none"}], "cannot become number"),
    ],
)
def test_bad_mappings(mappings, words):
    assert words in refusal(chain(mapper(*mappings)))
