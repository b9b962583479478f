"""From a parsed record to a job: by its producer's converter, or by the mapper."""

from collections.abc import Sequence
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import BadRecord, job_error
from pipeline_studio.sources.error_replies import is_error_record
from pipeline_studio.sources.mapping.cells import fields_to_map
from pipeline_studio.sources.producers import ashby, greenhouse, jobo, lever
from pipeline_studio.sources.producers.described import TABLE_ROW, WRAPPERS, producer_of, unwrapped

if TYPE_CHECKING:
    from pipeline_studio.sources.mapping.field_map import Mapper

_CONVERTERS = (greenhouse, lever, ashby, jobo)
_ALL_TELLTALES = frozenset(WRAPPERS).union(*(each.TELLTALE_FIELDS for each in _CONVERTERS))
# What follows from a field, and so changes when the user corrects it.
_DERIVED = {
    "location": ("location", "locations", "regions"),
    "is_remote": ("is_remote", "workplace"),
    "workplace": ("is_remote", "workplace"),
}


def converter_of(record: Document) -> ModuleType | None:
    return next((each for each in _CONVERTERS if record.keys() >= each.TELLTALE_FIELDS), None)


def to_job_shape(record: Document) -> Document | None:
    """For a source with no `fields`: a table's row, and JSON of an unknown kind, pass as they are."""
    if _ALL_TELLTALES.isdisjoint(record):
        return record
    wrapper, fields = unwrapped(record)
    if wrapper:
        return fields if wrapper == TABLE_ROW else _mapper_of(producer_of(record)).convert(fields)
    if not (converter := converter_of(record)):
        return record
    try:
        return converter.convert(record)  # type: ignore[no-any-return]
    except BadRecord:
        raise
    except Exception as error:
        reason = f"it looks like a job from {converter.NAME}, but cannot be converted ({job_error(error)})"
        raise BadRecord(reason, {name: record.get(name) for name in ("id", "title")}) from None


def mapped_job(record: Document, mapper: Mapper, places: Sequence[Document], is_remote: bool) -> Document | None:
    fields = unwrapped(record)[1]
    if mapper.field_map.is_raw or (not mapper.view(fields).peek("title") and is_error_record(fields)):
        return fields
    if not converter_of(record):
        return mapper.convert(fields_to_map(record), places, is_remote)
    if job := to_job_shape(record):
        corrected = mapper.convert(fields)
        for field in mapper.field_map.chosen:
            name, _, part = field.partition(".")
            if part and name != "location":
                job[name] = job[name] | {part: corrected[name][part]}
            else:
                job |= {each: corrected[each] for each in _DERIVED.get(name, (name,))}
    return job


@cache
def _mapper_of(producer: str) -> Mapper:
    from pipeline_studio.sources.mapping.field_map import FieldMap, Mapper

    return Mapper(FieldMap(producer))
