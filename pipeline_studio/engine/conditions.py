"""Conditions on a value's fields, as a Filter and an AI node's `onlyWhen` take them."""

import operator
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from pipeline_studio.common.documents import excerpt
from pipeline_studio.common.paths import parse_path, reader
from pipeline_studio.common.regex import compile_regex
from pipeline_studio.common.settings import FieldPath, Settings, widget
from pipeline_studio.common.text.wording import counted
from pipeline_studio.common.values import as_boolean, as_list, as_number, as_text, is_empty
from pipeline_studio.engine.nodes.base import Filtered, Read
from pipeline_studio.jobs.dates import read_date

Test = Callable[[Any], bool]
Fold = Callable[[str], str]  # applied to both sides of a comparison of texts
Operator = Literal[
    "equals", "not_equals", "contains", "not_contains", "starts_with", "ends_with", "in", "not_in",
    "gt", "gte", "lt", "lte", "matches", "is_empty", "is_not_empty",
]  # fmt: skip
_WITHOUT_VALUE = ("is_empty", "is_not_empty")


def _truth(value: Any) -> bool | None:
    """In a condition, the number 1 is not true."""
    return as_boolean(value) if isinstance(value, bool | str) else None


def _equals(wanted: Any, fold: Fold) -> Test:
    text = fold(wanted.strip()) if isinstance(wanted, str) else None
    number, boolean = as_number(wanted), _truth(wanted)

    def test(found: Any) -> bool:
        if text is not None and isinstance(found, str):
            return fold(found.strip()) == text
        if isinstance(found, bool) or isinstance(wanted, bool):
            return _truth(found) == boolean
        return bool(found == wanted if number is None else as_number(found) == number)

    return test


def _contains(wanted: Any, fold: Fold) -> Test:
    is_wanted, text = _equals(wanted, fold), fold(as_text(wanted))
    return lambda found: (
        any(map(is_wanted, found)) if isinstance(found, list) else _is_scalar(found) and text in fold(as_text(found))
    )


def _one_of(wanted: Any, fold: Fold) -> Test:
    options = as_list(wanted)
    texts = {fold(option.strip()) for option in options if isinstance(option, str)}
    every_test = [_equals(option, fold) for option in options]
    non_text_tests = [_equals(option, fold) for option in options if not isinstance(option, str)]

    def test(found: Any) -> bool:
        if isinstance(found, str):
            return fold(found.strip()) in texts or any(test(found) for test in non_text_tests)
        return any(test(found) for test in every_test)

    return _any_item(test)


def _affix(has: Callable[[str, str], bool], wanted: Any, fold: Fold) -> Test:
    text = fold(as_text(wanted))
    return _any_item(lambda found: _is_scalar(found) and has(fold(as_text(found).strip()), text))


def _ordered(holds: Callable[[Any, Any], bool], wanted: Any, fold: Fold) -> Test:
    read: Callable[[Any], float | datetime | None] = as_number if as_number(wanted) is not None else read_date
    bound = read(wanted)
    if bound is None:
        raise ValueError(
            f"{excerpt(wanted)} is not a number or date. Compare with a number, or a date such as 2026-12-01"
        )
    return _any_item(lambda found: (value := read(found)) is not None and holds(value, bound))


def _matches(wanted: Any, fold: Fold) -> Test:
    pattern = compile_regex(as_text(wanted), case_sensitive=fold is str)
    return _any_item(lambda found: _is_scalar(found) and pattern.search(as_text(found).encode()) is not None)


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str | int | float)


def _any_item(test: Test) -> Test:
    return lambda found: any(map(test, found)) if isinstance(found, list) else test(found)


_TESTS: dict[str, Callable[[Any, Fold], Test]] = {
    "equals": _equals,
    "contains": _contains,
    "in": _one_of,
    "starts_with": partial(_affix, str.startswith),
    "ends_with": partial(_affix, str.endswith),
    "gt": partial(_ordered, operator.gt),
    "gte": partial(_ordered, operator.ge),
    "lt": partial(_ordered, operator.lt),
    "lte": partial(_ordered, operator.le),
    "matches": _matches,
    "is_empty": lambda wanted, fold: is_empty,
}


class Condition(Settings):
    field: FieldPath = Field(title="Field")
    operator: Operator = Field("equals", title="Operator")
    value: JsonValue = Field(
        None,
        title="Value",
        description="For in and not_in, a list or comma-separated text.",
        json_schema_extra=widget("condition_value", hidden_when={"operator": list(_WITHOUT_VALUE)}),
    )

    @model_validator(mode="after")
    def _can_be_tested(self) -> Self:
        if self.operator not in _WITHOUT_VALUE and "value" not in self.model_fields_set:
            raise ValueError(f"{self.operator} needs a value. Enter one, or use is_empty")
        self.compile(str)
        return self

    def compile(self, fold: Fold) -> Test:
        read, negated = reader(self.field), "not_" in self.operator
        test = _TESTS[self.operator.replace("not_", "")](self.value, fold)
        return lambda job: test(read(job)) != negated

    def __str__(self) -> str:
        value = "" if self.operator in _WITHOUT_VALUE else f" {excerpt(self.value)}"
        return f"{self.field} {self.operator.replace('_', ' ')}{value}"


class Conditions(Settings):
    match: Literal["all", "any"] = Field("all", title="Match", description="Whether all conditions must hold, or one.")
    conditions: list[Condition] = Field(min_length=1, title="Conditions")
    case_sensitive: bool = Field(False, alias="caseSensitive", title="Case sensitive")

    def compile(self) -> Callable[[Any], Any]:
        """The function gives back its argument, or `Filtered`."""
        fold: Fold = str if self.case_sensitive else str.casefold
        checks = [(each.compile(fold), Filtered(f"it does not meet: {each}")) for each in self.conditions]
        if self.match == "any":
            none_held = Filtered(f"it meets none of: {'; '.join(map(str, self.conditions))}")
            return lambda job: job if any(holds(job) for holds, _ in checks) else none_held

        def keep_if_all_hold(job: Any) -> Any:
            for holds, rejection in checks:
                if not holds(job):
                    return rejection
            return job

        return keep_if_all_hold

    def hints(self, inputs: Sequence[Any]) -> Iterator[str]:
        """A value that no job has is often misspelt."""
        fold: Fold = str if self.case_sensitive else str.casefold
        for each in self.conditions:
            test, found = each.operator.removeprefix("not_"), list(map(reader(each.field), inputs))
            if test in ("equals", "contains", "in") and not all(map(is_empty, found)):
                for value in as_list(each.value) if test == "in" else [each.value]:
                    if not any(map(_TESTS[test]([value] if test == "in" else value, fold), found)):
                        sample = counted(len(inputs), "sampled job")
                        yield f"“{as_text(value)[:60]}” matches {each.field} in none of the {sample}"

    def reads(self) -> list[Read]:
        return [Read(each.field, parse_path(each.field)) for each in self.conditions]
