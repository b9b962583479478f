"""Text in the form that rules are matched against: no tags, no accents, and ASCII punctuation."""

import codecs
import re
import unicodedata

from anyascii import anyascii

from pipeline_studio.common.text.html_text import unescape

# Tags that follow one another make one match, which halves the time.
_TAGS = re.compile(
    r"""<(?:[/a-rt-zA-Z!][^>]*+ | s(?:tyle.*?(?:</style|\Z) | cript.*?(?:</script|\Z) | [^>]*+))>?
        (?:<(?:[/a-rt-z]|sp|str)[^>]*+>)*+""",
    re.DOTALL | re.VERBOSE,
)
_FIRST_AFTER_LATIN = 0x250
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI")


class _Folded(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category, name = unicodedata.category(character), unicodedata.name(character, "")
        if category[0] == "M":
            folded = ""
        elif category[0] != "L" and category != "Nd":
            folded = anyascii(character) if category[0] == "P" else " "
        elif code < _FIRST_AFTER_LATIN or "LATIN" in name:
            folded = anyascii(character)
        else:  # where a script has no spaces, any character can start a word
            folded = f" {character} " if name.startswith(_UNSPACED_SCRIPTS) else character.casefold()
        self[code] = folded
        return folded


_FOLDED = _Folded()


def _fold_run(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    return error.object[error.start : error.end].translate(_FOLDED).encode(), error.end


# As an error handler it is called only for the few characters outside ASCII, which is much faster than `translate`.
codecs.register_error("pipeline_studio.fold", _fold_run)


def fold_letters(text: str) -> bytes:
    return text.encode("ascii", "pipeline_studio.fold")


def fold(text: str) -> bytes:
    """Each run of tags becomes a line break. Case stays, in Latin letters."""
    if "<" in text:
        end = text.rfind(">") + 1  # a later `<` opens no tag
        text = _TAGS.sub("\n", text[:end]) + text[end:]
    if "&" in text:
        text = unescape(text.replace("&nbsp;", " "))
    return fold_letters(text)
