"""When a job stops being listed."""

from collections.abc import Callable
from datetime import datetime

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError
from pipeline_studio.jobs.dates import closing_date, publish_date

EXPIRY = "feed expiry"
EXPIRED = "its expires_at has passed, or it is older than the feed's max_age_days"
_DAY = 86_400


def end_of(job: Document, max_age_days: int | None) -> int | None:
    """In Unix seconds; None if the job has no date that ends it."""
    ends = []
    if expires := _seconds(job, "expires_at", closing_date):
        ends.append(expires)
    if max_age_days and (published := _seconds(job, "published_at", publish_date)):
        ends.append(published + _DAY * max_age_days)
    return min(ends) if ends else None


def _seconds(job: Document, field: str, read: Callable[[object], datetime | None]) -> int | None:
    if not (value := job.get(field)):
        return None
    try:
        moment = read(value)
    except JobError as error:
        raise JobError(f"{field}: {error}") from None
    return int(moment.timestamp()) if moment else None
