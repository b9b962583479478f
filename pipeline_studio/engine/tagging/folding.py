"""Text in the form that rules are matched against: no tags, no accents, and ASCII punctuation."""

import codecs
import re
import unicodedata
from functools import lru_cache
from typing import Any

from anyascii import anyascii

from pipeline_studio.common.text.html_text import unescape

# Tags that follow one another make one match, which halves the time.
_TAGS = re.compile(
    rb"""<(?:[/a-rt-zA-Z!][^>]*+ | s(?:tyle.*?(?:</style|\Z) | cript.*?(?:</script|\Z) | [^>]*+))>?
        (?:<(?:[/a-rt-z]|sp|str)[^>]*+>)*+""",
    re.DOTALL | re.VERBOSE,
)
_ENTITY = re.compile(rb"&#?\w{1,32}+;?")
_FIRST_AFTER_LATIN = 0x250
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI")


def _fold_character(character: str) -> str:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category[0] == "M":
        return ""
    if category[0] == "P":
        folded = anyascii(character)
        return '"' if "<" in folded or ">" in folded else folded  # « must not open a tag
    if category[0] != "L" and category != "Nd":
        return " "
    if ord(character) < _FIRST_AFTER_LATIN or "LATIN" in name:
        return anyascii(character)
    # Where a script has no spaces, any character can start a word.
    return f" {character} " if name.startswith(_UNSPACED_SCRIPTS) else character.casefold()


class _Folded(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = _fold_character(chr(code))
        return self[code]


_FOLDED = _Folded()


def _fold_run(error: Any) -> tuple[bytes, int]:
    return error.object[error.start : error.end].translate(_FOLDED).encode(), error.end


# As an error handler it is called only for the few characters outside ASCII, which is much faster than `translate`.
codecs.register_error("pipeline_studio.fold", _fold_run)


def fold_letters(text: str) -> bytes:
    return text.encode("ascii", "pipeline_studio.fold")


@lru_cache(maxsize=2_000)
def _fold_entity(entity: bytes) -> bytes:
    return fold_letters(unescape(entity.decode()))


def fold(text: str) -> bytes:
    """Each run of tags becomes a line break. Case stays, in Latin letters."""
    folded = fold_letters(text)
    if end := folded.rfind(b">") + 1:  # a later `<` opens no tag
        folded = _TAGS.sub(b"\n", folded[:end]) + folded[end:]
    return _ENTITY.sub(lambda match: _fold_entity(match[0]), folded) if b"&" in folded else folded
