"""Reads a file or reply as records that carry their field map."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from pipeline_studio.common.errors import TryAgain
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats import read_file
from pipeline_studio.sources.formats.records import Unreadable
from pipeline_studio.sources.mapping.reading import SAMPLE_RECORDS, Reading

_SAMPLE_BYTES = 10_000_000


class JobReader(Reading):
    def read_file(self, path: Path) -> Iterator[Record]:
        return self.read(read_file(path, self.context))

    def read(self, records: Iterator[Record]) -> Iterator[Record]:
        """If the file breaks off, the records before the break still come, and then the error."""
        errors: list[Exception] = []
        records = _until_error(records, errors)
        size = 0
        for record in records:
            self.sample.append(record)
            size += len(record.raw)
            is_unconverted = self.settings.fields is None and not self.context.is_xml
            if len(self.sample) == SAMPLE_RECORDS or size > _SAMPLE_BYTES or (is_unconverted and not self.is_sample):
                self.has_more = True
                break
        rest = itertools.chain(self.sample, () if self.is_sample else records)
        if self.sample and (self.settings.fields is not None or self.context.is_xml):
            from pipeline_studio.sources.mapping.whole_file import mapped_records  # slow to import

            yield from mapped_records(self, rest)
        else:
            yield from rest
        if errors:
            raise errors[0]


def _until_error(records: Iterator[Record], errors: list[Exception]) -> Iterator[Record]:
    try:
        yield from records
    except (Unreadable, TryAgain) as error:
        errors.append(error)
