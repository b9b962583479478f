"""One pass over a whole file, for what no single record can settle."""

from collections.abc import Sequence

import xxhash
from pyroaring import BitMap

from pipeline_studio.common.documents import Document
from pipeline_studio.common.paths import parse_path, read_path
from pipeline_studio.jobs.dates import is_ambiguous, shows_day_first
from pipeline_studio.sources.mapping.field_map import Mapper, RecordView, id_text
from pipeline_studio.sources.mapping.pay_fields import decimal_mark_in
from pipeline_studio.sources.mapping.settings import DateOrder
from pipeline_studio.sources.mapping.values import text_of


class Columns:
    """The order of day and month, the decimal mark, and the ids that may repeat."""

    def __init__(self, mapper: Mapper, id_fields: Sequence[str]) -> None:
        self._mapper, self._id_paths = mapper, [parse_path(each) for each in id_fields]
        self._day_first: set[bool | None] = set()
        self._marks: set[str | None] = set()
        self._seen, self.repeated = BitMap(), BitMap()  # hashes of ids, to keep memory flat
        self.ambiguous_date = ""

    def add(self, record: Document) -> int:
        """Returns the hash of the record's id."""
        view = self._mapper.view(record)
        for field in ("published_at", "expires_at"):
            text = text_of(view.peek(field))
            self._day_first.add(shows_day_first(text))
            if text and not self.ambiguous_date and is_ambiguous(text):
                self.ambiguous_date = text
        self._marks.update(
            decimal_mark_in(view.peek(each)) for each in ("compensation", "compensation.min", "compensation.max")
        )
        if not (identity := self.identity(record, view)):
            return 0
        id_hash = xxhash.xxh32_intdigest(identity.encode()) or 1
        (self.repeated if id_hash in self._seen else self._seen).add(id_hash)
        return id_hash

    def identity(self, record: Document, view: RecordView) -> str:
        if self._id_paths:
            pieces = [text_of(read_path(record, path, any_case=True)) for path in self._id_paths]
            return "\n".join(pieces) if all(pieces) else ""
        return id_text(view.peek("id")) or (id_text(view.peek("apply_url")) if self._mapper.field_map.is_auto else "")

    def date_order(self, earlier: DateOrder | None) -> DateOrder | None:
        """None if the column has both orders."""
        shown = self._day_first - {None}
        return earlier if not shown else None if len(shown) > 1 else "day-first" if True in shown else "month-first"

    def decimal_mark(self) -> str | None:
        marks = self._marks - {None}
        return marks.pop() if len(marks) == 1 else None
