"""A zip archive: a workbook, or one zipped file of another format."""

import io
import tempfile
import zlib
from collections.abc import Callable, Iterator
from typing import cast
from zipfile import BadZipFile, ZipExtFile, ZipFile, ZipInfo

from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.context import FileContext
from pipeline_studio.sources.formats.records import Unreadable

_MAX_BYTES = 1_000_000_000
_MAX_GROWTH = 200  # real feeds unpack to 5 to 40 times their size
_ALWAYS_ALLOWED_BYTES = 20_000_000
_BLOCK_BYTES = 1 << 20
_ENCRYPTED = 0x1


def read_zip(
    stream: io.BufferedReader,
    context: FileContext,
    read_member: Callable[[io.BufferedReader, FileContext], Iterator[Record]],
) -> Iterator[Record]:
    with tempfile.TemporaryFile() as copy:  # the index of a zip is at its end, and a download cannot seek
        while block := stream.read(_BLOCK_BYTES):
            copy.write(block)
            if copy.tell() > _MAX_BYTES:
                raise Unreadable(f"the zip or xlsx file is larger than the limit of {_MAX_BYTES // 10**9} GB")
        size = copy.tell()
        try:
            with ZipFile(copy) as archive:
                members = [each for each in archive.infolist() if _is_content(each)]
                _check_members(members, size)
                if "[Content_Types].xml" in archive.namelist():
                    from pipeline_studio.sources.formats.xlsx_file import read_xlsx

                    yield from read_xlsx(copy, members, context)
                elif len(members) == 1:
                    yield from read_member(
                        io.BufferedReader(cast(ZipExtFile, archive.open(members[0])), _BLOCK_BYTES), context
                    )
                else:
                    raise Unreadable(f"the zip holds {len(members)} files. It must hold one, or be an xlsx workbook")
        except BadZipFile, NotImplementedError, EOFError, zlib.error:
            raise Unreadable("the zip or xlsx file is cut short or damaged") from None


def _is_content(member: ZipInfo) -> bool:
    return not member.is_dir() and not member.filename.startswith("__MACOSX/")


def _check_members(members: list[ZipInfo], packed_bytes: int) -> None:
    """zipfile never unpacks more than a member's stated size, so the sizes can be trusted."""
    if sum(each.file_size for each in members) > max(packed_bytes * _MAX_GROWTH, _ALWAYS_ALLOWED_BYTES):
        raise Unreadable(f"the zip or xlsx file unpacks to more than the limit of {_MAX_GROWTH} times its size")
    if any(each.flag_bits & _ENCRYPTED for each in members):
        raise Unreadable("the zip has a password. Save it with none")
