"""Untrusted HTML or Markdown, made safe to put in a page."""

import re
from collections.abc import Callable, Iterator
from functools import cache

_BLOCKS = {"p", "div", "blockquote", "pre", "ul", "ol", "li", "dl", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS |= {"table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td", "section", "article", "hr"}
_INLINE = {"a", "b", "strong", "i", "em", "u", "s", "del", "sub", "sup", "code", "br"}
_EMPTY = {"br", "hr"}
_END_AT_THE_NEXT = {"p", "li", "dt", "dd", "tr", "th", "td"}

# The sanitiser's work grows with the square of the nesting, of a tag's attributes, and of the entities in one text.
# Past these sizes it gets none of them.
_MAX_CHARACTERS, _MAX_TAGS, _MAX_DEPTH = 40_000, 1_000, 40
_MAX_GROWTH = 20
_TOKEN = (
    r"(?is)<(script|style)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)|<(/?)([a-z][^\s/<>]*+)([^<>]*+)>"
    r"|(?P<text>.[^<]{0,1000}[#\w]{0,40};?)"  # it never ends inside an entity
)
_HREF = r"""(?i)\shref\s*+=\s*+["']?([^\s"']{1,4000}+)(?![^\s"'])"""

_HTML_DOCUMENT = r"(?i)\A\s*+<(?:!|[a-z][a-z0-9]*+[\s/>])|</(?:p|div|ul|ol|li|h[1-6]|table)>"
_SOME_TAG = r"(?i)</?(?:p|br|li|a|b|i|u|em|strong|span|font)[\s/>]"
_MARKDOWN_MARK = r"(?m)\*\*\w|\]\(http|^#{1,6} |^[*-] (?!.*<)"


def safe_html(markup: str) -> str:
    """Text, lists, tables and web links stay. Scripts, styles, images, frames and forms go."""
    if len(markup) <= _MAX_CHARACTERS and markup.count("<") <= _MAX_TAGS:
        safe = _sanitiser()(markup)
        if len(safe) <= _MAX_GROWTH * len(markup):  # a link left open is copied into every later paragraph
            return safe
    return _sanitiser()("".join(_simplified(markup)))


def markdown(text: str) -> str:
    """Text that is already HTML is only sanitised, since Markdown would read its indented lines as code."""
    if "<" in text and _is_html(text):
        return safe_html(text)
    import pyromark

    options = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
    return safe_html(pyromark.html(text, options=options)).rstrip()


def _is_html(text: str) -> bool:
    return bool(re.search(_HTML_DOCUMENT, text) or (re.search(_SOME_TAG, text) and not re.search(_MARKDOWN_MARK, text)))


@cache
def _sanitiser() -> Callable[[str], str]:
    import nh3

    return nh3.Cleaner(
        tags=_BLOCKS | _INLINE,
        attributes={"*": {"dir"}, "a": {"href"}, "ol": {"start"}}
        | {cell: {"colspan", "rowspan"} for cell in ("td", "th")},
        url_schemes={"http", "https", "mailto", "tel"},
        url_relative="deny",
        link_rel="nofollow noopener noreferrer",
    ).clean


def _simplified(markup: str) -> Iterator[str]:
    """The same text in shallow, balanced tags with no attribute but `href`. It saves time, and is no sanitiser."""
    open_tags: list[str] = []

    def close(name: str) -> Iterator[str]:
        while (last := open_tags.pop()) != name:
            yield f"</{last}>"
        yield f"</{last}>"

    for token in re.finditer(_TOKEN, markup):
        name = (token[3] or "").lower()
        if token["text"]:
            yield token["text"].replace("<", "&lt;") + "<!---->"  # the comment keeps each text short
        elif token[2]:
            if name in open_tags:
                yield from close(name)
        elif name in _BLOCKS or name in _INLINE:
            while name in _BLOCKS and open_tags and open_tags[-1] in _INLINE:  # else each block gets a copy of it
                yield from close(open_tags[-1])
            if (name in _END_AT_THE_NEXT and open_tags[-1:] == [name]) or (name == "a" and name in open_tags):
                yield from close(name)
            if name in _EMPTY:
                yield f"<{name}>"
            elif len(open_tags) < _MAX_DEPTH:
                open_tags.append(name)
                link = re.search(_HREF, token[4]) if name == "a" else None
                yield f'<a href="{link[1]}">' if link else f"<{name}>"
            elif name in _BLOCKS:
                yield " "
