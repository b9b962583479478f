"""JSON in and out. msgspec keeps every digit of an integer, however long."""

from collections.abc import Callable
from typing import Any

import msgspec
import xxhash

Document = dict[str, Any]
_CONTAINERS = frozenset({dict, list})

decode = msgspec.json.Decoder().decode
top_level_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
encode = msgspec.json.Encoder().encode
encode_into = msgspec.json.Encoder().encode_into
encode_sorted = msgspec.json.Encoder(order="sorted").encode


def content_hash(value: object) -> bytes:
    """A digest that key order does not affect."""
    return xxhash.xxh3_128_digest(encode_sorted(value))


def is_same_object(one: bytes, other: bytes) -> bool:
    """Whatever their key order and spacing. Only fields that are spelled differently are parsed."""
    ones, others = top_level_fields(one), top_level_fields(other)
    return ones.keys() == others.keys() and all(
        value == others[name] or encode_sorted(decode(value)) == encode_sorted(decode(others[name]))
        for name, value in ones.items()
    )


def decoder_of_objects(levels: int) -> Callable[[bytes], Document]:
    """As fast as `decode`, but it refuses all except an object that has at most so many levels."""
    value = plain = bool | int | float | str | None
    for _ in range(levels - 1):
        value = plain | list[value] | dict[str, value]  # type: ignore[valid-type]
    return msgspec.json.Decoder(dict[str, value]).decode  # type: ignore[valid-type]


def is_deeper(container: Document | list[Any], levels: int) -> bool:
    if levels == 0:
        return True
    for child in container.values() if isinstance(container, dict) else container:
        if type(child) in _CONTAINERS and is_deeper(child, levels - 1):
            return True
    return False


def pretty(value: object) -> str:
    return msgspec.json.format(encode(value), indent=2).decode()


def kind_of(value: object) -> str:
    """A JSON type in the words of an error message."""
    match value:
        case None:
            return "null"
        case bool():
            return "true or false"
        case str():
            return "text"
        case list():
            return "a list"
        case dict():
            return "an object"
    return "a number"


def excerpt(value: object, length: int = 60) -> str:
    """A value as JSON, short enough to quote in a message."""
    text = encode(str(value) if isinstance(value, str) else value).decode()  # msgspec refuses subclasses of str
    return text if len(text) <= length else text[:length] + "…"


def title_of(document: Document) -> str:
    """The best name for a job or document of unknown shape; empty when it has none."""
    title = document.get("title")
    if not isinstance(title, str):
        named = (key for key in document if "title" in key.lower() or key.lower() in ("name", "headline"))
        title = next((document[key] for key in named if isinstance(document[key], str)), "")
    return without_nul(title[:200])


def without_nul(text: str) -> str:
    """For text on its way to a column. PostgreSQL refuses that character."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")
