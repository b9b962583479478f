"""What `run` prints for a chunk of records. It is made in workers too."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import batched

import msgspec

from pipeline_studio.common.documents import Document, encode_into, title_of
from pipeline_studio.common.errors import BadRecord, JobError
from pipeline_studio.engine.ai.questions import AnswerProvider, CallHeld, JobAiContext, JobWaits
from pipeline_studio.engine.runner import Outcome
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.records import Unreadable, parse_record
from pipeline_studio.sync.transform import Recipe, transformer

_LONG_TEXT = 1_000
_BATCH_RECORDS = 32  # each step takes a few at once, which keeps its code in the processor's cache


class _Described(msgspec.Struct, gc=False):
    description: msgspec.Raw


_find_description = msgspec.json.Decoder(_Described).decode


@dataclass
class RunOutput:
    text: bytearray = field(default_factory=bytearray)
    written: int = 0
    filtered: int = 0
    failures: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)  # for each job that was not run, why

    def refuse(self, line: int, error: Unreadable | JobError) -> None:
        if isinstance(error, Unreadable):
            self.unreadable.append(f"line {line:,}: {error}")
        else:
            self.failures.append(f"{_place(line, error.fields if isinstance(error, BadRecord) else {})}: {error}")

    def add(self, line: int, job: Document, outcome: Outcome, job_json: bytes | None = None) -> None:
        status, document, node, reason = outcome
        if document is not None:
            encode_into(_with_description_copied(document, job, job_json) if job_json else document, self.text, -1)
            self.text += b"\n"
            self.written += 1
        if status == "failed":
            self.failures.append(f"{_place(line, job)} failed at node “{node}”: {reason}")
        elif status == "filtered":
            self.filtered += 1


def run_records(recipe: Recipe, records: Iterable[tuple[int, bytes]]) -> RunOutput:
    run, output = transformer(recipe).run, RunOutput()
    for some in batched(records, _BATCH_RECORDS, strict=False):
        parsed = [_parse(*each) for each in some]
        outcomes = [None if job is None else run(job) for _, job, _, _ in parsed]
        for (line, job, job_json, error), outcome in zip(parsed, outcomes, strict=True):
            if error:
                output.refuse(line, error)
            elif job is not None and outcome:
                output.add(line, job, outcome, job_json)
    return output


async def run_record_async(recipe: Recipe, answer_provider: AnswerProvider, record: Record) -> RunOutput:
    output, (line, job, _, error) = RunOutput(), _parse(*record)
    if error:
        output.refuse(line, error)
    elif job is not None:
        try:
            output.add(line, job, await transformer(recipe).run_async(job, JobAiContext(answer_provider)))
        except JobWaits as reason:  # any other is the service's fault, which is reported by itself
            output.held += [str(reason)] if isinstance(reason, CallHeld) else []
    return output


def _parse(line: int, raw: bytes) -> tuple[int, Document | None, bytes | None, Unreadable | JobError | None]:
    """The line, and either the job, with its JSON if the record is just that, or an error."""
    try:
        job, is_verbatim = parse_record(raw)
    except (Unreadable, JobError) as error:
        return line, None, None, error
    return line, job, raw if is_verbatim else None, None


def _with_description_copied(document: Document, job: Document, job_json: bytes) -> Document:
    """A description is most of a job. Where it came through unchanged, copying its JSON halves the time to encode.

    Not from ASCII, which is either quick to encode or full of escapes that we print as letters.
    """
    text = job.get("description")
    if type(text) is str and len(text) > _LONG_TEXT and not job_json.isascii():
        for name, value in document.items():
            if value is text:
                return document | {name: _find_description(job_json).description}
    return document


def _place(line: int, job: Document) -> str:
    name = ", ".join(str(each) for each in (job.get("id"), title_of(job)) if each)
    return f"line {line:,} ({name})" if name else f"line {line:,}"
