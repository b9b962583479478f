"""The job shape. Unknown values are null."""

from collections.abc import Collection, Iterable
from datetime import datetime

from pipeline_studio.common.documents import Document, kind_of
from pipeline_studio.common.errors import BadRecord
from pipeline_studio.common.values import as_boolean, as_number
from pipeline_studio.jobs import tolerant
from pipeline_studio.jobs.dates import AmbiguousDate, closing_date, publish_date, utc_text
from pipeline_studio.jobs.tolerant import text, words

NOWHERE = {"city": None, "state": None, "country": None}


def job(
    *,
    id: object,
    title: object,
    description: object,
    source: str | None,
    apply_url: object,
    published_at: object,
    company_name: object = None,
    company_url: object = None,
    company_logo: object = None,
    locations: Iterable[Document] = (),
    offices: Iterable[str] = (),
    tags: Iterable[object] = (),
    is_remote: object = None,
    workplace: object = None,
    employment_type: object = None,
    compensation: Document | None = None,
    expires_at: object = None,
    extra: Document,
) -> Document:
    """Raises BadRecord where null would damage the job: for a title or description that is no text, or a vague date."""
    # Imported here, so that records which pass as they are never load the gazetteer.
    from pipeline_studio.jobs import employment
    from pipeline_studio.jobs.places.cleaning import clean_places, clean_regions

    written, name, kind = list(locations), words(title), words(employment_type)
    places = clean_places(written, offices)
    location_text = "; ".join(dict.fromkeys(filter(None, map(_as_written, written))))
    remote, workplace = _remote_and_workplace(as_boolean(is_remote), text(workplace), location_text, name or "")
    shaped = {
        "id": text(id),
        "title": name,
        "description": (description if isinstance(description, str) else text(description)) or None,
        "company": {"name": words(company_name), "url": words(company_url), "logo": words(company_logo)},
        "location": places[0] if places else dict(NOWHERE),
        "apply_url": words(apply_url),
        "published_at": None,
        "tags": list(dict.fromkeys(tag.lower() for tag in map(tolerant.named, tags) if tag)),
        "source": source,
        "is_remote": remote,
        "workplace": workplace,
        "regions": clean_regions(written),
        "locations": places,
        "employment_type": employment.employment_type(kind, name or ""),
        "compensation": compensation or pay(),
        "expires_at": None,
        "extra": extra | {"location_text": location_text or None, "employment_type_text": kind},
    }
    for field, value in (("title", title), ("description", description)):
        if value and isinstance(value, dict | list | bool):
            raise BadRecord(f"its {field} is {kind_of(value)}, not text", shaped)
    try:
        shaped["published_at"], shaped["expires_at"] = _utc(publish_date(published_at)), _utc(closing_date(expires_at))
    except AmbiguousDate as error:
        raise BadRecord(str(error), shaped) from None
    return shaped


def _remote_and_workplace(
    flag: bool | None, stated: str | None, where: str, title: str
) -> tuple[bool | None, str | None]:
    from pipeline_studio.jobs.workplace import inferred_workplace, stated_workplace

    kind = stated_workplace(stated) if stated else None
    if not kind:
        kind = "remote" if flag else inferred_workplace(where, title)
        if flag is False and kind == "remote":
            kind = None
    return (kind == "remote" if kind else flag), kind


def place(city: object = None, state: object = None, country: object = None, *, text: object = None) -> Document:
    """As its publisher wrote it: in address fields, as free text, or both."""
    return {"city": words(city), "state": words(state), "country": words(country), "text": tolerant.named(text)}


def _as_written(where: Document) -> str:
    return where["text"] or ", ".join(filter(None, where.values()))


def pay(low: object = None, high: object = None, currency: object = None, interval: object = None) -> Document:
    periods = {"hour": "hourly", "day": "daily", "week": "weekly", "month": "monthly", "year": "yearly"}
    words = (text(interval) or "").lower().replace("-", " ").split()
    is_single = words[:1] in (["1"], ["per"])  # not "2 WEEK" or "bi-month-salary"
    return {
        "min": as_number(low),
        "max": as_number(high),
        "currency": text(currency),
        "period": periods.get(words[1]) if is_single and words[1:] else None,
    }


def other_fields(record: Document, used: Collection[str]) -> Document:
    return {key: value for key, value in record.items() if key not in used}


def _utc(moment: datetime | None) -> str | None:
    return utc_text(moment) if moment else None
