"""The filters that we add to Liquid's."""

from bisect import bisect_right
from typing import Any

from liquid import Environment, Undefined

from pipeline_studio.common.text.html_text import plain_text
from pipeline_studio.common.text.safe_html import markdown, safe_html
from pipeline_studio.common.text.slugs import slugify
from pipeline_studio.engine.liquid.filters.patterns import regex_extract, regex_replace
from pipeline_studio.engine.liquid.filters.standard import Filter, standard_filters, truncate_words
from pipeline_studio.engine.liquid.filters.urls import add_query, domain, short_hash
from pipeline_studio.engine.liquid.text import Json, to_json, to_text


def truncate_bytes(value: object, size: Any) -> str:
    """The longest start of the text that takes at most so many bytes between JSON's quotes."""
    if isinstance(size, Undefined):
        raise TypeError("the number of bytes is missing")
    size = max(0, int(size))
    text = to_text(value)[:size]
    return text[: bisect_right(range(1, len(text) + 1), size + 2, key=lambda end: len(to_json(text[:end])))]


def all_filters(environment: Environment) -> dict[str, Filter]:
    added: list[Filter] = [add_query, domain, regex_extract, regex_replace, short_hash, truncate_bytes, truncate_words]
    return {
        **standard_filters(environment),
        **{each.__name__: each for each in added},
        "slugify": lambda value: slugify(to_text(value)),
        "plain_text": lambda value: plain_text(to_text(value)),
        "safe_html": lambda value: safe_html(to_text(value)),
        "markdown": lambda value: markdown(to_text(value)),
        "json": lambda value: Json(to_json(value).decode()),
        # Data is escaped as it is printed, so these two only have to make it data.
        "json_escape": to_text,
        "escapejs": to_text,
    }
