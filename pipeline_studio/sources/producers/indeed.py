"""A <job> of an Indeed-style XML feed, or of one of its look-alikes."""

import re

from pipeline_studio.common.documents import Document
from pipeline_studio.common.values import as_boolean
from pipeline_studio.jobs.shape import job, pay
from pipeline_studio.sources.producers.elements import Elements

NAME = "Indeed"
WRAPPER = "<job>"
TELLTALE_FIELDS = {WRAPPER}

_DAY_FIRST = re.compile(r"(\d\d?)[/.](\d\d?)[/.](\d{4})")
_AMOUNT = r"([$€£])?(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(\.\d\d)?"
_SALARY = re.compile(
    rf"{_AMOUNT}(?: ?(?:-|–|to) ?{_AMOUNT})? ?([A-Z]{{3}})? ?(?:per |an? |/ ?)(hour|day|week|month|year)"
)
_CURRENCIES = {"€": "EUR", "£": "GBP"}
_DOLLARS = {"US": "USD", "USA": "USD", "UNITED STATES": "USD", "CA": "CAD", "CANADA": "CAD", "AU": "AUD"}


def convert(record: Document) -> Document:
    fields = Elements(record[WRAPPER])
    places = fields.places()
    return job(
        id=fields.markup("referencenumber", "referenceid", "id", "jobid", "reference", "guid") or None,
        title=fields.text("title", "jobtitle", "name"),
        description=fields.markup("description", "jobdescription", "content", "body"),
        company_name=fields.text("company", "companyname", "employer"),
        company_url=fields.markup("companyurl"),
        company_logo=fields.markup("companylogo", "logo"),
        locations=places,
        apply_url=fields.markup("url", "applyurl", "joburl", "link"),
        published_at=_publish_date(fields) or fields.date("date", "dateposted", "publishdate", "pubdate", "createdat"),
        tags=[tag for each in fields.texts("category", "categories", "department") for tag in each.split(",")],
        source="xml",
        is_remote=is_remote(fields),
        employment_type=fields.text("jobtype", "employmenttype"),
        compensation=_salary(fields.peek("salary"), places[0]["country"]),
        expires_at=fields.expiry(),
        extra=fields.rest(),
    )


def is_remote(fields: Elements) -> bool | None:
    words = fields.peek("remotetype", "workplacetype", "remote", "isremote").lower()
    if "hybrid" in words or words.replace("-", "") in ("onsite", "not remote"):
        return False
    return True if "remote" in words else as_boolean(words)


def _publish_date(fields: Elements) -> str | None:
    """Feeds with a <publishdate> write it day first."""
    written = _DAY_FIRST.match(fields.peek("publishdate"))
    return f"{written[3]}-{written[2]:0>2}-{written[1]:0>2}" if written and int(written[2]) <= 12 else None


def _salary(text: str, country: str | None) -> Document | None:
    """Only the plain form, as in “$58,000 - $64,000 per year”. The text itself stays under `extra`."""
    if not (match := _SALARY.fullmatch(text)):
        return None
    symbol, low, low_cents, _, high, high_cents, code, period = match.groups()
    currency = code or (_DOLLARS.get((country or "").upper()) if symbol == "$" else _CURRENCIES.get(symbol))
    least = _amount(low, low_cents)
    return pay(least, _amount(high, high_cents) if high else least, currency, f"per {period}")


def _amount(whole: str, cents: str | None) -> float:
    digits = whole.replace(",", "")
    return float(digits + cents) if cents else int(digits)
