"""Where a render writes. python-liquid takes these for its text buffers."""

import bisect
import math
import re
import secrets
from typing import Any

from pipeline_studio.common.documents import decode, excerpt
from pipeline_studio.common.limits import MAX_LIST_ITEMS, MAX_NODE_OUTPUT
from pipeline_studio.engine.liquid.text import (
    AFTER_BACKSLASH,
    IN_STRING,
    OUTSIDE,
    Fragment,
    Json,
    NoItems,
    Printed,
    Syntax,
    to_json,
    to_text,
)

_BARE_VALUE = re.compile(
    r"[ \t\r\n]*+(-?(0|[1-9][0-9]*+)(\.[0-9]++)?([eE][+-]?[0-9]++)?|true|false|null|\[\]|\{\})[ \t\r\n]*+"
)
_NO_ITEMS = secrets.token_hex(16)  # random, so that no job can hold it
_TOO_LARGE = f"the output passes the limit of {MAX_NODE_OUTPUT // 1_000_000} MB"


class RenderError(Exception):
    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.position = position


class Buffer:
    def write(self, text: str | Printed) -> None:
        self.print(*(text if isinstance(text, Printed) else (text, 0)))

    def print(self, value: Any, position: int) -> None:
        raise NotImplementedError


class Recorder(Buffer):
    """Keeps what a capture prints, for whoever prints the capture."""

    def __init__(self) -> None:
        self._pieces: list[Printed] = []
        self._size = 0

    def print(self, value: Any, position: int) -> None:
        self._size += len(to_text(value))
        self._pieces += value.pieces if isinstance(value, Fragment) else [Printed(value, position)]
        if self._size > MAX_NODE_OUTPUT or len(self._pieces) > MAX_LIST_ITEMS:
            raise RenderError(_TOO_LARGE, position)

    def getvalue(self) -> Fragment:
        return Fragment(self._pieces)


class JsonBuffer(Buffer):
    """Follows the template's quotes, and writes each value as its place in the JSON needs."""

    def __init__(self) -> None:
        self.text = bytearray()
        self.state = OUTSIDE
        self._has_empty_join = False

    def print(self, value: Any, position: int) -> None:
        kind = type(value)
        if kind is Syntax:
            part = value.encoded
            self.state = value.state_after[self.state]
        elif kind is Fragment:
            for piece in value.pieces:
                self.print(*piece)
            return
        elif self.state == IN_STRING:
            if kind is NoItems:
                value, self._has_empty_join = _NO_ITEMS, True
            part = to_json(to_text(value))[1:-1]
        elif self.state == AFTER_BACKSLASH:
            raise RenderError("a backslash comes right before a value. Write \\\\ for a backslash", position)
        else:
            part = _bare(value, position)
        self.text += part
        if len(self.text) > MAX_NODE_OUTPUT:
            raise RenderError(_TOO_LARGE, position)

    def parsed(self) -> Any:
        parsed = decode(self.text)
        return _without_empty_joins(parsed) if self._has_empty_join else parsed


class TracingBuffer(JsonBuffer):
    """Also knows which part of the template wrote what."""

    def __init__(self) -> None:
        super().__init__()
        self._starts: list[int] = []
        self._origins: list[Syntax | int] = []

    def print(self, value: Any, position: int) -> None:
        if type(value) is not Fragment:
            self._starts.append(len(self.text))
            self._origins.append(value if type(value) is Syntax else position)
        super().print(value, position)

    def origin(self, offset: int) -> int:
        """The position in the template that wrote this byte of the output."""
        if not self._starts:
            return 0
        index = bisect.bisect_right(self._starts, offset) - 1
        origin = self._origins[index]
        if isinstance(origin, int):
            return origin
        return origin.position + len(origin.encoded[: offset - self._starts[index]].decode(errors="ignore"))


def _bare(value: Any, position: int) -> bytes:
    if isinstance(value, str):
        if isinstance(value, Json) or _BARE_VALUE.fullmatch(value):
            return value.encode()
        raise RenderError(f"the text {excerpt(value)} is outside quotes. Put quotes around it, or add | json", position)
    if isinstance(value, float) and not math.isfinite(value):
        raise RenderError(f"JSON has no number {value}", position)
    return to_json(value)


def _without_empty_joins(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_empty_joins(item) for item in value if item != _NO_ITEMS]
    if isinstance(value, dict):
        return {_without_empty_joins(key): _without_empty_joins(item) for key, item in value.items()}
    return value.replace(_NO_ITEMS, "") if isinstance(value, str) else value
