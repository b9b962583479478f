"""Cells that hold more than text."""

import ast
import re
from contextlib import suppress
from typing import Any

from pipeline_studio.common.documents import Document, decode, encode, is_deeper
from pipeline_studio.common.limits import MAX_NESTING
from pipeline_studio.sources.producers.described import TABLE_ROW, unwrapped

_LITERAL = re.compile(r"""(?:\[?\{|\[)["'].*[]}]\Z""", re.DOTALL)
_MAX_LITERAL_LENGTH = 100_000


def fields_to_map(record: Document) -> Document:
    """A dataframe saved as a table has objects and lists in its cells, as Python or JSON writes them."""
    wrapper, fields = unwrapped(record)
    if wrapper != TABLE_ROW:
        return fields
    return {
        name: _literal(cell) if isinstance(cell, str) and _LITERAL.match(cell) else cell
        for name, cell in fields.items()
    }


def _literal(cell: str) -> object:
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if len(cell) <= _MAX_LITERAL_LENGTH and not is_deeper(value := _parse_literal(cell), MAX_NESTING // 2):
            return value
    return cell


def _parse_literal(cell: str) -> Any:
    try:
        return decode(cell)
    except ValueError:
        return decode(encode(ast.literal_eval(cell)))
