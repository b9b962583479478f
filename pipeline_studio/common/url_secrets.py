"""A URL's password and query values are secrets: that is where feeds and webhooks take their keys."""

import re
from collections import Counter
from collections.abc import Callable
from urllib.parse import unquote_plus

SAVED_SECRET = "\N{BULLET}" * 8  # what a form gets for a secret, and sends back to keep it
URL_SETTINGS = ("url", "base_url")

_PASSWORD = re.compile(r"^([^/?#]*//(?:[^/?#@:]*:)?)([^/?#]+)(?=@)")  # or a token in place of the user name
_QUERY_START = re.compile(r"\?|&(?=[^/&]*=)")  # the ? may be inside a ${NAME}


def replacing_url_secrets(url: str, replace: Callable[[str, str], object]) -> str:
    """The URL with `replace(name, value)` in place of each secret. Values are as they are written, not decoded."""
    names: Counter[str] = Counter()

    def replaced(name: str, value: str) -> str:
        names[name] += 1
        return str(replace(name if names[name] == 1 else f"{name} {names[name]}", value)) if value else ""

    def parameter(text: str) -> str:
        name, equals, value = text.partition("=")
        return f"{name}={replaced(name, value)}" if equals else replaced("query", text)

    start = _QUERY_START.search(url)
    address, query = (url[: start.end()], url[start.end() :]) if start else (url, "")
    address = _PASSWORD.sub(lambda found: found[1] + replaced("password", found[2]), address)
    return address + "&".join(map(parameter, query.split("&")))


def url_secrets(url: str) -> dict[str, str]:
    found: dict[str, str] = {}
    replacing_url_secrets(url, found.setdefault)
    return found


def spellings_of_secrets(url: str) -> list[str]:
    """As a server might quote them."""
    return [spelling for value in url_secrets(url).values() for spelling in (value, unquote_plus(value))]
