"""The job shape. Unknown values are null."""

from collections.abc import Collection, Iterable
from typing import Any

from pipeline_studio.engine.dates import any_moment, utc_text
from pipeline_studio.engine.documents import Document

NOWHERE = {"city": None, "state": None, "country": None}


def job(
    *,
    id: object,
    title: str | None,
    description: str | None,
    source: str,
    apply_url: str | None,
    published_at: object,
    company_name: str | None = None,
    company_url: str | None = None,
    company_logo: str | None = None,
    locations: Iterable[Document] = (),
    offices: Iterable[str] = (),
    tags: Iterable[str | None] = (),
    is_remote: bool | None = None,
    employment_type: str | None = None,
    compensation: Document | None = None,
    expires_at: object = None,
    extra: Document,
) -> Document:
    # Imported here, so that records which pass as they are never load the gazetteer.
    from pipeline_studio.sources.cleaning import employment, workplace
    from pipeline_studio.sources.cleaning.places import clean_places

    written = list(locations)
    places = clean_places(written, offices)
    location_text = "; ".join(dict.fromkeys(filter(None, map(_as_written, written))))
    return {
        "id": None if id is None else str(id),
        "title": _text(title),
        "description": description or None,
        "company": {"name": _text(company_name), "url": _text(company_url), "logo": _text(company_logo)},
        "location": places[0] if places else dict(NOWHERE),
        "apply_url": _text(apply_url),
        "published_at": _moment(published_at),
        "tags": list(dict.fromkeys(name.lower() for tag in tags if (name := _text(tag)))),
        "source": source,
        "is_remote": workplace.inferred_remote(location_text, title or "") if is_remote is None else is_remote,
        "locations": places,
        "employment_type": employment.employment_type(_text(employment_type), title or ""),
        "compensation": compensation or pay(),
        "expires_at": _moment(expires_at),
        "extra": extra | {"location_text": location_text or None, "employment_type_text": _text(employment_type)},
    }


def place(
    city: str | None = None, state: str | None = None, country: str | None = None, *, text: str | None = None
) -> Document:
    """As its publisher wrote it: in address fields, as free text, or both."""
    return {"city": _text(city), "state": _text(state), "country": _text(country), "text": _text(text)}


def _as_written(where: Document) -> str:
    return where["text"] or ", ".join(filter(None, where.values()))


def pay(low: Any = None, high: Any = None, currency: str | None = None, interval: str | None = None) -> Document:
    periods = {"hour": "hourly", "day": "daily", "week": "weekly", "month": "monthly", "year": "yearly"}
    words = (interval or "").lower().replace("-", " ").split()
    is_single = words[:1] in (["1"], ["per"])  # not "2 WEEK" or "bi-month-salary"
    return {
        "min": low,
        "max": high,
        "currency": currency,
        "period": periods.get(words[1]) if is_single and words[1:] else None,
    }


def remote_from_workplace(workplace: str | None) -> bool | None:
    return {"remote": True, "hybrid": False, "onsite": False}.get((workplace or "").lower().replace("-", ""))


def other_fields(record: Document, used: Collection[str]) -> Document:
    return {key: value for key, value in record.items() if key not in used}


def _text(value: str | None) -> str | None:
    return (value or "").strip() or None


def _moment(value: object) -> str | None:
    moment = any_moment(value)
    return utc_text(moment) if moment else None
