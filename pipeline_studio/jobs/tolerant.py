"""Reading a publisher's optional field, which may hold any JSON value. One that makes no sense counts as empty."""

from typing import Any

from pipeline_studio.common.documents import Document
from pipeline_studio.common.text.html_text import decode_entities


def text(value: object) -> str | None:
    if isinstance(value, str):
        return value.strip() or None
    return str(value) if type(value) in (int, float) else None


def words(value: object) -> str | None:
    """Text for people to read, with its HTML entities decoded."""
    found = text(value)
    return text(decode_entities(found)) if found and "&" in found else found


def fields(value: object) -> Document:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def objects(value: object) -> list[Document]:
    return [each for each in items(value) if isinstance(each, dict)]


def named(value: object, key: str = "name") -> str | None:
    """Of an object that has a name, or of that name alone."""
    return words(value.get(key) if isinstance(value, dict) else value)
