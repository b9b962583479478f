"""Turns the records of known formats into the job shape. Any other record passes as it is.

A JSON record is known by its fields. The XML and table readers say what theirs is, by wrapping it in one field.
"""

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import BadRecord, job_error
from pipeline_studio.sources.producers import ashby, greenhouse, indeed, jobo, lever, rss

# Raise this with any change to a conversion, so that stored jobs are converted again.
SHAPE_VERSION = 3
TABLE_ROW = "<row>"

_KNOWN = (greenhouse, lever, ashby, jobo, indeed, rss)


def to_job_shape(record: Document) -> Document | None:
    if isinstance(row := record.get(TABLE_ROW), dict):
        return row
    for known in _KNOWN:
        if record.keys() >= known.TELLTALE_FIELDS:
            try:
                return known.convert(record)  # type: ignore[no-any-return]
            except BadRecord:
                raise
            except Exception as error:
                reason = f"it looks like a job from {known.NAME}, but cannot be converted ({job_error(error)})"
                raise BadRecord(reason, {name: record.get(name) for name in ("id", "title")}) from None
    return record
