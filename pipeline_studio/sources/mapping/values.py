"""Reading a mapped value, which may be text, a number, an XML element, an object or a list of these."""

import html
import re
from typing import Any
from urllib.parse import urljoin

from pipeline_studio.common.documents import Document
from pipeline_studio.common.text.html_text import unescaped_html
from pipeline_studio.common.values import as_boolean
from pipeline_studio.jobs.shape import place
from pipeline_studio.jobs.tolerant import items
from pipeline_studio.sources.mapping.names import plain_name, rank, words_of

TEXT = "text"  # where an XML element with attributes has its own text
_BLANKS = {"", "-", "--", "N/A", "n/a", "#N/A", "#NV", "#VALUE!", "#REF!", "NULL", "null", "None", "nan", "NaN", "[]"}
_LONGEST_BLANK = max(map(len, _BLANKS))
_TEXT_KEYS = (TEXT, "value", "name", "displayname", "label", "libelle", "rendered", "term", "title", "en", "url")
_WORDS = dict.fromkeys(("y", "ja", "oui", "si", "sí", "sim", "wahr", "vrai", "1.0"), True) | dict.fromkeys(
    ("n", "nein", "non", "não", "nee", "falsch", "faux", "0.0"), False
)
WEB_ADDRESS = re.compile(r"https?://\S", re.IGNORECASE)
_OTHER_ADDRESS = re.compile(r"mailto:|(?:[\w-]++\.)++[a-z]{2,}(?:/|$)")
_MARKUP_KEYS = ("value", "html", "rendered", TEXT, "content", "body")
_PLACE_TEXT_KEYS = ("fulllocation", "displayname", "name", "label", "libelle", "formattedaddress", TEXT, "value")


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return len(text := value.strip()) <= _LONGEST_BLANK and text in _BLANKS  # a description is slow to hash
    return value is None or value == [] or value == {}


def by_plain_name(value: Document) -> Document:
    return {plain_name(key): each for key, each in value.items() if not is_blank(each)}


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return "" if is_blank(value) else value.strip()
    if isinstance(value, list):
        return next(filter(None, map(text_of, value)), "")
    if isinstance(value, dict):
        inner = by_plain_name(value)
        return text_of([inner.get(key) for key in _TEXT_KEYS])
    if isinstance(value, float) and value.is_integer():  # as spreadsheets and dataframes write ids
        return str(int(value))
    return "" if value is None or isinstance(value, bool) else str(value)


def texts_of(value: Any) -> list[str]:
    """Every item, also inside a wrapper such as <categories>."""
    if not isinstance(value, list) and (text := text_of(value)):
        return [text]
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for child in children for text in texts_of(child)]


def tags_of(value: Any) -> list[str]:
    """Also from one cell that holds several, even as a Python list."""
    texts = texts_of(value)
    return [tag.strip(" []'\"") for tag in re.split("[,;|]", texts[0])] if len(texts) == 1 else texts


def flag_of(value: Any) -> bool | None:
    if value is None or isinstance(value, bool):
        return value
    return _WORDS.get((text := text_of(value)).lower(), as_boolean(text))


def link_of(value: Any, base_url: str = "") -> str:
    for each in items(value):
        if isinstance(each, dict) and "href" in each:
            each = each["href"] if each.get("rel", "alternate") == "alternate" else None
        link = text_of(each.get("url", each) if isinstance(each, dict) else each)
        if WEB_ADDRESS.match(link) or _OTHER_ADDRESS.match(link):
            return link
        if link.startswith("//"):
            return f"https:{link}"
        if base_url and link.startswith("/"):
            return urljoin(base_url, link)
    return ""


def markup_of(value: Any) -> str:
    """A description, which may come in sections with headings."""
    if isinstance(value, list):
        return "".join(map(markup_of, value))
    if not isinstance(value, dict):
        return unescaped_html(text_of(value))
    inner = by_plain_name(value)
    body = next((inner[key] for key in _MARKUP_KEYS if key in inner), None)
    if body is None:
        return markup_of([each for each in inner.values() if isinstance(each, dict | list)])
    heading = text_of([inner.get("name"), inner.get("title")])
    return (f"<h3>{html.escape(heading, quote=False)}</h3>" if heading else "") + markup_of(body)


def places_of(value: Any) -> list[Document]:
    if isinstance(value, list):
        return [found for each in value for found in places_of(each)]
    if not isinstance(value, dict):
        return [place(text=text)] if (text := text_of(value)) else []
    inner = by_plain_name(value)
    if inner.get("hidden") is True:
        return []
    address = [_named(value, f"location.{part}") for part in ("city", "state", "country")]
    nested = [each for key, each in inner.items() if key == "postaladdress" or rank("location", (key,)) is not None]
    if not any(address) and (found := places_of(nested)):
        return found
    text = text_of([inner.get(key) for key in _PLACE_TEXT_KEYS])
    if isinstance(area := inner.get("area"), list):  # from the country down to the town
        country, state, *smaller = [*map(text_of, area), "", ""][: max(len(area), 2)]
        return [place(smaller[-1], state, country) if smaller else place(None, None, country, text=state)]
    return [place(*address, text=None if address[0] else text)] if any(address) or text else []


def _named(value: Document, field: str) -> str:
    ranked = [(found, key) for key in value if (found := rank(field, words_of(key))) is not None]
    return text_of([value[key] for _, key in sorted(ranked)])
