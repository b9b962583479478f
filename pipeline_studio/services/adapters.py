"""A source's or destination's settings on their way in and out: checked, sealed, and never shown if secret."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from pipeline_studio.common.documents import Document, content_hash
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.paths import with_value
from pipeline_studio.common.settings import SettingsT, parse_settings, suggestion
from pipeline_studio.common.text.slugs import slugify
from pipeline_studio.common.url_secrets import SAVED_SECRET, URL_SETTINGS, replacing_url_secrets
from pipeline_studio.store.secrets import replacing_secrets, unseal
from pipeline_studio.store.tables import Feed, SourceRow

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
    tokens: dict[str, str] = {}
    replacing_secrets(stored, tokens.setdefault)

    def kept(name: str, text: str) -> str:
        if text == SAVED_SECRET and name not in tokens:
            raise UserError(f"{name}: no value is saved for it. Enter one in place of the dots")
        return unseal(tokens[name]) if text == SAVED_SECRET else text

    filled = _replacing_texts(given, kept)
    if filled != given and _servers(given) != _servers(for_form(stored)):
        raise UserError("The address names another server, so enter its secrets again")
    return filled


def _servers(settings: Document) -> list[str]:
    starts = ("/".join(str(settings.get(name, "")).strip().partition("?")[0].split("/")[:3]) for name in URL_SETTINGS)
    return [re.sub("//.*@", "//", each) for each in starts]


def from_file(given: Document, row: SourceRow | Feed | None) -> tuple[Document, dict[str, str]]:
    """The settings with every ${NAME} filled in, and the text of those that had one.

    A name that `export` made up need not be set: the row's secret is then kept.
    """
    stored, made_up = (_settings_of(row), _made_up_names(row)) if row else ({}, {})
    given = _replacing_texts(
        given, lambda name, text: SAVED_SECRET if made_up.get(name) == text and text[2:-1] not in os.environ else text
    )
    placeholders = {
        name: text for name, text in _flat(given).items() if isinstance(text, str) and _PLACEHOLDER.search(text)
    }
    return from_form(_filled_in(given), stored), placeholders


def _replacing_texts(settings: Document, replace: Callable[[str, str], str]) -> Document:
    """With `replace(dotted name, text)` in place of each text, and of each secret in a URL."""
    for name, text in _flat(settings).items():
        if isinstance(text, str):
            new = _replacing_in_url(name, replace(name, text), replace)
            settings = settings if new == text else with_value(settings, _path(name), new)
    return settings


def _replacing_in_url(name: str, text: str, replace: Callable[[str, str], str]) -> str:
    if name not in URL_SETTINGS:
        return text
    return replacing_url_secrets(text, lambda part, value: replace(f"{name}.{part}", value))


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

    def masked(name: str, text: str) -> str:
        return text if _ONLY_A_PLACEHOLDER.fullmatch(text) else SAVED_SECRET

    texts = {
        name: masked(name, text) if shown.get(name) == SAVED_SECRET else _replacing_in_url(name, text, masked)
        for name, text in placeholders.items()
    }
    return {name: text for name, text in texts.items() if _PLACEHOLDER.search(text)}


def still_true(placeholders: dict[str, str], stored: Document, given: Document) -> dict[str, str]:
    """The placeholders of the settings that a form did not change."""
    before, after = _flat(for_form(stored)), _flat(given)
    return {name: text for name, text in placeholders.items() if before.get(name) == after.get(name)}


def for_export(row: SourceRow | Feed) -> Document:
    settings, made_up = for_form(_settings_of(row)), _made_up_names(row)
    for name, text in row.placeholders.items():
        settings = with_value(settings, _path(name), text)
    return _replacing_texts(settings, lambda name, text: made_up.get(name, text) if text == SAVED_SECRET else text)


def withheld(row: SourceRow | Feed) -> Document:
    """The values that an export stands placeholders for, by dotted name. For comparing, never for showing."""
    stored = _settings_of(row)
    values = {name: value for name, value in _flat(for_form(stored)).items() if name in row.placeholders}

    def note(name: str, token: str) -> None:
        values[name] = token  # one that no longer fits the key differs from any new value
        with suppress(UserError):
            values[name] = unseal(token)

    replacing_secrets(stored, note)
    return values


def for_api(row: SourceRow | Feed) -> Document:
    """As a form gets them, but with nothing that came from the environment."""
    settings = for_form(_settings_of(row))
    for name, text in row.placeholders.items():
        if _flat(settings).get(name) != SAVED_SECRET:
            settings = with_value(settings, _path(name), text)
    return settings


def from_api(given: Document, row: SourceRow | Feed) -> Document:
    """As a form would send them. A placeholder that comes back as it went keeps its value; no other is filled in."""
    shown = _flat(for_form(_settings_of(row)))
    for name, text in row.placeholders.items():
        if _flat(given).get(name) == text and name in shown:
            given = with_value(given, _path(name), shown[name])
    return given


def _settings_of(row: SourceRow | Feed) -> Document:
    return row.destination if isinstance(row, Feed) else row.settings


def _made_up_names(row: SourceRow | Feed) -> dict[str, str]:
    """A ${NAME} for each secret, by dotted name."""
    owner = f"{row.__tablename__}_{slugify(row.name)}"
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", row.name):  # else “Site” and “site” would share a variable
        owner += f"_{content_hash(row.name).hex()[:4]}"
    tokens: dict[str, str] = {}
    replacing_secrets(_settings_of(row), tokens.setdefault)
    return {name: "${" + re.sub(r"[^A-Z0-9]+", "_", f"{owner}_{name}".upper()) + "}" for name in tokens}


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
