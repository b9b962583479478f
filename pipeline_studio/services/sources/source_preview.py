"""“Test connection”: what a source's form would read, with nothing saved and nothing spent."""

import itertools
import re
from contextlib import suppress
from dataclasses import dataclass, field

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError, TryAgain, UserError
from pipeline_studio.common.fields import fields_of
from pipeline_studio.common.paths import parse_path, read_path
from pipeline_studio.common.text.wording import counted
from pipeline_studio.common.values import as_text, is_empty
from pipeline_studio.services.sources.source_setup import get_source, source_of
from pipeline_studio.services.specs import SourceSpec
from pipeline_studio.sources.base import Part, Source
from pipeline_studio.sources.formats.records import Unreadable, parse_job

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


def preview_source(source_id: int | None, spec: SourceSpec) -> Preview:
    source, _ = source_of(spec, get_source(source_id).row if source_id else None)
    try:
        if found := source.check():
            return Preview(found)
        sample, errors = _sample(source)
    except TryAgain as error:
        raise UserError(str(error)) from None
    if errors and not sample:
        raise UserError("\n".join(errors))
    jobs = [source.completed(job) for _, job in sample]
    amount = counted(len(jobs), "job")
    message = f"Read the first {amount}." if len(jobs) == _JOBS_SAMPLED else f"Read {amount}."
    return Preview(message, errors + _id_faults(source, sample), _fields(source, jobs), not source.has_own_ids)


def _sample(source: Source) -> tuple[list[tuple[str, Document]], list[str]]:
    """The first jobs, each with its part's id prefix. Every part is opened, so that each failing board is named."""
    sample: list[tuple[str, Document]] = []
    errors = []
    for part in source.parts():
        try:
            _add_first_jobs(part, sample)
        except (UserError, TryAgain) as error:
            reason = source.without_secrets(str(error) if sample else part.quoting(error))
            errors.append(f"{part.name}: {reason}" if part.name else reason)
    return sample[:_JOBS_SAMPLED], errors[:_ERRORS_SHOWN]


def _add_first_jobs(part: Part, sample: list[tuple[str, Document]]) -> None:
    size = 0
    for line, raw in itertools.islice(part.records, max(_JOBS_SAMPLED - len(sample), 1)):
        try:
            if (job := parse_job(raw)) is not None:
                sample.append((part.id_prefix, job))
        except (Unreadable, JobError) as error:
            raise UserError(f"{part.unit} {line:,}: {error}") from None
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
        faults.append(f"{counted(missing, 'job')} {verb} no {fields}. Tick a field that every job has")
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
