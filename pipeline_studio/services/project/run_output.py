"""What `run` prints for a chunk of records. It is made in workers too."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import batched
from operator import itemgetter

import msgspec

from pipeline_studio.common.documents import Document, encode_into, title_of
from pipeline_studio.common.errors import BadRecord, JobError
from pipeline_studio.common.tuning import JOBS_PER_STEP
from pipeline_studio.engine.ai.questions import AnswerProvider, CallHeld, JobAiContext, JobWaits
from pipeline_studio.engine.runner import Outcome
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.records import Unreadable, parse_record
from pipeline_studio.sync.transform import Recipe, transformer

_LONG_TEXT = 1_000


class _Described(msgspec.Struct, gc=False):
    description: msgspec.Raw


_find_description = msgspec.json.Decoder(_Described).decode


class _Job(msgspec.Struct, gc=False):
    line: int
    fields: Document
    json: bytes | None  # if the record is just that


@dataclass
class RunOutput:
    text: bytearray = field(default_factory=bytearray)
    written: int = 0
    filtered: int = 0
    failures: list[tuple[int, str]] = field(default_factory=list)  # by line
    unreadable: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)  # for each job that was not run, why

    def messages(self) -> list[str]:
        return [message for _, message in sorted(self.failures, key=itemgetter(0))] + self.unreadable

    def parse(self, line: int, raw: bytes) -> _Job | None:
        """None for an unlisted job, and for a bad record, which is noted."""
        try:
            job, is_verbatim = parse_record(raw)
            return None if job is None else _Job(line, job, raw if is_verbatim else None)
        except Unreadable as error:
            self.unreadable.append(f"line {line:,}: {error}")
        except JobError as error:
            place = _place(line, error.fields if isinstance(error, BadRecord) else {})
            self.failures.append((line, f"{place}: {error}"))
        return None

    def add(self, job: _Job, outcome: Outcome) -> None:
        status, document, node, reason = outcome
        if document is not None:
            encode_into(_with_description_copied(document, job), self.text, -1)
            self.text += b"\n"
            self.written += 1
        if status == "failed":
            self.failures.append((job.line, f"{_place(job.line, job.fields)} failed at node “{node}”: {reason}"))
        elif status == "filtered":
            self.filtered += 1


def run_records(recipe: Recipe, records: Iterable[tuple[int, bytes]]) -> RunOutput:
    run, output = transformer(recipe).run, RunOutput()
    for some in batched(records, JOBS_PER_STEP, strict=False):
        jobs = [job for line, raw in some if (job := output.parse(line, raw))]
        for job, outcome in [(job, run(job.fields)) for job in jobs]:
            output.add(job, outcome)
    return output


async def run_record_async(recipe: Recipe, answer_provider: AnswerProvider, record: Record) -> RunOutput:
    output = RunOutput()
    if job := output.parse(*record):
        try:
            output.add(job, await transformer(recipe).run_async(job.fields, JobAiContext(answer_provider)))
        except JobWaits as reason:  # any other is the service's fault, which is reported by itself
            output.held += [str(reason)] if isinstance(reason, CallHeld) else []
    return output


def _with_description_copied(document: Document, job: _Job) -> Document:
    """A description is most of a job. Where it came through unchanged, copying its JSON halves the time to encode.

    Not from ASCII, which is either quick to encode or full of escapes that we print as letters.
    """
    text = job.fields.get("description")
    if type(text) is str and len(text) > _LONG_TEXT and job.json and not job.json.isascii():
        for name, value in document.items():
            if value is text:
                return document | {name: _find_description(job.json).description}
    return document


def _place(line: int, job: Document) -> str:
    name = ", ".join(str(each) for each in (job.get("id"), title_of(job)) if each)
    return f"line {line:,} ({name})" if name else f"line {line:,}"
