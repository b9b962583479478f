"""“Test connection”: what a source's form would read, with nothing saved and nothing spent."""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError, TryAgain, UserError
from pipeline_studio.common.fields import fields_of
from pipeline_studio.common.paths import parse_path, read_path
from pipeline_studio.common.text.wording import counted
from pipeline_studio.common.values import as_text, is_empty
from pipeline_studio.services.sources.mapping_preview import MappingPreview, mapping_preview
from pipeline_studio.services.sources.source_setup import get_source, source_of
from pipeline_studio.services.specs import SourceSpec
from pipeline_studio.sources.base import Part, Source
from pipeline_studio.sources.file_of_jobs import FileOfJobs
from pipeline_studio.sources.formats.records import Unreadable, parse_job
from pipeline_studio.store import bookmarks

_JOBS_SAMPLED = 200
_BYTES_SAMPLED = 10_000_000
_JOBS_SHOWN = 3
_FIELDS_SHOWN = 100
_ERRORS_SHOWN = 5
_CHARACTERS_SHOWN = 120


@dataclass
class FieldPreview:
    path: str
    values: list[str]  # of the first jobs
    is_id: bool
    is_unique: bool  # every sampled job has a value, and a different one


@dataclass
class Preview:
    message: str
    warnings: list[str] = field(default_factory=list)
    fields: list[FieldPreview] = field(default_factory=list)
    can_pick_ids: bool = False
    mapping: MappingPreview | None = None  # in place of `fields`, while the mapping is on


def preview_source(source_id: int | None, spec: SourceSpec) -> Preview:
    row = get_source(source_id).row if source_id else None
    source, stored = source_of(spec, row)
    choice = bookmarks.mapping(row, is_changing=stored.sealed != row.settings) if row else {}
    reader, parts = None, source.parts()
    if isinstance(source, FileOfJobs):
        parts = source.parts_by(reader := source.reader(choice, is_sample=True))
    try:
        if found := source.check():
            return Preview(found)
        sample, errors = _sample(source, parts)
    except TryAgain as error:
        raise UserError(str(error)) from None
    if errors and not sample:
        raise UserError("\n".join(errors))
    jobs = [source.completed(job) for _, job in sample]
    amount = counted(len(jobs), "job")
    has_more = reader.has_more if reader else len(jobs) == _JOBS_SAMPLED
    message = f"Read the first {amount}." if has_more else f"Read {amount}."
    warnings = errors + _id_faults(source, sample)
    if not (reader and reader.settings.is_mapped and jobs):
        return Preview(message, warnings, _fields(source, jobs), not source.has_own_ids)
    mapping = mapping_preview(reader, jobs)
    # The form has its own control for the order of day and month.
    warnings += [text for name, text in reader.questions.items() if name != "published_at" or not reader.ambiguous_date]
    return Preview(message, warnings, mapping=mapping)


def _sample(source: Source, parts: Iterator[Part]) -> tuple[list[tuple[str, Document]], list[str]]:
    """The first jobs, each with its part's id prefix. Every part is opened, so that each failing board is named."""
    sample: list[tuple[str, Document]] = []
    errors: list[str] = []
    for part in parts:
        faults: list[str] = []
        try:
            _add_first_jobs(part, sample, faults)
        except (UserError, TryAgain) as error:
            faults.insert(0, str(error) if sample else part.quoting(error))
        errors += [source.without_secrets(f"{part.name}: {each}" if part.name else each) for each in faults]
    return sample[:_JOBS_SAMPLED], errors[:_ERRORS_SHOWN]


def _add_first_jobs(part: Part, sample: list[tuple[str, Document]], faults: list[str]) -> None:
    size = 0
    for line, raw in itertools.islice(part.records, max(_JOBS_SAMPLED - len(sample), 1)):
        try:
            if (job := parse_job(raw)) is not None:
                sample.append((part.id_prefix, job))
        except (Unreadable, JobError) as error:
            faults.append(f"{part.unit} {line:,}: {error}")
        if (size := size + len(raw)) > _BYTES_SAMPLED:
            return


def _id_faults(source: Source, sample: list[tuple[str, Document]]) -> list[str]:
    identities = []
    for prefix, job in sample:
        with suppress(JobError):
            identities.append(source.identity(job, prefix))
    fields, faults = " and ".join(source.id_fields), []
    if missing := len(sample) - len(identities):
        verb = "has" if missing == 1 else "have"
        faults.append(f"{counted(missing, 'job')} {verb} no {fields}. Choose a field that every job has")
    if repeats := len(identities) - len(set(identities)):
        faults.append(f"{counted(repeats, 'job')} would replace an earlier one with the same {fields}")
    return faults


def _fields(source: Source, jobs: list[Document]) -> list[FieldPreview]:
    chosen = {each.casefold() for each in source.id_fields}
    fields = []
    for path in fields_of(jobs[:_JOBS_SHOWN]):
        values = [read_path(job, parse_path(path)) for job in jobs]
        if any(isinstance(value, dict | list) for value in values) or all(map(is_empty, values)):
            continue
        texts = ["" if is_empty(value) else as_text(value) for value in values]
        shown = [text[:_CHARACTERS_SHOWN] for text in texts[:_JOBS_SHOWN]]
        is_unique = all(texts) and 1 < len(set(texts)) == len(texts)
        name = _short_name(path)
        fields.append(FieldPreview(name, shown, not chosen.isdisjoint([path.casefold(), name.casefold()]), is_unique))
        if len(fields) == _FIELDS_SHOWN:
            break
    return fields


def _short_name(path: str) -> str:
    """A column's own name where it will do: Ref no, not ["Ref no"]."""
    first, *inner = parse_path(path)
    return first if isinstance(first, str) and re.fullmatch(r"\w[^.\[\]]*\w", first) and not inner else path
