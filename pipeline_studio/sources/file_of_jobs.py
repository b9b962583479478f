"""What `file` and `url` sources share: the mapping, the company, and skipping a file that has not changed."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from pipeline_studio.common.documents import Document
from pipeline_studio.common.paths import parse_path, read_path
from pipeline_studio.sources.base import Intake, Part, Source
from pipeline_studio.sources.company import Company
from pipeline_studio.sources.mapping.reader import JobReader
from pipeline_studio.sources.mapping.settings import MappingSettings
from pipeline_studio.sources.producers import SHAPE_VERSION


@dataclass
class Opened:
    part: Part
    version: Any  # JSON that tells this content from another, or None; final once the part has been read


class FileOfJobs(Source, MappingSettings):
    """A type that extends this names `Source` as a base too, as the registry finds only direct subclasses."""

    has_mapping = True

    company: Company | None = Field(
        None,
        title="Company",
        description="A name, url and logo for every job. Each one given replaces the job's own.",
    )

    def open(self, reader: JobReader, known_version: Any = None) -> AbstractContextManager[Opened | None]:
        """None if the file is still at the known version."""
        raise NotImplementedError

    def reader(self, stored: Document | None = None, is_sample: bool = False) -> JobReader:
        return JobReader(self, self.id_fields, stored, is_sample)

    def parts(self, mapping: Document | None = None) -> Iterator[Part]:
        return self.parts_by(self.reader(mapping))

    def parts_by(self, reader: JobReader) -> Iterator[Part]:
        with self.open(reader) as opened:
            yield from [opened.part] if opened else []

    def read_into(self, intake: Intake) -> None:
        known = intake.bookmark if intake.bookmark.get("shape_version") == SHAPE_VERSION else {}
        reader = self.reader(intake.mapping)
        with self.open(reader, known.get("version")) as opened:
            if not opened:
                intake.repeat(known["counts"])
                return
            if intake.bookmark:
                intake.remember({})  # from here on, the store no longer holds the version that it names
            is_complete = intake.take(opened.part)
        intake.keep_mapping(reader.choice, reader.questions)
        intake.remove_unseen()
        if opened.version and is_complete and not reader.questions:  # else the next read reports the faults again
            intake.remember({"shape_version": SHAPE_VERSION, "version": opened.version, "counts": intake.counts})

    def completed(self, job: Document) -> Document:
        return self.company.put_on(job) if self.company else job

    def conversion_settings(self) -> object:
        return [self.fields, self.date_order, self.company and self.company.given()]

    def job_settings(self, part_name: str) -> object:
        return [super().job_settings(part_name), self.company and self.company.given()]

    def _id_piece(self, job: Document, field: str) -> str:
        """A column of the record gives the same identity with a mapping as without."""
        if (
            self.is_mapped
            and self.id_fields != ["id"]
            and read_path(job.get("extra"), parse_path(field), any_case=True)
        ):
            job = job["extra"]
        return super()._id_piece(job, field)
