"""Chooses a file's field map, and joins the rows of one job. The records wait on disk until the last one is seen."""

import struct
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from msgspec.structs import replace

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.text.wording import listed
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.convert import converter_of
from pipeline_studio.sources.error_replies import is_error_record
from pipeline_studio.sources.formats.records import Unreadable, parse_fields
from pipeline_studio.sources.mapping.cells import fields_to_map
from pipeline_studio.sources.mapping.columns import Columns
from pipeline_studio.sources.mapping.field_map import FieldMap, Mapper
from pipeline_studio.sources.mapping.guess import guess_fields
from pipeline_studio.sources.mapping.names import rank, words_of
from pipeline_studio.sources.mapping.packed import header
from pipeline_studio.sources.mapping.reading import SAMPLE_RECORDS, Reading
from pipeline_studio.sources.mapping.values import is_blank, text_of
from pipeline_studio.sources.producers.described import producer_of
from pipeline_studio.sources.waiting import check_cancelled

_ENTRY = struct.Struct("QIQ")  # a record's line, the hash of its id, and its size
_IN_MEMORY_BYTES = 4_000_000
_MAX_NOTICES = 5  # at each end of a file
_MAX_PLACES = 1000
_RECORDS_BETWEEN_CHECKS = 2_000


def mapped_records(reading: Reading, records: Iterator[Record]) -> Iterator[Record]:
    sample = [fields for each in reading.sample if (fields := _parsed(each.raw))]
    settings = reading.settings
    if reading.field_map:
        return _after_whole_file(reading, records, reading.field_map)
    if settings.fields == "raw":
        start = header(FieldMap(is_raw=True))
    elif not sample or all(map(converter_of, sample)):  # nothing is left to guess
        start = header(FieldMap(chosen=settings.fields)) if isinstance(settings.fields, dict) else b""
    else:
        return _after_whole_file(reading, records, choose_fields(reading, sample))
    return (Record(line, start + raw) for line, raw in records)


