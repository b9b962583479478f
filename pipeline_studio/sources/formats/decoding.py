"""Text in any encoding, as a stream of UTF-8."""

import codecs
import io
from collections.abc import Iterator
from functools import partial
from typing import Any

import webencodings

from pipeline_studio.sources.formats.records import Unreadable

_BLOCK_BYTES = 1 << 18


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError) or error.encoding != "utf-8":
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


class BlockStream(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._unread = filter(None, blocks), b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._unread or next(self._blocks, b"")
        size = min(len(buffer), len(block))
        buffer[:size], self._unread = block[:size], block[size:]
        return size


def as_utf8(stream: io.BufferedReader, charset: str | None) -> io.BufferedReader:
    """A byte-order mark outranks the charset. Excel names none, so bytes that are not UTF-8 are Windows-1252."""
    if not (encoding := webencodings.lookup(charset or "utf-8")):
        raise Unreadable(f"the stated encoding is not supported ({charset!s:.40}). Save the file as UTF-8")
    if encoding.name == "windows-1252":  # many servers say so of UTF-8 too
        encoding = webencodings.UTF8

    def blocks() -> Iterator[bytes]:
        try:
            texts, _ = webencodings.iter_decode(iter(partial(stream.read, _BLOCK_BYTES), b""), encoding, "windows-1252")
            yield from map(str.encode, texts)
        except UnicodeDecodeError as error:
            raise Unreadable(f"the text is not valid {error.encoding.upper()}, or was cut short") from None

    return io.BufferedReader(BlockStream(blocks()), 4 * _BLOCK_BYTES)
