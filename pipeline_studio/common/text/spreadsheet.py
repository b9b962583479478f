"""Text for a CSV cell."""

import re

_FORMULA = re.compile("[\t\r\n]|\\s*[-=+@\uff0d\uff1d\uff0b\uff20]")  # the last four are their full-width forms


def without_formula(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell."""
    return f"'{text}" if _FORMULA.match(text) else text
