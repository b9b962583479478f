"""Documents and queries as the built-in index's full-text table wants them."""

import re
from collections.abc import Iterator

from pipeline_studio.common.documents import Document, title_of
from pipeline_studio.common.paths import values_at
from pipeline_studio.common.text.html_text import plain_text

# These scripts put no spaces between words. Each character is indexed alone and searched as a phrase.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
SEPARATOR = "\u200b"
_MOST_TERMS = 20
_LONGEST_FACT = 80


def match_of(query: str) -> str:
    """Every word or its start. Empty for a query without words."""
    return " ".join(f'"{_indexable(term)}"*' for term in re.findall(r"[^\W_]+", query)[:_MOST_TERMS])


def columns(document: Document, searchable: list[str] | None) -> list[str]:
    """Running text has a column of its own, so that a snippet never shows ids and dates."""
    searched: object = document
    if searchable:
        searched = by_field = [values_at(document, path) for path in searchable]
        title = " ".join(_texts_in(by_field[0]))
    else:
        title = title_of(document)
    prose: list[str] = []
    facts: list[str] = []
    for text in _texts_in(searched):
        (prose if len(text) > _LONGEST_FACT else facts).append(text)
    return [_indexable(text) for text in (title, " … ".join(prose), " · ".join(facts))]


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(child)
    elif isinstance(value, str):
        if not value.startswith(("http://", "https://")):
            yield plain_text(value)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _indexable(text: str) -> str:
    text = text.replace("\0", " ")  # SQLite's snippets end at one
    return text if text.isascii() else _UNSPACED.sub(rf"{SEPARATOR}\g<0>{SEPARATOR}", text)
