"""The job shape. Unknown values are null."""

from collections.abc import Collection, Iterable
from typing import Any

from pipeline_studio.engine.dates import any_moment, utc_text
from pipeline_studio.engine.documents import Document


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
    tags: Iterable[str | None] = (),
    is_remote: bool | None = None,
    employment_type: str | None = None,
    compensation: Document | None = None,
    expires_at: object = None,
    extra: Document,
) -> Document:
    places = list({tuple(each.values()): each for each in locations if any(each.values())}.values())
    return {
        "id": None if id is None else str(id),
        "title": _text(title),
        "description": description or None,
        "company": {"name": _text(company_name), "url": _text(company_url), "logo": _text(company_logo)},
        "location": places[0] if places else place(),
        "apply_url": _text(apply_url),
        "published_at": _moment(published_at),
        "tags": list(dict.fromkeys(name.lower() for tag in tags if (name := _text(tag)))),
        "source": source,
        "is_remote": is_remote,
        "locations": places,
        "employment_type": _text(employment_type),
        "compensation": compensation or pay(),
        "expires_at": _moment(expires_at),
        "extra": extra,
    }


def place(city: str | None = None, state: str | None = None, country: str | None = None) -> Document:
    return {"city": _text(city), "state": _text(state), "country": _text(country)}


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
