"""How two JSON values differ, field by field."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from pipeline_studio.common.documents import content_hash, excerpt
from pipeline_studio.common.paths import joined

_SHOWN_CHARACTERS = 160
_LEAD_IN = 30


class Difference(NamedTuple):
    path: str
    before: str | None  # as shortened JSON; None where the field is absent
    after: str | None


def differences(before: Any, after: Any, path: str = "") -> Iterator[Difference]:
    if before is after or (type(before) is str and before == after):
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in after | before:
            inner = joined(path, key)
            if key in before and key in after:
                yield from differences(before[key], after[key], inner)
            else:
                yield Difference(
                    inner, *(excerpt(side[key], _SHOWN_CHARACTERS) if key in side else None for side in (before, after))
                )
    elif content_hash(before) != content_hash(after):
        if isinstance(before, str) and isinstance(after, str):
            before, after = _from_first_difference(before, after)
        yield Difference(path, excerpt(before, _SHOWN_CHARACTERS), excerpt(after, _SHOWN_CHARACTERS))


def _from_first_difference(before: str, after: str) -> tuple[str, str]:
    same = len(os.path.commonprefix([before, after]))  # noqa: RUF071
    if same < _SHOWN_CHARACTERS - _LEAD_IN:
        return before, after
    return "…" + before[same - _LEAD_IN :], "…" + after[same - _LEAD_IN :]
