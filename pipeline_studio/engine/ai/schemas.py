"""A user's output schema, and the strict form of it that providers demand."""

import json
import re
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from pipeline_studio.common.documents import Document, encode
from pipeline_studio.common.errors import JobError

_WRAPPER = "value"  # a strict schema's root must be an object
_MAX_PARTS = 5_000
_MAX_UNIONS = 16  # Anthropic's limit on values that can have several types, as a nullable one has
_BOUNDS = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "minItems",
    "maxItems",
    "uniqueItems",
]
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


class OutputSchema:
    def __init__(self, original: Document) -> None:
        """Raises ValueError, with advice, for a schema that has no strict form."""
        kind = validator_for(original, Draft202012Validator)
        try:
            kind.check_schema(original)
        except SchemaError as error:
            raise ValueError(f"not a JSON Schema at {error.json_path}: {error.message}") from None
        self._validator = kind(original, registry=Registry())  # an empty registry fetches nothing
        _require_local_references(original)
        self._original, self._parts = original, 0
        self.empty_choices: list[str] = []  # the places of enums that no answer could fit
        self._flat = self._flattened(original, "the answer", ())
        strict = _strict(self._flat, "the answer")
        self._uses_lists = _count_unions(strict) > _MAX_UNIONS
        strict = _with_lists_for_nulls(strict) if self._uses_lists else strict
        self._is_wrapped = strict.get("type") != "object"
        self.strict = _closed({_WRAPPER: strict}) if self._is_wrapped else strict

    def accepted(self, answer: Any) -> Any:
        """The answer with the rewrite undone. Raises JobError unless it fits the user's schema."""
        if self._uses_lists:
            answer = self._unlisted(answer, self.strict)
        if self._is_wrapped and isinstance(answer, dict) and answer.keys() == {_WRAPPER}:
            answer = answer[_WRAPPER]
        answer = self.trimmed(answer)
        if error := best_match(self._validator.iter_errors(answer)):
            raise JobError(f"the answer does not fit the output schema at {error.json_path}: {error.message[:200]}")
        return answer

    def trimmed(self, answer: Any) -> Any:
        """Without the nulls that the strict form adds, and the fields that the schema neither names nor allows."""
        return self._trimmed(answer, self._flat)

    def _unlisted(self, value: Any, strict: Document) -> Any:
        """Undoes `_with_lists_for_nulls`."""
        if isinstance(strict, _ZeroOrOne) and isinstance(value, list) and len(value) <= 1:
            return self._unlisted(value[0], strict["items"]) if value else None
        if "anyOf" in strict:
            fitting = (self._unlisted(value, branch) for branch in strict["anyOf"] if self._fits(value, branch))
            return next(fitting, value)
        if isinstance(value, dict):
            return {
                name: self._unlisted(each, strict.get("properties", {}).get(name, {})) for name, each in value.items()
            }
        return [self._unlisted(each, strict.get("items", {})) for each in value] if isinstance(value, list) else value

    def _flattened(self, schema: Any, place: str, following: tuple[str, ...]) -> Document:
        """A copy with `$ref` and `allOf` written out, and `oneOf` as `anyOf`."""
        self._parts += 1
        if self._parts > _MAX_PARTS:
            raise ValueError(f"it has more than {_MAX_PARTS:,} parts, which providers refuse. Ask for less")
        if not isinstance(schema, dict):
            raise ValueError(f"give {place} one schema with a type")
        own = {key: value for key, value in schema.items() if key not in ("$ref", "allOf", "oneOf")}
        if own.get("enum") == []:
            self.empty_choices.append(place)
        if "properties" in own:
            own["properties"] = {
                name: self._flattened(each, f"“{name}”", following) for name, each in own["properties"].items()
            }
        if "items" in own:
            own["items"] = self._flattened(own["items"], f"the items of {place}", following)
        if branches := schema.get("anyOf") or schema.get("oneOf"):
            own["anyOf"] = [self._flattened(each, place, following) for each in branches]
        for part in schema.get("allOf", ()):
            own = _merged(self._flattened(part, place, following), own)
        if reference := schema.get("$ref"):
            if reference in following:
                raise ValueError(f"{place} refers to itself, which providers refuse. Write out the levels you need")
            own = _merged(self._flattened(self._target(reference), place, (*following, reference)), own)
        return own

    def _target(self, reference: str) -> Any:
        try:
            return (
                Registry()
                .with_resource("", DRAFT202012.create_resource(self._original))
                .resolver()
                .lookup(reference)
                .contents
            )
        except Unresolvable:
            raise ValueError(f"$ref “{reference}” leads nowhere. Point it at a part of this schema") from None

    def _trimmed(self, value: Any, schema: Document) -> Any:
        if not isinstance(value, list | dict):
            return value
        if _is_choice(schema):
            trimmed = ((branch, self._trimmed(value, branch)) for branch in _choices(schema))
            fitting = (each for branch, each in trimmed if self._fits(each, branch))
            return max(fitting, key=lambda each: len(encode(each)), default=value)
        if isinstance(value, list):
            return [self._trimmed(item, schema["items"]) for item in value] if "items" in schema else value
        fields, required = schema.get("properties", {}), schema.get("required", ())
        return {
            name: self._trimmed(each, fields.get(name, {}))
            for name, each in value.items()
            if _allows(schema, name)
            and (each is not None or name in required or self._fits(None, fields.get(name, {})))
        }

    def _fits(self, value: Any, schema: Document) -> bool:
        return self._validator.evolve(schema=schema).is_valid(value)


