"""The base of every typed config, from which its form, validation and reference page come."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError, model_validator
from pydantic_core import ErrorDetails

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.paths import parse_path

Place = tuple[str | int, ...]
_SHORTEST_SECRET = 5  # shorter values, such as "json" or 1, would match ordinary text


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


SettingsT = TypeVar("SettingsT", bound=Settings)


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


def explain(error: ValidationError) -> list[tuple[Place, str]]:
    """Each fault's place and what is wrong there. Never quotes the input, which may be a secret."""
    return [(detail["loc"], _message(detail)) for detail in error.errors()]


def _message(detail: ErrorDetails) -> str:
    if detail["type"] == "missing":
        return "this is required; fill it in"
    if detail["type"] in ("model_type", "dict_type"):
        return "write this as names with values"
    return detail["msg"].removeprefix("Value error, ").replace("Input should be", "should be")


def describe(place: Place, message: str) -> str:
    name = "".join(f" #{part + 1}" if isinstance(part, int) else f", {part}" for part in place).lstrip(", ")
    return f"{name}: {message}" if name else message


def parse_settings(model: type[SettingsT], given: Mapping[str, Any], owner: str) -> SettingsT:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise UserError("\n".join(f"{owner}: {describe(*fault)}" for fault in explain(error))) from None


def _trimmed(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("it holds a line break or a character that no key has. Paste it again")
    return SecretStr(text)


def redacted(text: str, secrets: Iterable[str]) -> str:
    """For a server's own words, which may repeat what it was sent."""
    words = {word for secret in secrets for word in (secret, *secret.split()[-1:]) if len(word) >= _SHORTEST_SECRET}
    for word in sorted(words, key=len, reverse=True):
        text = text.replace(word, "…")
    return text


def _full_url(text: str) -> str:
    url = urlsplit(text.strip())
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
        raise ValueError("write a full address that starts with http:// or https://")
    return text.strip()


def checked_url(text: str) -> str:
    if "@" in urlsplit(text := _full_url(text)).netloc:
        raise ValueError("take the user name and password out of the address, as they are not used here")
    return text


Key = Annotated[SecretStr, AfterValidator(_trimmed)]  # a secret that travels in an HTTP header
WebAddress = Annotated[str, AfterValidator(checked_url)]
AddressWithLogin = Annotated[str, AfterValidator(_full_url)]  # a user name and password in it are sent as Basic auth
