"""Finds which rules match a text. One Aho-Corasick automaton holds all their words, and one RE2 set their patterns."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import re2
from ahocorasick_rs import BytesAhoCorasick

from pipeline_studio.common.regex import regex_options
from pipeline_studio.engine.tagging.folding import fold, fold_letters

# Lower case, with a space for all punctuation, so that " word " matches a whole word at the same offset.
_SPACED = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()
_PARTS = re.compile(rb"([^\w\x80-\xff]*)(.*?)([^\w\x80-\xff]*)", re.DOTALL)
_GOES_ON = re.compile(rb"\+\+|#|\.(?:com|org|io|ai)\b")  # C in C++, or a name in an address
_SHORT_WORD = 2
_MAX_GAPS = 3
_REGEX_MEMORY = 64_000_000


class Rule(NamedTuple):
    label: str
    words: tuple[str, ...] = ()
    pattern: str = ""
    exclude: tuple[str, ...] = ()
    case_sensitive: bool = False


class _Word(NamedTuple):
    rule: int
    role: str  # "match"; "cover" cancels a match inside it; "veto" cancels the rule
    before: bytes  # the punctuation that is part of it, as in .NET
    after: bytes
    spellings: tuple[bytes, ...]  # none if case does not matter
    extra_space: int = 0  # the offset of a second space between two of its words


class Matcher:
    def __init__(self, rules: Sequence[Rule]) -> None:
        by_key: dict[bytes, list[_Word]] = defaultdict(list)
        for number, rule in enumerate(rules):
            keys = [_add(by_key, word, number, "match", rule.case_sensitive) for word in rule.words]
            for phrase in rule.exclude:
                covers = any(key in key_of(phrase) for key in keys)
                _add(by_key, phrase, number, "cover" if covers else "veto", False)
        self._automaton = BytesAhoCorasick(list(by_key))
        self._words = list(by_key.values())
        self._with_pattern = [number for number, rule in enumerate(rules) if rule.pattern]
        options = regex_options()
        options.max_mem = _REGEX_MEMORY
        self._patterns = re2.Set.SearchSet(options)
        try:
            for rule in (rules[number] for number in self._with_pattern):
                self._patterns.Add((b"(?m)" if rule.case_sensitive else b"(?mi)") + fold_letters(rule.pattern))
            self._patterns.Compile()
        except re2.error:
            raise ValueError("the patterns are too large together. Use words where you can") from None

    def matches(self, text: str) -> list[int]:
        """The numbers of the rules that match, in order."""
        bare = fold(text)
        folded = b" %b " % bare
        found: list[tuple[int, int]] = []
        covers: dict[int, set[int]] = defaultdict(set)  # by rule, the offsets inside its exclusions
        vetoed = set()
        for key, start, end in self._automaton.find_matches_as_indexes(folded.translate(_SPACED), overlapping=True):
            for word in self._words[key]:
                if _stands_at(word, folded, start + 1, end - 1):
                    if word.role == "match":
                        found.append((word.rule, start + 1))
                    elif word.role == "cover":
                        covers[word.rule].update(range(start + 1, end - 1))
                    else:
                        vetoed.add(word.rule)
        rules = {rule for rule, start in found if rule not in covers or start not in covers[rule]}
        if self._with_pattern:
            rules.update(self._with_pattern[each] for each in self._patterns.Match(bare) or ())
        return sorted(rules - vetoed)


def key_of(word: str) -> bytes:
    return b" " + fold_letters(" ".join(word.split())).translate(_SPACED).strip() + b" "


def _add(by_key: dict[bytes, list[_Word]], word: str, rule: int, role: str, case_sensitive: bool) -> bytes:
    parts = _PARTS.fullmatch(fold_letters(" ".join(word.split())).strip())
    assert parts
    before, core, after = parts.groups()
    # Go, R and IT are other words in lower case.
    keeps_case = case_sensitive or (len(core) <= _SHORT_WORD and core[:1].isupper() and not after)
    key, entry = key_of(word), _Word(rule, role, before, after, (core, core.upper()) if keeps_case else ())
    by_key[key].append(entry)
    for gap in list(re.finditer(rb"(?<=\w) (?=\w)", key))[:_MAX_GAPS]:  # as in "<b>machine</b> learning"
        by_key[key[: gap.end()] + key[gap.start() :]].append(entry._replace(extra_space=gap.start()))
    return key


def _stands_at(word: _Word, text: bytes, start: int, end: int) -> bool:
    """Whether the letters that were found there are this word, given their case and the punctuation around them."""
    if word.extra_space and not text[start + word.extra_space - 1 : start + word.extra_space + 1].isspace():
        return False
    if word.spellings and b" ".join(text[start:end].split()) not in word.spellings:
        return False
    if not word.before and not word.after and text[start - 1] == text[end] == 32:
        return True
    if not text.endswith(word.before, 0, start) or not text.startswith(word.after, end):
        return False
    if end - start == 1 and not word.after and b"&" in text[start - 1 : end + 1]:  # R in R&D
        return False
    is_ending = text[start - 1 : start] == b"." and text[start - 2 : start - 1].isalnum() and text[start:end].islower()
    return not is_ending and not _GOES_ON.match(text, end + len(word.after))  # index.html, example.net
