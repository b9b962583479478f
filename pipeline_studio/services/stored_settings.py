"""Settings that hold secrets. On the way in and out, a secret is a value, a ${NAME}, or dots for "unchanged"."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline_studio.common.documents import Document, content_hash
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.paths import with_value
from pipeline_studio.common.settings import Settings, parse_settings, suggestion
from pipeline_studio.common.text.slugs import slugify
from pipeline_studio.common.url_secrets import SAVED_SECRET, URL_SETTINGS, replacing_url_secrets
from pipeline_studio.store.secrets import replacing_secrets, sealed, unseal
from pipeline_studio.store.tables import Feed, SourceRow

_PLACEHOLDER = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_ONLY_A_PLACEHOLDER = re.compile(rf"((Bearer|Basic|Token|ApiKey) )?{_PLACEHOLDER.pattern}")


def type_named[SettingsT: Settings](types: Mapping[str, type[SettingsT]], name: str, owner: str) -> type[SettingsT]:
    if name not in types:
        raise UserError(f"{owner}: there is no type “{name}”. {suggestion(name, types)}")
    return types[name]


@dataclass(frozen=True)
class StoredSettings:
    sealed: Document = field(default_factory=dict)
    placeholders: dict[str, str] = field(default_factory=dict)  # by dotted name, as `apply` found them
    variable_prefix: str = ""  # of the ${NAME} that an export makes up for each secret

    @classmethod
    def of(cls, row: SourceRow | Feed) -> StoredSettings:
        prefix = f"{row.__tablename__}_{slugify(row.name)}"
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", row.name):  # else “Site” and “site” would share a variable
            prefix += f"_{content_hash(row.name).hex()[:4]}"
        return cls(row.destination if isinstance(row, Feed) else row.settings, row.placeholders, prefix)

    def masked(self) -> Document:
        return replacing_secrets(self.sealed, lambda name, token: SAVED_SECRET)

    def shown(self, for_file: bool = False) -> Document:
        """With no secret, and nothing that came from the environment. A file has a ${NAME} for each secret."""
        settings, variables = self.masked(), self._variables() if for_file else {}
        for name, text in self.placeholders.items():
            if for_file or _flat(settings).get(name) != SAVED_SECRET:
                settings = with_value(settings, _path(name), text)
        return _replacing_texts(
            settings, lambda name, text: variables.get(name, text) if text == SAVED_SECRET else text
        )

    def updated[SettingsT: Settings](
        self, model: type[SettingsT], given: Document, owner: str, folder: Path | None = None
    ) -> tuple[SettingsT, StoredSettings]:
        """What comes back as it was shown keeps its value. Only a file, in `folder`, may read the environment."""
        values, placeholders = self._from_file(given, folder) if folder else self._from_request(given)
        settings = parse_settings(model, self._with_saved_secrets(values), owner, by_label=not folder)
        return settings, self.replaced_by(settings, placeholders)

    def replaced_by(self, settings: Settings, placeholders: dict[str, str] | None = None) -> StoredSettings:
        """Equal to these if nothing changed, although sealing a secret never gives the same token twice."""
        new = StoredSettings(sealed(settings))
        kept = self.placeholders if placeholders is None else new._without_secret_text(placeholders)
        return StoredSettings(self.sealed if new.values() == self.values() else new.sealed, kept, self.variable_prefix)

    def values(self) -> Document:
        """For comparing, never for showing."""
        return replacing_secrets(self.sealed, lambda name, token: _unsealed_if_possible(token))

    def withheld(self) -> Document:
        """The values that a file has placeholders for, by dotted name. For comparing, never for showing."""
        plain = {name: value for name, value in _flat(self.masked()).items() if name in self.placeholders}
        return plain | {name: _unsealed_if_possible(token) for name, token in self._tokens().items()}

    def _from_request(self, given: Document) -> tuple[Document, dict[str, str]]:
        before, after, masked = _flat(self.shown()), _flat(given), _flat(self.masked())
        kept = {name: text for name, text in self.placeholders.items() if before.get(name) == after.get(name)}
        for name in kept.keys() & masked.keys():
            given = with_value(given, _path(name), masked[name])
        defaults = kept.keys() - masked.keys()  # the variable held the default, which is not stored
        return {name: value for name, value in given.items() if name not in defaults}, kept

    def _from_file(self, given: Document, folder: Path) -> tuple[Document, dict[str, str]]:
        unset = {name: text for name, text in self._variables().items() if text[2:-1] not in os.environ}
        given = _replacing_texts(given, lambda name, text: SAVED_SECRET if unset.get(name) == text else text)
        texts = {name: text for name, text in _flat(given).items() if isinstance(text, str)}
        values = _filled_in(given)
        if isinstance(values.get("path"), str) and values["path"]:
            values["path"] = str(folder / Path(values["path"]).expanduser())
        return values, {name: text for name, text in texts.items() if _PLACEHOLDER.search(text)}

    def _with_saved_secrets(self, given: Document) -> Document:
        """A saved secret never goes to another server."""
        tokens = self._tokens()

        def saved(name: str, text: str) -> str:
            if text == SAVED_SECRET and name not in tokens:
                raise UserError(f"{name}: no value is saved for it. Enter one in place of the dots")
            return unseal(tokens[name]) if text == SAVED_SECRET else text

        filled = _replacing_texts(given, saved)
        if filled != given and _servers(given) != _servers(self.masked()):
            raise UserError("The address names another server, so enter its secrets again")
        return filled

    def _without_secret_text(self, placeholders: dict[str, str]) -> dict[str, str]:
        """The text around a secret's ${NAME} may be secret too."""
        masked = _flat(self.masked())

        def safe(name: str, text: str) -> str:
            return text if _ONLY_A_PLACEHOLDER.fullmatch(text) else SAVED_SECRET

        texts = {
            name: safe(name, text) if masked.get(name) == SAVED_SECRET else _replacing_in_url(name, text, safe)
            for name, text in placeholders.items()
        }
        return {name: text for name, text in texts.items() if _PLACEHOLDER.search(text)}

    def _tokens(self) -> dict[str, str]:
        tokens: dict[str, str] = {}
        replacing_secrets(self.sealed, tokens.setdefault)
        return tokens

    def _variables(self) -> dict[str, str]:
        names = {name: f"{self.variable_prefix}_{name}".upper() for name in self._tokens()}
        return {name: "${" + re.sub(r"[^A-Z0-9]+", "_", variable) + "}" for name, variable in names.items()}


def _unsealed_if_possible(token: str) -> str:
    with suppress(UserError):  # one that no longer fits the key differs from any new value
        return unseal(token)
    return token


def _servers(settings: Document) -> list[str]:
    starts = ("/".join(str(settings.get(name, "")).strip().partition("?")[0].split("/")[:3]) for name in URL_SETTINGS)
    return [re.sub("//.*@", "//", each) for each in starts]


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


def _flat(settings: Document) -> Document:
    """By dotted name. Secrets and placeholders nest one level at most, as headers do."""
    nested = {
        f"{name}.{key}": each
        for name, value in settings.items()
        if isinstance(value, dict)
        for key, each in value.items()
    }
    return settings | nested


def _path(name: str) -> tuple[str, ...]:
    return tuple(name.split(".", 1))
