"""HTML to text, in time linear in its length."""

import html
import re

# Every branch matches once it has begun (at worst to the end), so no text is scanned twice.
_REST_OF_TAG = r"""[^>=]*+(?:=\s*+(?:"[^"]*+"|'[^']*+')?+[^>=]*+)*+>?"""
_MARKUP = re.compile(
    rf"""<(?:(?=[sS])(?i:script\b.*?(?:</script\s*>|\Z)|style\b.*?(?:</style\s*>|\Z))
         | /?[a-zA-Z]{_REST_OF_TAG}
         | !--.*?(?:-->|\Z)
         | [!?][^>]*+>?)""",
    re.DOTALL | re.VERBOSE,
)
_INLINE = "a|abbr|b|bdi|bdo|cite|code|em|font|i|mark|q|s|small|span|strong|sub|sup|u|wbr"
_WORD_BREAK = re.compile(rf"<(?=/?[a-z])(?!/?(?:{_INLINE})[\s/>])", re.IGNORECASE)


def strip_tags(markup: str) -> str:
    """Drop tags, comments, scripts and styles; entities and spacing stay."""
    end = markup.rfind(">") + 1  # a later `<` opens no tag
    return _MARKUP.sub("", markup[:end]) + markup[end:]


def plain_text(markup: str) -> str:
    """Readable text on one line: entities decoded, and the words of separate blocks kept apart."""
    if ">" in markup:
        markup = strip_tags(_WORD_BREAK.sub(" <", markup))
    return " ".join(html.unescape(markup).split())
