"""An Excel workbook. Cells become the text that a CSV export would hold, with ISO dates."""

import itertools
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time
from typing import IO, Any
from zipfile import ZipInfo

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.context import FileContext
from pipeline_studio.sources.formats.records import Unreadable
from pipeline_studio.sources.formats.table import ROWS_SEARCHED, Row, find_header, read_table

_MAX_UNPACKED_BYTES = 500_000_000  # a workbook's texts are held in memory
_MAX_ROWS = 1_048_576  # as in Excel
_PADDED = re.compile(r"0{2,}")  # the number format that shows 00501

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read


def read_xlsx(file: IO[bytes], members: list[ZipInfo], context: FileContext) -> Iterator[Record]:
    if sum(each.file_size for each in members) > _MAX_UNPACKED_BYTES:
        raise Unreadable(
            f"the workbook unpacks to more than the limit of {_MAX_UNPACKED_BYTES // 10**6} MB. Save it as CSV"
        )
    with (
        _reporting_damage(),
        closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as workbook,
    ):
        headers = {
            sheet.title: header
            for sheet in workbook.worksheets
            if sheet.sheet_state == "visible"
            and (header := find_header(list(itertools.islice(_rows(sheet), ROWS_SEARCHED))))
        }
        name = _sheet_of_jobs(list(headers))
        yield from read_table(headers[name], _rows(workbook[name]), context)


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except LookupError, ValueError, TypeError, SyntaxError, OSError:  # openpyxl has no error type of its own
        raise Unreadable("the file is damaged, or not an xlsx workbook. Open it and save it again") from None


def _sheet_of_jobs(tables: list[str]) -> str:
    if not tables:
        raise Unreadable("no sheet has a header of two or more columns")
    chosen = tables if len(tables) == 1 else [name for name in tables if name.strip().casefold() == "jobs"]
    if not chosen:
        raise Unreadable(f"several sheets hold a table ({', '.join(tables)}). Name the one to read “Jobs”")
    return chosen[0]


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would hide rows
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > _MAX_ROWS:
            raise Unreadable(f"the sheet has more than the limit of {_MAX_ROWS:,} rows")
        if not (row := Row(number, [_text(cell) for cell in cells])).is_blank:
            yield row


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str():
            return unescape(value)  # Excel writes a carriage return as _x000D_
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float() if value % 1 == 0:
            return str(int(value)).zfill(len(cell.number_format) if _PADDED.fullmatch(cell.number_format) else 0)
        case float():
            return f"{value:.15g}"  # the digits that Excel keeps
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
    return str(value)
