"""Whether two descriptions are nearly the same text, and an index that finds the candidates among very many."""

import codecs
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, compress, pairwise
from string import ascii_letters
from typing import Any, NamedTuple
from zlib import crc32

from anyascii import anyascii

from pipeline_studio.common.text.html_text import unescape
from pipeline_studio.common.text.slugs import WORD_BYTES

_MAX_CHARACTERS = 100_000
_TAG = re.compile(r"</?[a-zA-Z][^<>]*+>(?:\s*+</?[a-zA-Z][^<>]*+>)*+")  # fewer matches take less time
_MARKDOWN_ADDRESS = re.compile(r"\]\(https?://[^()\s]*\)")
_AS_WORDS = "pipeline-studio-words"  # an error handler, as the encoder finds such letters much sooner than a pattern
_CASES = bytes.maketrans(ascii_letters.encode(), b"a" * 26 + b"A" * 26)
_FIRST_IDEOGRAPH = "\u2e80"

_MAX_DIFFERENCE = 0.12  # of the shared text; a changed word spoils three shingles
_MIN_EXCERPT, _MIN_WHOLE = 15, 100  # shingles
_MAX_UNRELATED_SHARE = 0.75  # different jobs of one employer share its boilerplate
_MIN_SHARE_WITHIN_SOURCE = 0.6  # one publisher does not cut its own text

_LANGUAGES = frozenset(
    b"arabic cantonese chinese czech danish dutch finnish french german greek hebrew hindi hungarian indonesian "
    b"italian japanese korean mandarin norwegian polish portuguese romanian russian spanish swedish thai turkish "
    b"ukrainian vietnamese deutsch franzosisch italienisch niederlandisch polnisch spanisch allemand espagnol "
    b"francais italien neerlandais aleman espanol frances italiano portugues".split()
)
_LEVELS = frozenset(b"intern trainee apprentice junior senior principal".split())
_YEARS = frozenset(b"years yrs jahre jahren ans annees anos anni jaar lat".split())
_DEMAND_WORDS = _LANGUAGES | _LEVELS | _YEARS

ALWAYS_COMPARED, _ANCHORS, _CANDIDATES = 6, 24, 4
_SKETCH_STEP, _FEW_CHARACTERS = 8, 70


class _Allowance(NamedTuple):
    most: int
    share: float  # of the shared text

    def words(self, shared: int) -> int:
        return min(self.most, int(self.share * shared))


# For another site's header and footer; and for those of them that stand where the other text has words of its own.
_ADDED, _REPLACED = _Allowance(80, 0.6), _Allowance(30, 0.15)


class Text:
    """A description's words, the same for HTML and plain text."""

    def __init__(self, description: object) -> None:
        self.given = description[:_MAX_CHARACTERS] if isinstance(description, str) else ""

    @cached_property
    def words(self) -> list[bytes]:
        text = unescape(self.given) if "&lt;" in self.given else self.given  # HTML that was escaped once more
        text = _TAG.sub(" ", text)
        text = unescape(_MARKDOWN_ADDRESS.sub(" ", text) if "]" in text else text)
        # Sites drop, curl or garble apostrophes.
        letters = (text.replace("â€™", "") if "â" in text else text).encode("ascii", _AS_WORDS).replace(b"'", b"")
        return _unglued(letters).translate(WORD_BYTES).split()

    @cached_property
    def shingles(self) -> list[int]:
        """A hash of every three words in a row."""
        words = self.words
        return list(map(hash, zip(words, words[1:], words[2:], strict=False))) or [hash(tuple(words))]

    def sketch(self) -> list[int]:
        """Like an eighth of its shingles, but the same in every process. The last stands for the whole text."""
        words = self.words
        starts = [at for at, code in enumerate(map(crc32, words)) if not code % _SKETCH_STEP]
        return [*(crc32(b" ".join(words[at : at + 3])) for at in starts), crc32(b" ".join(words))] if words else []

    @cached_property
    def shingle_set(self) -> frozenset[int]:
        return frozenset(self.shingles)

    @cached_property
    def demands(self) -> tuple[frozenset[bytes], ...]:
        """The languages, levels and numbers of years that it names: the few words that make another job of a text."""
        words = self.words[:-1]  # the last may be cut short, as “intern” is from “internal”
        before_years = compress(words, map(_YEARS.__contains__, words[1:]))
        return (
            _LANGUAGES.intersection(words),
            _LEVELS.intersection(words),
            frozenset(filter(bytes.isdigit, before_years)),
        )


def _unglued(text: bytes) -> bytes:
    """A site that takes out the tags between two list items leaves “teamYou”. A pattern would be ten times slower."""
    cuts = [each.end() - 1 for each in re.finditer(b"aA", text.translate(_CASES))]
    return b" ".join(text[start:end] for start, end in pairwise([0, *cuts, len(text)]))


def _transliterated(error: Any) -> tuple[str, int]:
    return "".join(map(_in_ascii, error.object[error.start : error.end])), error.end


@lru_cache(maxsize=16_384)
def _in_ascii(character: str) -> str:
    if not character.isalnum():
        return "" if character == "’" else " "
    return f" {ord(character)} " if character >= _FIRST_IDEOGRAPH else anyascii(character)  # those have no spaces


