"""Rows of text cells to records, for CSV and spreadsheets alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline_studio.common.documents import Document, encode, excerpt
from pipeline_studio.common.limits import MAX_NESTING
from pipeline_studio.common.text.wording import counted
from pipeline_studio.sources.base import BROKEN, Record
from pipeline_studio.sources.formats.context import FileContext
from pipeline_studio.sources.formats.records import NoRows, Unreadable
from pipeline_studio.sources.mapping.names import looks_like_job, rank, words_of
from pipeline_studio.sources.producers.described import TABLE_ROW

ROWS_SEARCHED = 20  # for the header
_TOTALS = ("total", "totals", "grand total", "sum")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.cells))


def find_header(first_rows: Sequence[Row]) -> Row | None:
    """The first row that names a job's fields, or that fills most of the table's width. Titles above it fill less."""
    width = max((row.filled for row in first_rows), default=0)
    return next((row for row in first_rows if row.filled > max(width * 2 / 3, 1) or _names_fields(row)), None)


def _names_fields(row: Row) -> bool:
    names = [cell for cell in row.cells if cell.strip()]
    has_id = any(rank("id", words_of(name)) is not None for name in names)
    return len(names) > 1 and looks_like_job(dict.fromkeys(names), other_fields=0 if has_id else 1)


def read_table(header: Row, rows: Iterator[Row], context: FileContext) -> Iterator[Record]:
    """`rows` may start above the header."""
    columns, names = _columns(header, context.is_lenient), [cell.strip() for cell in header.cells]
    has_rows, footer = False, None
    for line, untrimmed in rows:
        cells = [cell.strip() for cell in untrimmed]
        if line <= header.line or not any(cells) or cells == names or _is_total(cells):
            continue
        if len(cells) == 1 and context.is_lenient and has_rows:
            footer = footer or Row(line, cells)  # unless another job follows
            continue
        for row in filter(None, (footer, Row(line, cells) if len(cells) == 1 or any(cells[len(columns) :]) else None)):
            problem = (
                f"the row has {counted(len(row.cells), 'cell')}, but the header on line {header.line:,} has "
                f"{len(columns)}. Remove any notes, and put quotes around a cell with a separator or line break"
            )
            if not (context.is_lenient and has_rows):
                raise Unreadable(f"line {row.line:,}: {problem}")
            yield Record(row.line, BROKEN + problem.encode())
        footer = None
        if any(cells[len(columns) :]):
            continue
        has_rows = True
        yield Record(line, encode(_nested(columns, cells + [""] * (len(columns) - len(cells)))))
    if not has_rows:
        raise NoRows(names)


def _is_total(cells: list[str]) -> bool:
    """A job at a company named Total has other words too."""
    label, *others = filter(None, cells)
    return label.casefold().rstrip(":") in _TOTALS and not any(map(str.isalpha, "".join(others)))


class _Column(NamedTuple):
    parents: list[str]
    key: str
    is_named: bool


def _columns(header: Row, is_lenient: bool) -> list[_Column]:
    names = [cell.strip() for cell in header.cells]
    counts = Counter(filter(None, names))
    if (repeated := next((name for name, count in counts.items() if count > 1), None)) and not is_lenient:
        raise Unreadable(f"line {header.line:,}: two columns are named {excerpt(repeated)}. Rename one")
    columns, seen = [], set()
    for number, written in enumerate(names, 1):
        name = f"{written}_{number}" if written and written in seen else written
        seen.add(written)
        parts = name.split(".", MAX_NESTING)
        is_path = all(part and part == part.strip() for part in parts)  # not "Ref. no."
        if is_path and not any(".".join(parts[:length]) in counts for length in range(1, len(parts))):
            columns.append(_Column(parts[:-1], parts[-1], True))
        else:
            columns.append(_Column([], name or f"column_{number}", bool(name)))
    return columns


def _nested(columns: list[_Column], cells: list[str]) -> Document:
    record: Document = {}
    for (parents, key, is_named), cell in zip(columns, cells, strict=False):
        if is_named or cell:
            fields = record
            for parent in parents:
                fields = fields.setdefault(parent, {})
            fields[key] = cell
    return {TABLE_ROW: record}