def _require_local_references(value: Any) -> None:
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        if key in ("$ref", "$dynamicRef") and isinstance(child, str) and not child.startswith("#"):
            raise ValueError(f"$ref “{child}” is outside this schema, and is never fetched. Paste that part in")
        _require_local_references(child)


def _merged(under: Document, over: Document) -> Document:
    merged = under | over
    if "properties" in under and "properties" in over:
        names = under["properties"] | over["properties"]
        merged["properties"] = {name: _merged(under["properties"].get(name, {}), names[name]) for name in names}
    if "required" in under and "required" in over:
        merged["required"] = list(dict.fromkeys([*under["required"], *over["required"]]))
    return merged


def _allows(schema: Document, name: str) -> bool:
    """JSON Schema lets any field pass by default, but a field that nobody asked for would overwrite the job's own."""
    return (
        "properties" not in schema
        or name in schema["properties"]
        or schema.get("additionalProperties", False) is not False
        or any(re.search(pattern, name) for pattern in schema.get("patternProperties", ()))
        or any(name in branch.get("properties", ()) for branch in schema.get("anyOf", ()))
    )


def _is_choice(schema: Document) -> bool:
    """Beside `properties` or `items`, an `anyOf` only narrows them, and is left to the local check."""
    return "anyOf" in schema and "properties" not in schema and "items" not in schema


def _choices(schema: Document) -> list[Document]:
    shared = {key: value for key, value in schema.items() if key != "anyOf"}
    return [_merged(shared, branch) for branch in schema["anyOf"]]


def _types(schema: Document) -> list[str]:
    if "type" in schema:
        return [schema["type"]] if isinstance(schema["type"], str) else list(schema["type"])
    if "properties" in schema or "items" in schema:
        return ["object" if "properties" in schema else "array"]
    return sorted({_JSON_TYPES[type(each)] for each in _options(schema) if type(each) in _JSON_TYPES})


def _options(schema: Document) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def _strict(schema: Document, place: str) -> Document:
    if _is_choice(schema):
        return {"anyOf": [_strict(branch, place) for branch in _choices(schema)]}
    types = _types(schema)
    if not types:
        raise ValueError(f"give {place} a type; a strict answer cannot be just anything")
    strict: Document = {}
    if "object" in types:
        strict = _closed(_strict_fields(schema, place))
    if "array" in types:
        strict["items"] = _strict(schema.get("items", {}), f"the items of {place}")
    # Providers refuse or ignore bounds, so the description states them.
    bounds = [f"{name}: {json.dumps(schema[name])}" for name in _BOUNDS if name in schema]
    parts = [schema.get("description", ""), f"({', '.join(bounds)})" if bounds else ""]
    if description := " ".join(parts).strip():
        strict["description"] = description
    if options := _options(schema):
        return _with_enum(strict, types, options)
    return strict | {"type": types[0] if len(types) == 1 else types}


def _with_enum(strict: Document, types: list[str], options: list[Any]) -> Document:
    """Claude models refuse an enum beside several types, so each type gets a branch."""
    if len(types) == 1:
        return strict | {"enum": options, "type": types[0]}
    branches = [
        {"type": kind} if kind == "null" else strict | {"type": kind, "enum": own}
        for kind in types
        if (own := [each for each in options if Draft202012Validator.TYPE_CHECKER.is_type(each, kind)])
    ]
    return {"anyOf": branches}


def _strict_fields(schema: Document, place: str) -> Document:
    fields, required = schema.get("properties"), schema.get("required", ())
    if not fields:
        raise ValueError(f"list the properties of {place}; a strict answer has no free-form objects")
    for name in set(required) - fields.keys():
        raise ValueError(f"“{name}” is required in {place}, but is not among its properties. Add it")
    strict = {name: _strict(each, f"“{name}”") for name, each in fields.items()}
    return {name: each if name in required else _nullable(each) for name, each in strict.items()}


def _closed(fields: Document) -> Document:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _nullable(strict: Document) -> Document:
    if "anyOf" in strict or "enum" in strict:
        return {
            "anyOf": [*(each for each in strict.get("anyOf", [strict]) if each.get("type") != "null"), {"type": "null"}]
        }
    return strict | {"type": list(dict.fromkeys([*_types(strict), "null"]))}


def _count_unions(strict: Document) -> int:
    inner = [*strict.get("properties", {}).values(), *strict.get("anyOf", ()), *filter(None, [strict.get("items")])]
    return ("anyOf" in strict or isinstance(strict.get("type"), list)) + sum(map(_count_unions, inner))


class _ZeroOrOne(dict[str, Any]):
    """The schema of a list that stands for a nullable value."""


def _with_lists_for_nulls(strict: Document) -> Document:
    """OpenAI demands that every field is required and Anthropic limits unions, so an empty list stands for null."""
    strict = dict(strict)
    if "properties" in strict:
        strict["properties"] = {name: _with_lists_for_nulls(each) for name, each in strict["properties"].items()}
    if "items" in strict:
        strict["items"] = _with_lists_for_nulls(strict["items"])
    if "anyOf" in strict:
        choices = [_with_lists_for_nulls(each) for each in strict["anyOf"]]
        others = [each for each in choices if each.get("type") != "null"]
        strict = others[0] if len(others) == 1 else {"anyOf": others or choices}
        is_nullable = 0 < len(others) < len(choices)
    else:
        types = [each for each in _types(strict) if each != "null"]
        if is_nullable := 0 < len(types) < len(_types(strict)):
            strict["type"] = types[0] if len(types) == 1 else types
    if is_nullable:
        return _ZeroOrOne(type="array", items=strict, description="One item, or none if there is no value")
    return strict
