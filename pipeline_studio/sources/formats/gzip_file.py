"""Gzip, unpacked as it is read, within limits."""

import gzip
import io
from typing import Any

from pipeline_studio.sources.formats.records import Unreadable

_MAX_BYTES = 50_000_000_000
_MAX_GROWTH = 500  # real feeds unpack to 5 to 40 times their size
_ALWAYS_ALLOWED_BYTES = 100_000_000


class _Counted(io.RawIOBase):
    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream, self.count = stream, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(buffer)
        self.count += size
        return size


class Gunzipped(_Counted):
    def __init__(self, stream: io.BufferedReader) -> None:
        self._packed = _Counted(stream)
        super().__init__(gzip.GzipFile(fileobj=self._packed, mode="rb"))

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer)
        if self.count > min(max(self._packed.count * _MAX_GROWTH, _ALWAYS_ALLOWED_BYTES), _MAX_BYTES):
            raise Unreadable(
                f"the gzip file unpacks past the limit of {_MAX_GROWTH} times its size, or {_MAX_BYTES // 10**9} GB"
            )
        return size
