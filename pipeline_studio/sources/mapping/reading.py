"""The state of one read of a file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipeline_studio.common.documents import Document
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.context import FileContext
from pipeline_studio.sources.mapping.settings import MappingSettings

if TYPE_CHECKING:
    from pipeline_studio.sources.mapping.field_map import FieldMap

SAMPLE_RECORDS = 200


class Reading:
    """`stored` is the `choice` of the read before it. A sample reads only the first records."""

    def __init__(
        self,
        settings: MappingSettings,
        id_fields: Sequence[str] = ("id",),
        stored: Document | None = None,
        is_sample: bool = False,
    ) -> None:
        self.settings, self.id_fields, self.is_sample = settings, list(id_fields), is_sample
        self.context = FileContext(self.id_fields, settings.jobs_path, is_lenient=settings.fields is not None)
        self.choice: Document = dict(stored or {})
        self.questions: dict[str, str] = {}  # by job field, what only the user can settle
        self.sample: list[Record] = []
        self.has_more = False  # the sample is full
        self.ambiguous_date = ""
        self.field_map: FieldMap | None = None  # set beforehand, nothing is guessed
