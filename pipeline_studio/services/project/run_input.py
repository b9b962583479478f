"""The file of jobs that `run` reads."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.settings import parse_settings
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.job_fields import job_fields, missing_fields_message
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.records import Unreadable, parse_job
from pipeline_studio.sources.mapping.reader import JobReader
from pipeline_studio.sources.mapping.settings import MappingSettings

_RECORDS_CHECKED = 1_000


class RunInput:
    def __init__(self, path: Path, pipeline: Graph, mapping: Document) -> None:
        self._path, self._reader = path, JobReader(parse_settings(MappingSettings, mapping, "run"))
        self._wanted, self._count = job_fields(pipeline), 0
        self._seen: Document = {}

    def records(self) -> Iterator[Record]:
        records = self._reader.read_file(self._path)
        for record in records:
            self._count += 1
            yield record
            if self._count > _RECORDS_CHECKED or self._wanted.keys() <= self._seen.keys():
                break
            with suppress(Unreadable, JobError):
                self._seen |= dict.fromkeys(parse_job(record.raw) or ())
        yield from records

    def warnings(self) -> list[str]:
        """Once the records have been read."""
        if not (missing := missing_fields_message(self._wanted, self._seen)):
            return list(self._reader.questions.values())
        scope = f" (in the first {_RECORDS_CHECKED:,} records)" if self._count > _RECORDS_CHECKED else ""
        advice = "" if self._reader.settings.is_mapped else ". Try --fields auto"
        return [*self._reader.questions.values(), missing + scope + advice]
