import math
from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from pipeline_studio.common.documents import Document, encode, excerpt
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.limits import MAX_NODE_OUTPUT
from pipeline_studio.common.paths import key_like, parse_path, reader, with_value
from pipeline_studio.common.settings import FieldPath, Settings, widget
from pipeline_studio.common.text.html_text import plain_text
from pipeline_studio.common.text.safe_html import markdown, safe_html
from pipeline_studio.common.text.wording import counted
from pipeline_studio.common.values import as_boolean, as_list, as_number, as_text, is_empty
from pipeline_studio.engine.nodes.base import NodeType, Read, TargetPath
from pipeline_studio.jobs.dates import read_date, stands_for_no_date


def _as_integer(value: object) -> int | None:
    number = as_number(value)
    return int(number) if number is not None and number == int(number) else None


def _as_timestamp(value: object) -> int | None:
    moment = read_date(value)
    return math.floor(moment.timestamp()) if moment else None


def _of_text(convert: Callable[[str], str]) -> Callable[[object], str | None]:
    return lambda value: None if isinstance(value, list | dict) else convert(as_text(value))


def lookup_key(value: object) -> str:
    return as_text(value).strip().casefold()


# Each gives None for a value that it cannot convert.
_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "string": as_text,
    "number": as_number,
    "integer": _as_integer,
    "boolean": lambda value: as_boolean(as_text(value)),
    "list": as_list,
    "timestamp": _as_timestamp,
    "plain_text": _of_text(plain_text),
    "safe_html": _of_text(safe_html),
    "markdown": _of_text(markdown),
}
ValueType = Literal[
    "string", "number", "integer", "boolean", "list", "timestamp", "plain_text", "safe_html", "markdown"
]
_TYPES_WITHOUT_BLANK = ("number", "integer", "boolean", "timestamp")  # for these an empty cell is a missing value


class Mapping(Settings):
    source: FieldPath | None = Field(None, alias="from", title="From", json_schema_extra=widget("path"))
    to: TargetPath = Field(title="To", json_schema_extra=widget("text"))
    type: ValueType | None = Field(
        None,
        title="Type",
        description="Convert the value. A timestamp is Unix seconds; plain_text reads HTML; "
        "safe_html and markdown give HTML that is safe to show.",
        json_schema_extra={"placeholder": "as it is"},
    )
    default: JsonValue = Field(
        None,
        title="Default",
        description="Used when the field is missing or null.",
        json_schema_extra=widget("value", shown_with="from"),
    )
    lookup: dict[str, JsonValue] = Field(
        {},
        title="Lookup table",
        description="What each value becomes, whatever its case. Other values stay, or become any default.",
        json_schema_extra=widget("lookup", shown_with="from"),
    )
    value: JsonValue = Field(
        None,
        title="Constant",
        description="A fixed value, in place of a field.",
        json_schema_extra=widget("value", shown_without="from"),
    )

    @field_validator("lookup", mode="before")
    @classmethod
    def _has_distinct_text_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        first: dict[str, Any] = {}
        for key, result in table.items():
            if first.setdefault(lookup_key(key), result) != result:
                raise ValueError(f"“{key}” is listed twice with different results, as case does not count. Remove one")
        return {as_text(key): result for key, result in table.items()}  # YAML reads 1 and true as no text

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.source is None) != ("value" in self.model_fields_set):
            raise ValueError(f"give “{self.to}” either a field to read from or a constant value")
        if self.lookup and self.source is None:
            raise ValueError(f"“{self.to}” is a constant, so it has nothing to look up. Remove the lookup table")
        try:
            for value in (self._fallback, *self.lookup.values()):
                self._converted(value)
        except JobError as error:
            raise ValueError(str(error)) from None
        return self

    @property
    def _fallback(self) -> JsonValue:
        return self.default if self.source else self.value

    def _converted(self, value: Any) -> Any:
        if value is None or not self.type or (self.type in _TYPES_WITHOUT_BLANK and is_empty(value)):
            return None if self.type else value
        try:
            result = _CONVERTERS[self.type](value)
        except JobError as error:
            raise JobError(f"{self.source or self.to}: {error}") from None
        if result is None and not (self.type == "timestamp" and stands_for_no_date(value)):
            raise JobError(f"{self.source or self.to}: {excerpt(value)} cannot become {self.type} for “{self.to}”")
        return result

    def compile(self) -> Callable[[Any], Any]:
        fallback = self._converted(self._fallback)
        if self.source is None:
            return lambda job: fallback
        read = reader(self.source)
        if self.lookup:
            look_up = self._compile_lookup()
            return lambda job: fallback if (value := read(job)) is None else self._converted(look_up(value))
        if self.type is None:
            return read if fallback is None else lambda job: fallback if (value := read(job)) is None else value
        return lambda job: fallback if (value := self._converted(read(job))) is None else value

    def _compile_lookup(self) -> Callable[[Any], Any]:
        table = {lookup_key(key): result for key, result in self.lookup.items()}
        has_default = "default" in self.model_fields_set

        def one(value: Any) -> Any:
            return table.get(lookup_key(value), self.default if has_default else value)

        def look_up(value: Any) -> Any:
            if not isinstance(value, list) and self.type != "list":
                return one(value)
            found = map(one, as_list(value))
            items = (item for each in found for item in (each if isinstance(each, list) else [each]))
            return list({as_text(item): item for item in items if item is not None}.values())

        return look_up


