"""What `run` prints for a chunk of records. It is made in workers too."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

from pipeline_studio.common.documents import Document, encode_into, title_of
from pipeline_studio.common.errors import BadRecord, JobError
from pipeline_studio.engine.ai.questions import AnswerProvider, CallHeld, JobAiContext, JobWaits
from pipeline_studio.engine.runner import Outcome
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.records import Unreadable, parse_record
from pipeline_studio.sync.transform import Recipe, transformer

_LONG_TEXT = 1_000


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

    def parse(self, line: int, raw: bytes) -> tuple[Document | None, bool]:
        """As `parse_record`, but an error is noted and gives no job."""
        try:
            return parse_record(raw)
        except Unreadable as error:
            self.unreadable.append(f"line {line:,}: {error}")
        except JobError as error:
            self.failures.append(f"{_place(line, error.fields if isinstance(error, BadRecord) else {})}: {error}")
        return None, False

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
    for line, raw in records:
        job, is_verbatim = output.parse(line, raw)
        if job is not None:
            output.add(line, job, run(job), raw if is_verbatim else None)
    return output


async def run_record_async(recipe: Recipe, answer_provider: AnswerProvider, record: Record) -> RunOutput:
    output = RunOutput()
    if (job := output.parse(*record)[0]) is not None:
        try:
            output.add(record.line, job, await transformer(recipe).run_async(job, JobAiContext(answer_provider)))
        except JobWaits as reason:  # any other is the service's fault, which is reported by itself
            output.held += [str(reason)] if isinstance(reason, CallHeld) else []
    return output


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