def choose_fields(reading: Reading, sample: list[Document]) -> FieldMap:
    """What an earlier read chose stays. Only the fields that it did not find are looked for again."""
    settings, stored = reading.settings, reading.choice
    id_fields = [] if reading.id_fields == ["id"] else reading.id_fields
    if not settings.is_mapped:
        return FieldMap()
    rows = [fields_to_map(each) for each in sample]
    producer, guessed = producer_of(sample[len(sample) // 2]), guess_fields(rows)
    if stored.pop("may_be_outdated", False):  # keep only what this file still has
        old = Mapper(FieldMap(guessed=stored.get("guessed", {})))
        present = {field for row in rows for field, paths in old.view(row).paths.items() if paths}
        kept = {
            field: paths
            for field, paths in stored.get("guessed", {}).items()
            if field in present or (not paths and "title" in present)
        }
        stored = {"guessed": kept}
    # With no id column the id is built from the link, and that choice too must last.
    guessed = {"id": []} | guessed | stored.get("guessed", {})
    field_map = FieldMap(
        stored.get("producer", producer),
        guessed | ({"id": id_fields} if len(id_fields) == 1 else {}),
        settings.fields if isinstance(settings.fields, dict) else {},
        is_auto=True,
        id_fields=id_fields,
    )
    views = list(map(Mapper(field_map).view, rows))
    columns = listed(list(rows[len(rows) // 2])[:30])
    for field, path in field_map.chosen.items():
        if path and not any(view.paths[field] for view in views):
            reading.questions[field] = f"{field} is mapped to “{path}”, which no record has. The fields are {columns}"
    if any(view.peek("title") for view in views):
        reading.choice = stored | {"producer": field_map.producer, "guessed": guessed}
    elif "title" not in field_map.chosen and not all(map(is_error_record, rows)):
        reading.questions["title"] = f"No job title was found. Map `title` in `fields` to one of {columns}"
    return field_map


def mapper_for(reading: Reading, records: list[Document]) -> Mapper:
    """For records that are all at hand, and that each stand for one job."""
    if reading.settings.fields == "raw":
        return Mapper(FieldMap(is_raw=True))
    field_map = choose_fields(reading, records[:SAMPLE_RECORDS])
    columns = Columns(Mapper(field_map), [])
    for each in records:
        columns.add(each)
    return Mapper(_settled(reading, field_map, columns))


def _after_whole_file(reading: Reading, records: Iterator[Record], field_map: FieldMap) -> Iterator[Record]:
    if not (field_map.is_auto or field_map.producer):  # XML with no `fields`
        field_map.producer = producer_of(_parsed(reading.sample[0].raw))
    mapper = Mapper(field_map)
    columns = Columns(mapper, [] if reading.id_fields == ["id"] else reading.id_fields)
    with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as spool:
        parsed = ((each, fields_to_map(_parsed(each.raw))) for each in records)
        for number, ((line, raw), fields) in enumerate(
            _without_notices(parsed, mapper) if field_map.is_auto else parsed
        ):
            if not number % _RECORDS_BETWEEN_CHECKS:
                check_cancelled()
            spool.write(_ENTRY.pack(line, columns.add(fields), len(raw)) + raw)
        field_map = _settled(reading, field_map, columns)
        start, joined = header(field_map), _joined_rows(spool, mapper, columns, field_map)
        for number, (line, _, raw) in enumerate(_spooled(spool)):
            if (own_start := joined.get(number, start)) is not None:
                yield Record(line, own_start + raw)


def _settled(reading: Reading, field_map: FieldMap, columns: Columns) -> FieldMap:
    shown = columns.date_order(reading.choice.get("date_order"))
    order = reading.settings.date_order or shown
    if shown and field_map.is_auto:
        reading.choice |= {"date_order": shown}
    if columns.ambiguous_date and field_map.is_auto and not order:
        reading.ambiguous_date = columns.ambiguous_date
        reading.questions["published_at"] = (
            f"Dates such as {columns.ambiguous_date} could be day/month or month/day, so they are left empty. "
            "Set `date_order` to day-first or month-first"
        )
    beside = reading.context.beside_jobs
    companies = (value for key, value in beside.items() if rank("company.name", words_of(key)) is not None)
    company = text_of([beside.get(field_map.known.company_key), *companies]) if field_map.is_auto else field_map.company
    reading.field_map = replace(
        field_map,
        date_order=order,
        decimal_mark=columns.decimal_mark(),
        company=company,
        base_url=reading.context.base_url,
    )
    return reading.field_map


def _without_notices(rows: Iterator[tuple[Record, Document]], mapper: Mapper) -> Iterator[tuple[Record, Document]]:
    """Drops a legal notice before the jobs, or a footer after them."""
    waiting: list[tuple[Record, Document]] = []
    has_jobs, widest = False, 0
    for row in rows:
        fields, view = row[1], mapper.view(row[1])
        filled = sum(not is_blank(each) for each in fields.values())
        widest = max(widest, filled)
        is_job = view.peek("title") or view.peek("apply_url") or view.peek("id")
        is_notice = fields and (not is_job or (filled == 1 and widest > 2)) and not is_error_record(fields)
        if is_notice and len(waiting) < _MAX_NOTICES:
            waiting.append(row)
            continue
        yield from waiting if has_jobs or is_notice else ()
        yield row
        waiting, has_jobs = [], True
    yield from () if has_jobs else waiting


def _joined_rows(spool: IO[bytes], mapper: Mapper, columns: Columns, field_map: FieldMap) -> dict[int, bytes | None]:
    """By record number, where an id comes with several places: a header for its last row, and None for the others."""
    groups: dict[str, tuple[list[int], list[Document], list[bool | None]]] = {}
    for number, (_, id_hash, raw) in enumerate(_spooled(spool) if columns.repeated else ()):
        if id_hash in columns.repeated:
            fields = fields_to_map(_parsed(raw))
            view = mapper.view(fields)
            numbers, places, flags = groups.setdefault(columns.identity(fields, view), ([], [], []))
            numbers.append(number)
            flags.append(view.flag("is_remote"))
            if len(places) < _MAX_PLACES:
                places += [each for each in view.places() if any(each.values()) and each not in places]
    joined: dict[int, bytes | None] = {}
    for numbers, places, flags in groups.values():
        if len(numbers) > 1 and (len(places) > 1 or len(set(flags)) > 1):
            joined |= dict.fromkeys(numbers) | {numbers[-1]: header(field_map, places, any(flags))}
    return joined


def _spooled(spool: IO[bytes]) -> Iterator[tuple[int, int, bytes]]:
    spool.seek(0)
    while entry := spool.read(_ENTRY.size):
        line, id_hash, size = _ENTRY.unpack(entry)
        yield line, id_hash, spool.read(size)


def _parsed(raw: bytes) -> Document:
    """Empty for a faulty record, which is reported when it is converted."""
    with suppress(Unreadable, JobError):
        return parse_fields(raw)[0]
    return {}
