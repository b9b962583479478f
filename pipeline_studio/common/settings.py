"""The base of every typed config, from which its form, validation and reference page come."""

import difflib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Annotated, Any, Self, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.paths import parse_path

Place = tuple[str | int, ...]
_MIN_SECRET_LENGTH = 5  # shorter values, such as "json" or 1, would match ordinary text
_UNION_TAG = re.compile(r"str|int|float|bool|list|dict|constrained-\w+|[a-z-]+\[.*\]|\[key\]")
# By pydantic's error type, or else by the first word of that.
_RULES = {
    "rule": "{rule}",
    "missing": "is required",
    "extra_forbidden": "is not a known setting",
    **dict.fromkeys(["model", "dict", "mapping", "dataclass"], "must be a JSON object"),
    **dict.fromkeys(["list", "tuple", "set", "frozen_set_type", "iterable"], "must be a list"),
    **dict.fromkeys(["string", "bytes", "path", "invalid_key"], "must be text"),
    **dict.fromkeys(["float", "decimal", "finite_number"], "must be a number"),
    **dict.fromkeys(["literal_error", "enum"], "must be {expected}"),
    **dict.fromkeys(["date", "datetime", "timezone"], "must be a date, such as 2026-12-01 or 2026-12-01T09:00:00Z"),
    "int": "must be a whole number",
    "bool": "must be true or false",
    "none": "must be empty",
    "url": "must be a full address that starts with http:// or https://",
    "json": "must be valid JSON",
    "invalid-json-value": "must be text, a number, true, false, null, a list or an object",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "multiple_of": "must be a multiple of {multiple_of}",
    "string_too_short": "must have at least {min_length} characters",
    "string_too_long": "can have at most {max_length} characters",
    "string_pattern_mismatch": "is empty, too long, or has a character that is not allowed",
    "too_short": "must have at least {min_length} items",
    "too_long": "can have at most {max_length} items",
    "union_tag_invalid": "must have one of these types: {expected_tags}",
    "union_tag_not_found": "must have a type",
    "recursion_loop": "is nested too deeply",
}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, serialize_by_alias=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_settings(cls, given: Any) -> Any:
        if isinstance(given, dict):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given.keys() - known:
                raise ValueError(f"there is no setting “{key}”. {suggestion(str(key), known)}")
        return given


def widget(name: str, **options: Any) -> dict[str, Any]:
    """Tells the form which control to show for a field."""
    return {"widget": name, **options}


def advanced(hints: dict[str, Any] | None = None) -> dict[str, Any]:
    """For a field that few people need. The form has it under "More settings"."""
    return (hints or {}) | {"advanced": True}


def _checked_path(text: str) -> str:
    parse_path(text)
    return text


FieldPath = Annotated[str, AfterValidator(_checked_path), Field(json_schema_extra=widget("path"))]


