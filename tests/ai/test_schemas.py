import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import validate

from pipeline_studio.common.errors import JobError
from pipeline_studio.engine.ai.schemas import OutputSchema
from tests.engine.running import refusal
from tests.support.openrouter import ai, example_of, strictness_fault
from tests.support.studio import chain


def object_of(required=(), **fields):
    return {"type": "object", "properties": fields, "required": list(required)}


_schemas = st.recursive(
    st.sampled_from(
        [
            {"type": "string", "maxLength": 9},
            {"type": ["integer", "null"], "minimum": 0},
            {"enum": ["a", "b"]},
            {"const": True},
            {"$ref": "#/$defs/pay"},
        ]
    ),
    lambda inner: st.one_of(
        inner.map(lambda items: {"type": "array", "items": items, "maxItems": 3}),
        inner.map(lambda part: {"allOf": [part], "description": "d"}),
        st.lists(inner, min_size=1, max_size=2).map(lambda options: {"anyOf": options}),
        st.builds(object_of, st.sets(st.sampled_from(["a", "type"])), a=inner, type=inner),
    ),
    max_leaves=6,
).map(
    lambda schema: (
        schema
        | {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "$defs": {"pay": object_of(min={"type": "number"})},
        }
    )
)


@given(_schemas)
def test_any_ordinary_schema_gets_a_strict_form_whose_answers_fit(original):
    schema = OutputSchema(original)
    assert strictness_fault(schema.strict) is None
    validate(example_of(schema.strict), schema.strict)
    validate(schema.accepted(example_of(schema.strict)), original)


def test_only_the_nulls_of_the_rewrite_are_taken_out():
    item = {"oneOf": [{"type": "string"}, object_of(["a"], a={"type": "string"}, b={"enum": ["x"]})]}
    schema = OutputSchema(
        object_of(own={"type": ["string", "null"]}, added={"type": "string"}, items={"type": "array", "items": item})
    )
    answer = {"own": None, "added": None, "items": ["s", {"a": "1", "b": None}]}
    validate(answer, schema.strict)
    assert schema.accepted(answer) == {"own": None, "items": ["s", {"a": "1"}]}


@pytest.mark.parametrize("count", [3, 40])
def test_optional_fields_get_a_form_that_every_provider_takes(count):
    fields = {f"f{number}": {"enum": ["a", "b"]} for number in range(count)}
    own = {"type": ["array", "null"], "items": {"anyOf": [{"type": "string"}, object_of(x={"type": "integer"})]}}
    schema = OutputSchema(object_of(["own"], **fields, own=own))
    assert strictness_fault(schema.strict) is None
    some, none = (lambda value: [value], []) if count > 16 else (lambda value: value, None)
    answer = dict.fromkeys(fields, none) | {"f1": some("b"), "own": some(["s", {"x": some(1)}, {"x": none}])}
    validate(answer, schema.strict)
    assert schema.accepted(answer) == {"f1": "b", "own": ["s", {"x": 1}, {}]}
    assert schema.accepted(answer | {"own": none}) == {"f1": "b", "own": None}


def test_bounds_are_told_in_words_and_checked_here():
    schema = OutputSchema(object_of(["years"], years={"type": "integer", "maximum": 40}))
    assert schema.strict["properties"]["years"] == {"type": "integer", "description": "(maximum: 40)"}
    with pytest.raises(JobError, match="greater than the maximum"):
        schema.accepted({"years": 41})


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"type": "objekt"}, "not a JSON Schema"),
        (object_of(a={"type": "object"}), "list the properties of “a”"),
        (object_of(a={"type": "array"}), "give the items of “a” a type"),
        (object_of(["b"], a={"type": "string"}), "“b” is required"),
        (object_of(a={"$ref": "http://127.0.0.1:1/schema"}), "never fetched"),
        (object_of(a={"$ref": "#"}), "refers to itself"),
        (object_of(a={"$ref": "#/$defs/none"}), "leads nowhere"),
    ],
)
def test_a_schema_with_no_strict_form_is_refused_with_advice(schema, words):
    assert words in refusal(chain(ai(schema)))
