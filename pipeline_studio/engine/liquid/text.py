"""The kinds of text in a render. Each is a `str`, so stock tags and filters take them as they are.

A plain `str` is always data. Only these classes can put syntax in the output.
"""

from typing import Any, NamedTuple, Self

import msgspec
from liquid import Undefined
from liquid.drops import ForLoop, TableRowLoop

OUTSIDE, IN_STRING, AFTER_BACKSLASH = range(3)
_LOOP = ForLoop | TableRowLoop


class Syntax(str):
    """Text that the template's author wrote."""

    position: int  # in the template
    encoded: bytes
    state_after: tuple[int, ...]  # by the JSON lexer's state before it

    def __new__(cls, text: str, position: int) -> Self:
        syntax = super().__new__(cls, text)
        syntax.position, syntax.encoded = position, text.encode()
        syntax.state_after = tuple(_scan(text, state) for state in (OUTSIDE, IN_STRING, AFTER_BACKSLASH))
        return syntax


def _scan(text: str, state: int) -> int:
    for character in text:
        if state == AFTER_BACKSLASH:
            state = IN_STRING
        elif character == '"':
            state = IN_STRING if state == OUTSIDE else OUTSIDE
        elif character == "\\" and state == IN_STRING:
            state = AFTER_BACKSLASH
    return state


class Printed(NamedTuple):
    value: Any
    position: int


class Fragment(str):
    """Syntax and values mixed, as a capture or a join leaves them. It reads as their plain text."""

    pieces: list[Printed]

    def __new__(cls, pieces: list[Printed]) -> Self:
        fragment = super().__new__(cls, "".join(to_text(piece.value) for piece in pieces))
        fragment.pieces = pieces
        return fragment


class Json(str):
    """The `json` filter's result: one whole value outside quotes, text inside."""


class NoItems(str):
    """An empty list joined with `","`. The quotes around it must not become an item."""


def _to_builtin(value: object) -> object:
    if isinstance(value, Undefined):
        return None
    if isinstance(value, range):
        return list(value)
    if isinstance(value, _LOOP):
        return {}
    return str(value)


to_json = msgspec.json.Encoder(enc_hook=_to_builtin).encode


def to_text(value: object) -> str:
    """A value as Liquid prints it, but an object as JSON and never as Python's repr."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, Undefined):
        return ""
    if isinstance(value, list | tuple):
        return "".join(map(to_text, value))
    if isinstance(value, bool | dict | _LOOP):
        return to_json(value).decode()
    if isinstance(value, range):
        return f"{value.start}..{value.stop - 1}"
    return str(value)
