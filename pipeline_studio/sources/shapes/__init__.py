"""Turns the records of known job boards into the job shape. Any other record passes as it is."""

from pipeline_studio.engine.documents import Document
from pipeline_studio.errors import JobError
from pipeline_studio.sources.shapes import ashby, greenhouse, lever

# Raise this with any change to a conversion, so that stored jobs are converted again.
SHAPE_VERSION = 1

_BOARDS = (greenhouse, lever, ashby)


def to_job_shape(record: Document) -> Document | None:
    for board in _BOARDS:
        if record.keys() >= board.TELLTALE_FIELDS:
            try:
                return board.convert(record)  # type: ignore[no-any-return]
            except (AttributeError, TypeError, ValueError, OverflowError) as error:
                raise JobError(f"it looks like a {board.NAME} job, but a field has the wrong type ({error})") from None
    return record
