"""HTML to text, in time linear in its length."""

import html
import re
from collections.abc import Iterator

# Every branch matches once it has begun (at worst to the end), so no text is scanned twice.
_REST_OF_TAG = r"""[^>=]*+(?:=\s*+(?:"[^"]*+"|'[^']*+')?+[^>=]*+)*+>?"""
_ANY_MARKUP = rf"""(?:(?=[sS])(?i:script\b.*?(?:</script\s*>|\Z)|style\b.*?(?:</style\s*>|\Z))
                    | /?[a-zA-Z]{_REST_OF_TAG}
                    | !--.*?(?:-->|\Z)
                    | [!?][^>]*+>?)"""
_INLINE = "a|abbr|b|bdi|bdo|cite|code|em|font|i|mark|q|s|small|span|strong|sub|sup|u|wbr"
# In both, the commonest tags come first, for speed.
_MARKUP = re.compile(f"<(?:(?!script|style)/?[a-z]++[1-6]?>|{_ANY_MARKUP})", re.DOTALL | re.VERBOSE)
# The group matches where the markup does not part two words.
_MARKUP_BY_KIND = re.compile(
    rf"<(?:/?(?:p|li|ul|div|br|h[1-6])>|(?:(?=/?(?i:{_INLINE})[\s/>]|[!?])())?+{_ANY_MARKUP})", re.DOTALL | re.VERBOSE
)
_COMMON_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&nbsp;": "\xa0", "&amp;": "&"}
_UNCOMMON_ENTITY = re.compile(r"&(?!lt;|gt;|quot;|#39;|nbsp;|amp;)")
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{1,32};)")
_OVERLONG_REFERENCE = re.compile(r"&#\d{100}\d*+;?")


def unescape(text: str) -> str:
    """As a browser does it. Python's own fails on a reference with thousands of digits."""
    if "&" not in text:
        return text
    if _UNCOMMON_ENTITY.search(text):
        return html.unescape(_OVERLONG_REFERENCE.sub("\N{REPLACEMENT CHARACTER}", text))
    for entity, character in _COMMON_ENTITIES.items():  # several times faster
        text = text.replace(entity, character)
    return text


def unescaped_html(markup: str) -> str:
    """For HTML that may come escaped, even twice."""
    for _ in range(2):
        if "<" not in markup and ("&lt;" in markup or "&amp;lt;" in markup):
            markup = unescape(markup)
    return markup


def decode_entities(text: str) -> str:
    """For text that is not HTML, where “?a=1&copy=2” must stay. Some publishers escape twice."""
    return _ENTITY.sub(lambda match: unescape(f"&{match[1]}"), text) if "&" in text else text


def strip_tags(markup: str) -> str:
    """Drop tags, comments, scripts and styles; entities and spacing stay."""
    end = markup.rfind(">") + 1  # a later `<` opens no tag
    return _MARKUP.sub("", markup[:end]) + markup[end:]


def plain_text(markup: str) -> str:
    """Readable text on one line: entities decoded, and the words of separate blocks kept apart."""
    end = markup.rfind(">") + 1
    pieces = [*_MARKUP_BY_KIND.split(markup[:end]), markup[end:]]
    return _readable("".join([" " if piece is None else piece for piece in pieces]))


def strip_tags_starts(markup: str, length: int) -> Iterator[str]:
    """Ever longer starts of `strip_tags`' result, from about that length. The last is all of it."""
    return _starts(_MARKUP, markup, length, gap="")


def plain_text_starts(markup: str, length: int) -> Iterator[str]:
    """The same for `plain_text`."""
    for start in map(_readable, _starts(_MARKUP_BY_KIND, markup, length, gap=" ")):
        yield start.rpartition(" ")[0]  # the last word may go on
    yield start


def _starts(tags: re.Pattern[str], markup: str, length: int, gap: str) -> Iterator[str]:
    pieces: list[str] = []
    size = position = 0
    for tag in tags.finditer(markup, 0, markup.rfind(">") + 1):
        start, end = tag.span()
        pieces += markup[position:start], "" if tag.lastindex else gap
        size, position = size + start - position, end
        if size > length:
            yield "".join(pieces)
            length = 2 * size
    yield "".join([*pieces, markup[position:]])


def _readable(text: str) -> str:
    return " ".join(unescape(text).split())
