"""A source's or destination's settings on their way in and out: checked, sealed, and never shown if secret."""

import os
import re
from collections.abc import Mapping
from typing import Any

from pipeline_studio.engine.documents import Document
from pipeline_studio.engine.paths import with_value
from pipeline_studio.engine.settings import SettingsT, parse_settings, suggestion
from pipeline_studio.errors import UserError
from pipeline_studio.store.secrets import replacing_secrets, unseal

SAVED_SECRET = "\N{BULLET}" * 8  # what a form gets for a secret, and sends back to keep it

_PLACEHOLDER = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_ONLY_A_PLACEHOLDER = re.compile(rf"((Bearer|Basic|Token|ApiKey) )?{_PLACEHOLDER.pattern}")


def parse_adapter(types: Mapping[str, type[SettingsT]], name: str, settings: Document, owner: str) -> SettingsT:
    if name not in types:
        raise UserError(f"{owner}: there is no type “{name}”. {suggestion(name, types)}")
    return parse_settings(types[name], settings, owner)


def for_form(stored: Document) -> Document:
    return replacing_secrets(stored, lambda name, token: SAVED_SECRET)


def from_form(given: Document, stored: Document) -> Document:
    """A form's values, with each secret that the user left alone filled in. It never goes to another server."""
    filled = given

    def keep(name: str, token: str) -> None:
        nonlocal filled
        if _flat(given).get(name) == SAVED_SECRET:
            filled = with_value(filled, _path(name), unseal(token))

    replacing_secrets(stored, keep)
    if filled != given and _servers(given) != _servers(for_form(stored)):
        raise UserError("The address names another server, so enter its secrets again")
    return filled


def _servers(settings: Document) -> list[str]:
    return ["/".join(str(settings.get(name, "")).strip().split("/")[:3]) for name in ("url", "base_url")]


def from_environment(settings: Document) -> tuple[Document, dict[str, str]]:
    """The settings with every ${NAME} filled in, and the text of those that had one."""
    placeholders = {
        name: text for name, text in _flat(settings).items() if isinstance(text, str) and _PLACEHOLDER.search(text)
    }
    return _filled_in(settings), placeholders


def _filled_in(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _filled_in(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_filled_in(each) for each in value]
    return _PLACEHOLDER.sub(_variable, value) if isinstance(value, str) else value


def _variable(placeholder: re.Match[str]) -> str:
    if placeholder[1] not in os.environ:
        raise UserError(f"The environment variable {placeholder[1]} is not set. Set it, then apply again")
    return os.environ[placeholder[1]]


def storable_placeholders(placeholders: dict[str, str], stored: Document) -> dict[str, str]:
    """Leaves out those of secrets that have more text around the ${NAME}, which may be secret too."""
    shown = _flat(for_form(stored))
    return {
        name: text
        for name, text in placeholders.items()
        if shown.get(name) != SAVED_SECRET or _ONLY_A_PLACEHOLDER.fullmatch(text)
    }


def still_true(placeholders: dict[str, str], stored: Document, given: Document) -> dict[str, str]:
    """The placeholders of the settings that a form did not change."""
    before, after = _flat(for_form(stored)), _flat(given)
    return {name: text for name, text in placeholders.items() if before.get(name) == after.get(name)}


def for_export(stored: Document, placeholders: dict[str, str], owner: str) -> Document:
    def placeholder(name: str, token: str) -> str:
        return "${" + re.sub(r"[^A-Z0-9]+", "_", f"{owner}_{name}".upper()) + "}"

    settings = replacing_secrets(stored, placeholder)
    for name, text in placeholders.items():
        settings = with_value(settings, _path(name), text)
    return settings


def _flat(settings: Document) -> Document:
    """By dotted name. Settings nest one level at most, as headers do."""
    nested = {
        f"{name}.{key}": each
        for name, value in settings.items()
        if isinstance(value, dict)
        for key, each in value.items()
    }
    return settings | nested


def _path(name: str) -> tuple[str, ...]:
    return tuple(name.split(".", 1))
