"""The names and origins under which this server is reached."""

import os
from urllib.parse import urlsplit

from pydantic import HttpUrl, ValidationError

from pipeline_studio.common.errors import UserError

HOSTS_VARIABLE = "PIPELINE_STUDIO_ALLOWED_HOSTS"
PUBLIC_URL_VARIABLE = "PIPELINE_STUDIO_PUBLIC_URL"
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def public_origin() -> str:
    """As a browser writes it in `Origin`; empty if none is set."""
    if not (text := os.environ.get(PUBLIC_URL_VARIABLE, "")):
        return ""
    refusal = UserError(f"{PUBLIC_URL_VARIABLE} must be an address with no path, such as https://studio.example.com")
    try:
        url = HttpUrl(text)
    except ValidationError:
        raise refusal from None
    if url.path != "/" or url.username or url.password or url.query or url.fragment:
        raise refusal
    return str(url).rstrip("/?#")


def allowed_hosts() -> set[str]:
    listed = os.environ.get(HOSTS_VARIABLE, "").lower().replace(",", " ").split()
    return {*LOOPBACK, *listed, host_name(public_origin())} - {""}


def host_name(url: str) -> str:
    """Empty if the address is malformed."""
    try:
        return "" if "@" in url else urlsplit(url).hostname or ""
    except ValueError:
        return ""


def development_port() -> str:
    """Under `reflex run`, the pages come from this port and not the backend's. Otherwise it is empty."""
    return "" if os.environ.get("REFLEX_ENV_MODE") == "prod" else os.environ.get("REFLEX_FRONTEND_PORT", "3000")


def development_origins() -> list[str]:
    return [f"http://{host}:{development_port()}" for host in ("localhost", "127.0.0.1") if development_port()]
