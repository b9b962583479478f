"""Picking values from a job's XML elements, whose names every publisher spells differently."""

from functools import lru_cache
from typing import Any

from pipeline_studio.common.documents import Document
from pipeline_studio.common.text.html_text import unescape
from pipeline_studio.jobs.dates import is_date
from pipeline_studio.jobs.shape import other_fields, place

TEXT = "text"  # where an element with attributes has its own text
_EXPIRY_NAMES = (
    *("expirationdate", "expirydate", "expiresat", "expires", "expiration"),
    *("validthrough", "validuntil", "closingdate", "applicationdeadline"),
)


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`job:Reference_ID` is `referenceid`."""
    return name.rpartition(":")[2].lower().replace("_", "").replace("-", "")


class Elements:
    """Each method takes plain names, best first. What no method has taken is `rest`."""

    def __init__(self, fields: Document) -> None:
        self._fields = fields
        self._taken: set[str] = set()
        self._keys: dict[str, list[str]] = {}
        for key in sorted(fields, key=lambda key: ":" in key):  # title before media:title
            self._keys.setdefault(plain_name(key), []).append(key)

    def values(self, *names: str) -> list[Any]:
        return [each for name in names for key in self._keys.get(name, ()) for each in _listed(self._fields[key])]

    def peek(self, *names: str) -> str:
        return next(filter(None, map(_text, self.values(*names))), "")

    def markup(self, *names: str) -> str:
        for key in (key for name in names for key in self._keys.get(name, ())):
            value = self._fields[key]
            if text := next(filter(None, map(_text, _listed(value))), ""):
                if isinstance(value, str) or TEXT in value:  # else it holds more than was taken
                    self._taken.add(key)
                return text
        return ""

    def text(self, *names: str) -> str:
        """Publishers write entities inside CDATA too, where the parser leaves them."""
        text = self.markup(*names)
        return unescape(text) if ";" in text else text

    def texts(self, *names: str) -> list[str]:
        self._taken.update(key for name in names for key in self._keys.get(name, ()))
        return [text for value in self.values(*names) for text in _texts(value)]

    def date(self, *names: str) -> str | None:
        """Text that is no date stays in `rest`."""
        return next((self.markup(name) for name in names if is_date(self.peek(name))), None)

    def expiry(self) -> str | None:
        return self.date(*_EXPIRY_NAMES)

    def places(self) -> list[Document]:
        city, state, country = self.text("city"), self.text("state", "province"), self.text("country")
        if city:
            return [place(city, state or self.text("region"), country)]
        listed = [
            each
            for value in self.values("location", "locations", "joblocation", "office")
            for each in (Elements(value).values("location") or [value] if isinstance(value, dict) else [value])
        ]
        return [_place(each, state, country) for each in listed or [self.text("region")]]

    def rest(self) -> Document:
        return {key: value for key, value in other_fields(self._fields, self._taken).items() if value != ""}


def _place(value: Any, state: str, country: str) -> Document:
    if not isinstance(value, dict):
        return place(None, state, country, text=value)
    inner = Elements(value)
    country = inner.text("country") or country
    return place(inner.text("city"), inner.text("state", "region"), country, text=inner.text("name", TEXT))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return _text(value.get(TEXT) or value.get("name") or value.get("term"))
    return value if isinstance(value, str) else ""


def _texts(value: Any) -> list[str]:
    """Also those inside a wrapper such as <categories>."""
    if text := _text(value):
        return [unescape(text)]
    children = value.values() if isinstance(value, dict) else ()
    return [text for child in children for each in _listed(child) for text in _texts(each)]