def suggestion(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    if close := difflib.get_close_matches(word, choices, n=1):
        return f"Did you mean “{close[0]}”?"
    return f"Choose from: {', '.join(choices)}" if choices else "Remove it"


class _Rule(str):
    """A broken rule. Alone it reads "This must be…"; `describe` puts the setting's name in place of "This"."""

    predicate: str

    def __new__(cls, predicate: str) -> Self:
        rule = super().__new__(cls, f"This {predicate}")
        rule.predicate = predicate
        return rule


def matching(pattern: str, rule: str) -> AfterValidator:
    """In place of `Field(pattern=…)`, whose error cannot say what is allowed. A rule reads "can use letters"."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise PydanticCustomError("rule", "{rule}", {"rule": rule})
        return text

    return AfterValidator(check)


def message_of(detail: ErrorDetails) -> str:
    """One pydantic error in plain words. Never quotes the input, which may be a secret."""
    kind, context = detail["type"], detail.get("ctx", {})
    if kind in ("value_error", "assertion_error"):
        return str(context.get("error", detail["msg"]))
    if kind in ("string_too_short", "too_short") and context["min_length"] == 1:
        return _Rule("cannot be empty")
    rule = _RULES.get(kind) or _RULES.get(kind.partition("_")[0], "is not valid")
    shown = {name: _shown(value) for name, value in context.items()}
    return _Rule(rule.format_map(shown))


def _shown(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,}".removesuffix(".0")
    return re.sub(r"'([^']*)'", r"“\1”", str(value))


def explain(error: ValidationError) -> list[tuple[Place, str]]:
    """Each error's place and message."""
    return [(place, message_of(detail)) for place, detail in errors_by_place(error).items()]


def errors_by_place(error: ValidationError) -> dict[Place, ErrorDetails]:
    """pydantic reports a union once for each member. Only the most specific of those errors is kept."""
    found: dict[Place, ErrorDetails] = {}
    union_places = set()
    for detail in error.errors():
        place = _without_union_tags(detail["loc"])
        found.setdefault(place, detail)
        if place != detail["loc"]:
            union_places.add(place)
    parents = {place[:length] for place in found for length in range(len(place))}
    return {place: detail for place, detail in found.items() if place not in union_places & parents}


def _without_union_tags(place: Place) -> Place:
    return tuple(part for part in place if isinstance(part, int) or not _UNION_TAG.fullmatch(part))


def describe(place: Place, message: str) -> str:
    parts = _without_union_tags(place)
    name = "".join(f" #{part + 1}" if isinstance(part, int) else f", {part}" for part in parts).lstrip(", ")
    if not name:
        return message
    return f"{name} {message.predicate}" if isinstance(message, _Rule) else f"{name}: {message}"


def labelled(model: type[BaseModel], place: Place) -> Place:
    """The place with each setting's label, as its form shows it, in place of its key."""
    models, labels = [model], list(place)
    for at, part in enumerate(place):
        fields = {field.alias or name: field for each in models for name, field in each.model_fields.items()}
        if isinstance(part, str) and part in fields:
            labels[at] = fields[part].title or part.replace("_", " ").capitalize()
            models = _models_in(fields[part].annotation)
    return tuple(labels)


def _models_in(annotation: Any) -> list[type[BaseModel]]:
    if arguments := get_args(annotation):
        return [model for each in arguments for model in _models_in(each)]
    return [annotation] if isinstance(annotation, type) and issubclass(annotation, BaseModel) else []


def parse_settings[SettingsT: Settings](
    model: type[SettingsT], given: Mapping[str, Any], owner: str, by_label: bool = False
) -> SettingsT:
    """Errors name a setting by its key, as a file has it, or for a page `by_label`."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        lines = (describe(labelled(model, place) if by_label else place, message) for place, message in explain(error))
        raise UserError("\n".join(f"{owner}: {line}" for line in lines)) from None


def _trimmed(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("it contains a line break or another invalid character. Paste it again")
    return SecretStr(text)


def redacted(text: str, secrets: Iterable[str]) -> str:
    """For a server's own words, which may repeat what it was sent."""
    words = {word for secret in secrets for word in (secret, *secret.split()[-1:]) if len(word) >= _MIN_SECRET_LENGTH}
    for word in sorted(words, key=len, reverse=True):
        text = text.replace(word, "…")
    return text


def _full_url(text: str) -> str:
    with suppress(ValueError):  # a bad port or host, in the library's words
        url = urlsplit(text.strip())
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return text.strip()
    raise ValueError("write a full address that starts with http:// or https://")


def checked_url(text: str) -> str:
    if "@" in urlsplit(text := _full_url(text)).netloc:
        raise ValueError("take the user name and password out of the address, as they are not used here")
    return text


Key = Annotated[SecretStr, AfterValidator(_trimmed)]  # a secret that travels in an HTTP header
WebAddress = Annotated[str, AfterValidator(checked_url)]
AddressWithLogin = Annotated[str, AfterValidator(_full_url)]  # a user name and password in it are sent as Basic auth
