"""The mapping step of a source's form: where each job field comes from, and what it holds then."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.paths import parse_path, path_text, read_path
from pipeline_studio.common.values import as_text, is_empty
from pipeline_studio.services.sources.job_cards import JobCard, card_of, percent_of, sample_text, shortened
from pipeline_studio.sources.convert import converter_of
from pipeline_studio.sources.formats.records import Unreadable, parse_fields
from pipeline_studio.sources.mapping.cells import fields_to_map
from pipeline_studio.sources.mapping.field_map import Mapper, RecordView
from pipeline_studio.sources.mapping.reading import Reading
from pipeline_studio.sources.mapping.samples import columns_of
from pipeline_studio.sources.mapping.settings import JOB_FIELDS
from pipeline_studio.sources.mapping.values import text_of

_CARDS = 3
_SAMPLES = 3
_MAX_COLUMNS = 300
_MAIN_FIELDS = {"id", "title", "company.name", "apply_url", "description", "location", "published_at", "compensation"}
_ALSO_FROM = {"id": "apply_url", "workplace": "is_remote", "is_remote": "workplace"}


@dataclass
class MappedField:
    name: str
    label: str
    origin: str  # the paths that its values come from
    percent: int  # of the sampled jobs that have it
    samples: list[str]
    is_main: bool  # else it is shown only on request


@dataclass
class RecordField:
    path: str
    sample: str


@dataclass
class MappingPreview:
    producer: str
    fields: list[MappedField]
    record_fields: list[RecordField]
    cards: list[JobCard]
    ambiguous_date: str


def mapping_preview(reading: Reading, jobs: list[Document]) -> MappingPreview:
    """`reading` has read the sample that gave these jobs."""
    records = []
    for each in reading.sample:
        with suppress(Unreadable, JobError):
            records.append(parse_fields(each.raw)[0])
    rows, field_map = list(map(fields_to_map, records)), reading.field_map
    views = list(map(Mapper(field_map).view, rows)) if field_map else []
    converter = converter_of(records[0]) if records else None
    cards = list(map(card_of, jobs))
    columns = [each for each in columns_of(rows) if each.values][:_MAX_COLUMNS]
    return MappingPreview(
        converter.NAME if converter else field_map.known.label if field_map else "",
        [_field(name, views, jobs, cards) for name in JOB_FIELDS],
        [RecordField(each.path, sample_text(text_of(list(each.values.values())[:1]))) for each in columns],
        cards[:_CARDS],
        reading.ambiguous_date,
    )


def _field(name: str, views: list[RecordView], jobs: list[Document], cards: list[JobCard]) -> MappedField:
    values = [text for job, card in zip(jobs, cards, strict=True) if (text := _value(name, job, card))]
    own = _origin(name, views)
    related = (each for each in JOB_FIELDS if each.startswith(f"{name}.") or each == _ALSO_FROM.get(name))
    origin = own or ", ".join(filter(None, (_origin(each, views) for each in related)))
    return MappedField(
        name,
        JOB_FIELDS[name],
        origin,
        percent_of(len(values), len(jobs)),
        list(dict.fromkeys(values))[:_SAMPLES],
        name in _MAIN_FIELDS or (bool(own) and "." not in name),
    )


def _origin(name: str, views: list[RecordView]) -> str:
    used = Counter(path for view in views for path, _ in list(view.values(name))[:1])
    return ", ".join(str(path[0]) if len(path) == 1 else path_text(path) for path, _ in used.most_common(2))


def _value(name: str, job: Document, card: JobCard) -> str:
    on_card = {"location": card.place, "compensation": card.pay, "description": card.summary}
    if name in on_card:
        return on_card[name]
    value = read_path(job, parse_path(name))
    if is_empty(value):
        return ""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    text = ", ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
    return text.partition("T")[0] if name.endswith("_at") else shortened(text)
