"""What a title says besides the role."""

import re

_BETWEEN_REMARKS = re.compile(r"[,;:|/()\[\]–—]| - ")
_MAX_TITLE_LENGTH = 300


def title_remarks(title: str) -> list[str]:
    """The parts of “Cook (part-time) - Remote”."""
    return [part.strip() for part in _BETWEEN_REMARKS.split(title[:_MAX_TITLE_LENGTH])]
