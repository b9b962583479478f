"""When a job stops being listed."""

from datetime import datetime

from pipeline_studio.engine.dates import any_moment
from pipeline_studio.engine.documents import Document
from pipeline_studio.errors import JobError

EXPIRY = "feed expiry"
EXPIRED = "its expires_at has passed, or it is older than the feed's max_age_days"
_DAY = 86_400


def end_of(job: Document, max_age_days: int | None) -> int | None:
    """In Unix seconds; None if the job has no date that ends it."""
    ends = []
    if expires := _moment(job, "expires_at"):
        given = job["expires_at"]
        names_a_day = isinstance(given, str) and ":" not in given and not given.isdecimal()
        ends.append(int(expires.timestamp()) + _DAY * names_a_day)  # a closing date is the last day, whole
    if max_age_days and (published := _moment(job, "published_at")):
        ends.append(int(published.timestamp()) + _DAY * max_age_days)
    return min(ends) if ends else None


def _moment(job: Document, field: str) -> datetime | None:
    if not (value := job.get(field)):
        return None
    try:
        moment = any_moment(value)
    except JobError as error:
        raise JobError(f"{field}: {error}") from None
    return moment if moment and moment.year > 1970 else None  # systems write a zero date for "never"
