"""Splits documents and queries into the words that the built-in index holds.

Text is first cut into chunks with byte operations, which are fast. The slower rules then run once per distinct chunk.
"""

import re
import string
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_studio.common.text.html_text import unescape

# A document is removed by splitting it again, so an index that was split by other rules is rebuilt.
VERSION = f"1/{unicodedata.unidata_version}"
MAX_QUERY_WORDS = 20
_MAX_WORD_LENGTH = 60
_MIN_PREFIX_LENGTH = 3  # so that Go and AI do not find Google and Airbus

_TAGS = re.compile(rb"<(?:(?:script|style)\b[^<]*+|[a-zA-Z/!][^<>]*+>)(?:</?(?:p|li|ul|div|span|strong)>)*+")
_SEPARATORS = bytes(each for each in range(128) if not chr(each).isalnum() and chr(each) not in "+#&;.")
_LOWER_AND_SPACES = bytes.maketrans(
    string.ascii_uppercase.encode() + _SEPARATORS, string.ascii_lowercase.encode() + b" " * len(_SEPARATORS)
)
_ACCENT = re.compile("[\u0300-\u036f]")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Japanese, Chinese, Korean
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0981-\u0dff])"  # \w lacks the vowel signs of Indic scripts
_WORD = re.compile(
    rf"""(?P<unspaced>[{_UNSPACED}]+)
       | (?P<initials>[a-z]{{1,2}}&[a-z]{{1,2}})(?!{_LETTER})
       | (?P<dot>\.(?=[a-z]))? (?P<word>{_LETTER}+) (?P<symbol>(?<=[a-z])(?:\+\+|[+\#](?![a-z])))?""",
    re.VERBOSE,
)


class Term(NamedTuple):
    word: str
    is_prefix: bool = False


def as_one(texts: list[str]) -> bytes:
    return b"</p>".join(map(str.encode, texts))


def passages_of(text: bytes) -> list[bytes]:
    """Paragraphs, with their HTML."""
    return text.split(b"</p>")


def chunks_of(passages: list[bytes]) -> set[bytes]:
    """The tag between two passages keeps a `<` in one from hiding words of the next."""
    return set(_TAGS.sub(b" ", b"<p>".join(passages)).translate(_LOWER_AND_SPACES).split())


def words_in(chunk: bytes) -> Iterator[str]:
    """ASP.NET gives asp, net and .net. C++ gives only c++, as C is another language."""
    if (plain := chunk.rstrip(b".;")).isalnum():
        yield plain[:_MAX_WORD_LENGTH].decode()
        return
    for match in _WORD.finditer(folded(unescape(chunk.decode()))):
        if run := match["unspaced"]:
            yield from (*run, *_pairs(run))
        elif match["initials"]:
            yield match["initials"]
        else:
            word = match["word"][:_MAX_WORD_LENGTH]
            if match["symbol"]:
                yield word + match["symbol"]
            if match["dot"]:
                yield f".{word}"
            if len(word) > 1 or not match["symbol"]:
                yield word


def terms_of(query: str) -> list[Term]:
    terms: list[Term] = []
    for match in _WORD.finditer(text := folded(query)):
        word = (match["word"] or "")[:_MAX_WORD_LENGTH]
        if run := match["unspaced"]:
            terms += map(Term, _pairs(run) or run)
        elif match["initials"] or match["symbol"]:
            terms.append(Term(match["initials"] or word + match["symbol"]))
        elif match["dot"]:
            is_inner = text[: match.start()][-1:].isalnum()  # Node.js should also find "Node JS"
            terms.append(Term(word if is_inner else f".{word}"))
        else:
            terms.append(Term(word, is_prefix=len(word) >= _MIN_PREFIX_LENGTH))
    return list(dict.fromkeys(terms))[:MAX_QUERY_WORDS]


def folded(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()


def _pairs(run: str) -> list[str]:
    """These scripts put no spaces between words, so neighbouring characters stand in for words."""
    return [run[at : at + 2] for at in range(len(run) - 1)]
