"""An excerpt needs only the start of a description, so the rest of its HTML is not read."""

from collections.abc import Callable
from typing import Any

from pipeline_studio.common.text.html_text import plain_text_starts, strip_tags_starts
from pipeline_studio.engine.liquid.text import to_text

_STARTS = {"strip_html": strip_tags_starts, "plain_text": plain_text_starts}


def lazily(maker: str, cutter: str, arguments: list[Any]) -> Callable[[object], str] | None:
    """A stand-in for the first filter, if there is one, that the second cannot tell from it."""
    is_enough = _enough_for(cutter, arguments)
    if maker not in _STARTS or not is_enough:
        return None
    starts = _STARTS[maker]

    def start_of(value: object) -> str:
        for text in starts(to_text(value)):
            if is_enough(text):
                break
        return text

    return start_of


def _enough_for(cutter: str, arguments: list[Any]) -> Callable[[str], bool] | None:
    count, *others = arguments
    if type(count) is not int or not 0 <= count < 1_000_000:
        return None
    if cutter in ("truncate_words", "truncatewords"):
        return lambda text: len(text.split(None, count + 1)) > count + 1
    if cutter == "truncate" and count >= len(to_text(others[0]) if others else "..."):
        return lambda text: len(text) > count
    if cutter == "slice" and others and type(others[0]) is int and others[0] >= 0:
        return lambda text: len(text) > count + others[0]
    return None
