"""The filters for web addresses."""

import hashlib
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

from pipeline_studio.engine.liquid.text import to_text

_MAX_HASH_LENGTH = 64


def add_query(value: object, /, *given: object, **named: object) -> str | None:
    """Takes `name: value` pairs, a name and a value, or `'a=1&b=2'`. The rest of the address stays as it is written."""
    if len(given) == 1:
        pairs = parse_qsl(to_text(given[0]).lstrip("?&"), keep_blank_values=True)
    elif len(given) % 2 or not (given or named):
        raise TypeError("write it as add_query: utm_source: 'board'")
    else:
        pairs = list(zip(map(to_text, given[::2]), map(to_text, given[1::2]), strict=True))
    added = {name: text for name, each in (*pairs, *named.items()) if (text := to_text(each))}
    url = to_text(value).strip()
    if not url or url.lower().startswith(("mailto:", "tel:")):
        return url or None
    address, hash_mark, fragment = url.partition("#")
    address, _, query = address.partition("?")
    kept = [each for each in query.split("&") if unquote_plus(each.partition("=")[0]) not in added]
    query = "&".join(filter(None, [*kept, urlencode(added)]))
    return f"{address}{'?' if query else ''}{query}{hash_mark}{fragment}"


def domain(value: object) -> str | None:
    url = to_text(value).strip()
    with suppress(ValueError):
        host = urlsplit(url if "//" in url.partition("?")[0] else f"//{url}").hostname or ""
        if "." in host and " " not in host:
            return host.removeprefix("www.").rstrip(".")
    return None


def short_hash(value: object, length: Any = 8) -> str:
    if not 1 <= int(length) <= _MAX_HASH_LENGTH:
        raise ValueError(f"the length must be from 1 to {_MAX_HASH_LENGTH}")
    return hashlib.sha256(to_text(value).encode()).hexdigest()[: int(length)]
