"""Failures that differ only in the values they quote have one cause."""

import re

_QUOTED_VALUE = re.compile(r'"(?:[^"\\]|\\.)*+"?|`[^`]*+`|\'[^\' ]*+\'|(?<!line )\b\d[\d,.]*+| at: .*')


def cause_of(reason: str) -> str:
    return _QUOTED_VALUE.sub("", reason)
