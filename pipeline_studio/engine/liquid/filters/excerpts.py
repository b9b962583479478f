"""An excerpt needs only the start of a description, so the rest of its HTML is not read."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pipeline_studio.common.text.html_text import plain_text_starts, strip_tags_starts
from pipeline_studio.engine.liquid.filters.standard import Filter, first_words, sliced, truncate, truncate_words
from pipeline_studio.engine.liquid.text import to_text

_STARTS = {"strip_html": strip_tags_starts, "plain_text": plain_text_starts}
_CHARACTERS_PER_WORD = 7  # a guess, after which more is read if need be


class _Cut(NamedTuple):
    length: int  # about how many characters it needs
    apply: Callable[[str], tuple[object, bool]]  # the excerpt, and whether more text would leave it the same


def excerpt_filter(maker: str, cutter: Filter, arguments: list[Any]) -> Filter | None:
    """One filter with the result of these two, if there is one."""
    if maker not in _STARTS or not (cut := _cut_by(cutter, *arguments)):
        return None
    starts = _STARTS[maker]

    def excerpt_of(value: object) -> object:
        for text in starts(to_text(value), cut.length):
            excerpt, is_final = cut.apply(text)
            if is_final:
                break
        return excerpt

    return excerpt_of


def _cut_by(cutter: Filter, count: object, *others: object) -> _Cut | None:
    if type(count) is not int or not 0 <= count < 1_000_000 or len(others) > 1:
        return None
    ending = to_text(others[0]) if others else "..."
    if cutter is truncate_words:
        return _Cut(count * _CHARACTERS_PER_WORD, lambda text: first_words(text, count, ending))
    if cutter is truncate and count >= len(ending):
        return _Cut(count, lambda text: (truncate(text, count, ending), len(text) > count))
    if cutter is sliced and others and type(length := others[0]) is int and length >= 0:
        return _Cut(count + length, lambda text: (sliced(text, count, length), len(text) > count + length))
    return None
