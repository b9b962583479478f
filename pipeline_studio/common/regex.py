"""Users' regular expressions. They run on RE2, whose time is linear in the text."""

from functools import lru_cache
from typing import Any

import re2

from pipeline_studio.common.documents import excerpt


def regex_options() -> Any:
    options = re2.Options()
    options.log_errors = False
    return options


@lru_cache(maxsize=256)
def compile_regex(pattern: str, case_sensitive: bool = True) -> Any:
    """It matches UTF-8 bytes, which saves working out offsets. Raises ValueError for a bad pattern."""
    options = regex_options()
    options.case_sensitive = case_sensitive
    try:
        return re2.compile(pattern.encode(), options)
    except re2.error as error:
        raise ValueError(
            f"{excerpt(pattern)} is not a valid regular expression ({error.args[0].decode(errors='replace')}). "
            "Use RE2 syntax, which has no look-around or back-references"
        ) from None