class FieldMapper(NodeType):
    """Picks, renames and converts fields, with no template."""

    label = "Field Mapper"
    icon = "arrow-right-left"
    palette_order = 20
    proposes_mappings = True
    example = {"mappings": [{"from": "title", "to": "title"}]}

    mappings: list[Mapping] = Field(min_length=1, title="Mappings")
    keep_unmapped: bool = Field(
        False,
        alias="keepUnmapped",
        title="Keep unmapped fields",
        description="Also pass on every top-level field that no mapping takes whole.",
    )

    @field_validator("mappings")
    @classmethod
    def _no_target_is_overwritten(cls, mappings: list[Mapping]) -> list[Mapping]:
        filled: dict[tuple[Any, ...], int] = {}
        for number, mapping in enumerate(mappings, 1):
            path = parse_path(mapping.to)
            if path in filled:
                raise ValueError(f"#{number} overwrites #{filled[path]} at “{mapping.to}”. Rename or remove one")
            filled |= {path[:length]: number for length in range(1, len(path) + 1)}
        return mappings

    def compile(self) -> Callable[[Any], Document]:
        targets = [parse_path(mapping.to) for mapping in self.mappings]
        steps = [(str(to[0]), to[1:], mapping.compile()) for to, mapping in zip(targets, self.mappings, strict=True)]
        whole_fields = [str(read.path[0]) for read in self.reads() if len(read.path) == 1]
        keep_unmapped = self.keep_unmapped

        def remap(job: Any) -> Document:
            document = {}
            if keep_unmapped and isinstance(job, dict):
                document = job.copy()
                for name in whole_fields:
                    document.pop(key_like(name, job), None)
            size = len(encode(document)) if document else 0
            for key, inner, value_for in steps:
                value = value_for(job)
                size += len(value if type(value) is str else encode(value))
                if size > MAX_NODE_OUTPUT:
                    raise JobError(f"the output passes the limit of {MAX_NODE_OUTPUT // 10**6} MB at “{key}”")
                document[key] = with_value(document.get(key), inner, value) if inner else value
            return document

        return remap

    def reads(self) -> list[Read]:
        return [Read(each.source, parse_path(each.source)) for each in self.mappings if each.source]

    def summary(self) -> str:
        return counted(len(self.mappings), "field") + (", and the rest" if self.keep_unmapped else "")
