"""The filters that take a regular expression."""

import re
from time import thread_time
from typing import Any

from pipeline_studio.common.limits import MAX_NODE_OUTPUT, MAX_TEMPLATE_SECONDS
from pipeline_studio.common.regex import compile_regex
from pipeline_studio.engine.liquid.text import to_text

_GROUP = re.compile(r"\\([0-9\\])")


def regex_extract(value: object, pattern: object, group: Any = None) -> str | None:
    """The first match's first group, or all of it if the pattern has none."""
    regex = compile_regex(str(to_text(pattern)))
    number = min(regex.groups, 1) if group is None else _checked_group(regex, int(group))
    match = regex.search(to_text(value))
    return match and match[number]  # type: ignore[no-any-return]


def regex_replace(value: object, pattern: object, replacement: object = "") -> str:
    regex, text = compile_regex(str(to_text(pattern))), to_text(value)
    literal, *rest = _GROUP.split(to_text(replacement))
    groups = [each if each == "\\" else _checked_group(regex, int(each)) for each in rest[::2]]
    pieces, end, size, deadline = [], 0, 0, thread_time() + MAX_TEMPLATE_SECONDS
    for match in regex.finditer(text):
        filled = (each if isinstance(each, str) else match[each] or "" for each in groups)
        new = literal + "".join(part + after for part, after in zip(filled, rest[1::2], strict=True))
        pieces += [text[end : match.start()], new]
        end, size = match.end(), size + len(new)
        if size > MAX_NODE_OUTPUT:
            raise ValueError(f"the result would pass the limit of {MAX_NODE_OUTPUT // 1_000_000} MB")
        if thread_time() > deadline:  # each search is linear, but a pattern can make every one read to the end
            raise ValueError(f"it passes the limit of {MAX_TEMPLATE_SECONDS} s for one job")
    return "".join(pieces) + text[end:]


def _checked_group(regex: Any, number: int) -> int:
    if not 0 <= number <= regex.groups:
        raise ValueError(f"the pattern has no group {number}")
    return number
