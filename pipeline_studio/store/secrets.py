"""Secrets are sealed in the database, with a key that is kept outside it."""

from collections.abc import Callable
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from pydantic import SecretStr

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.home import home_folder
from pipeline_studio.common.settings import Settings
from pipeline_studio.common.url_secrets import SAVED_SECRET, URL_SETTINGS, replacing_url_secrets, url_secrets
from pipeline_studio.store.locks import setup_lock

_SEALED, _URL = "$sealed", "$url"


def seal(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def unseal(token: str) -> str:
    try:
        return _cipher().decrypt(token).decode()
    except InvalidToken:
        raise UserError(
            "A stored secret does not fit the data folder's secret.key. Restore that file, or enter the secret again"
        ) from None


def sealed(settings: Settings) -> dict[str, Any]:
    """The settings as they are stored."""

    def protect(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: protect(each) for name, each in value.items()}
        return {_SEALED: seal(value.get_secret_value())} if isinstance(value, SecretStr) else value

    return with_sealed_urls(protect(settings.model_dump(exclude_defaults=True)))


def with_sealed_urls(settings: dict[str, Any]) -> dict[str, Any]:
    """A URL that has secrets is stored with them masked, and each sealed beside it."""
    urls = {
        name: {
            _URL: replacing_url_secrets(url, lambda *_: SAVED_SECRET),
            "secrets": {part: seal(value) for part, value in secrets.items()},
        }
        for name in URL_SETTINGS
        if isinstance(url := settings.get(name), str) and (secrets := url_secrets(url))
    }
    return settings | urls


def replacing_secrets(stored: dict[str, Any], replace: Callable[[str, str], Any], prefix: str = "") -> dict[str, Any]:
    """Stored settings with `replace(dotted name, sealed token)` in place of each secret."""

    def visit(name: str, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if _URL in value:
            return replacing_url_secrets(value[_URL], lambda part, _: replace(f"{name}.{part}", value["secrets"][part]))
        return replace(name, value[_SEALED]) if _SEALED in value else replacing_secrets(value, replace, f"{name}.")

    return {name: visit(prefix + name, value) for name, value in stored.items()}


def unsealed(stored: dict[str, Any]) -> dict[str, Any]:
    return replacing_secrets(stored, lambda name, token: unseal(token))


def _cipher() -> Fernet:
    file = home_folder() / "secret.key"
    with setup_lock():
        if not file.exists() or not file.stat().st_size:
            file.touch(mode=0o600)
            file.write_bytes(Fernet.generate_key())
        return Fernet(file.read_bytes())