codecs.register_error(_AS_WORDS, _transliterated)


class _Alignment(NamedTuple):
    """A text's shingles around and in the stretch that it best shares with another."""

    before: int
    shared: int
    unshared: int
    after: int


def _align(text: Text, other: Text) -> _Alignment:
    is_shared = list(map(other.shingle_set.__contains__, text.shingles))
    best = start = end = low = low_at = 0
    for at, score in enumerate(accumulate(1 if each else -1 for each in is_shared), 1):
        if score < low:
            low, low_at = score, at
        elif score - low > best:
            best, start, end = score - low, low_at, at
    shared = sum(is_shared[start:end])
    return _Alignment(start, shared, end - start - shared, len(is_shared) - end)


def _replaced(a: _Alignment, b: _Alignment) -> int:
    """How much each text has of its own at the same end. If one goes on far longer, the other was cut there."""
    is_cut = max(a.after, b.after) > 2 * min(a.after, b.after)
    return min(a.before, b.before) + (0 if is_cut else min(a.after, b.after))


def similarity(one: Text, other: Text, is_same_source: bool) -> float:
    """Up to 1 for the same text, and 0 for different ones. A header, footer or cut of one of them does not count."""
    if not is_same_source and one.given != other.given and (share := _verbatim_share(one.given, other.given)):
        return share
    if one.words == other.words:
        return 1.0 if one.words else 0.0
    if not is_same_source and (share := _verbatim_share(*(b" ".join(each.words).decode() for each in (one, other)))):
        return share
    common = len(one.shingle_set & other.shingle_set)
    shorter, longer = sorted((len(one.shingle_set), len(other.shingle_set)))
    if common < max(_MIN_EXCERPT, shorter / 2) or (is_same_source and common < _MIN_SHARE_WITHIN_SOURCE * longer):
        return 0.0
    if longer - common > _MAX_DIFFERENCE * common / 2:
        a, b = _align(one, other), _align(other, one)
        shared, ends = min(a.shared, b.shared), min(a.before + a.after, b.before + b.after)
        if not is_same_source:
            ends = max(ends - _ADDED.words(shared), _replaced(a, b) - _REPLACED.words(shared), 0)
        if max(a.unshared, b.unshared) + ends > _MAX_DIFFERENCE * shared:
            return 0.0
    return 0.0 if _demands_differ(one, other, is_same_source) else common / longer


def _verbatim_share(*texts: str) -> float:
    """Most copies are a stretch of the original between a few words of their own, which is quick to see."""
    shorter, longer = sorted(texts, key=len)
    middle = shorter[_FEW_CHARACTERS:-_FEW_CHARACTERS]
    if middle not in longer or len(middle.split(None, _MIN_WHOLE)) < _MIN_WHOLE:
        return 0.0
    ends = Text(f"{shorter[: 2 * _FEW_CHARACTERS]} {shorter[-2 * _FEW_CHARACTERS :]}")
    return len(middle) / len(longer) if _DEMAND_WORDS.isdisjoint(ends.words) else 0.0


def _demands_differ(one: Text, other: Text, is_same_source: bool) -> bool:
    """Another site's copy may lack some of them, as it may be cut. It does not have others in their place."""
    if is_same_source:
        return one.demands != other.demands
    return any(a - b and b - a for a, b in zip(one.demands, other.demands, strict=True))


def are_unrelated(one: Text, other: Text) -> bool:
    """Neither is even a loose copy of the other. A short text may be a summary, so there any shared phrase counts."""
    shorter, common = min(len(one.shingle_set), len(other.shingle_set)), len(one.shingle_set & other.shingle_set)
    return common < _MAX_UNRELATED_SHARE * shorter if shorter >= _MIN_WHOLE else shorter >= _MIN_EXCERPT and not common


class TextIndex:
    """Numbers texts by their shingles, and finds those that another may be a copy of, at a cost that does not grow.

    The first few are always candidates, and show what the employer writes in every posting. Each later one is filed
    under some shingles that no earlier text is filed under.
    """

    def __init__(self) -> None:
        self._count = 0
        self._boilerplate: set[int] = set()
        self._owners: dict[int, int] = {}

    def add(self, shingles: Sequence[int]) -> None:
        if self._count < ALWAYS_COMPARED:
            self._boilerplate.update(shingles)
        else:
            new = [each for each in shingles if each not in self._boilerplate and each not in self._owners]
            anchors = new[:4] + new[4 :: len(new) // _ANCHORS + 1]  # an excerpt has only the first
            self._owners.update(dict.fromkeys([*anchors, hash(tuple(shingles))], self._count))
        self._count += 1

    def candidates(self, shingles: Sequence[int]) -> list[int]:
        first = list(range(min(self._count, ALWAYS_COMPARED)))
        if not self._owners:
            return first
        if (same := self._owners.get(hash(tuple(shingles)))) is not None:
            return [same]
        hits = Counter(self._owners[each] for each in shingles if each in self._owners)
        return first + [number for number, _ in hits.most_common(_CANDIDATES)]
