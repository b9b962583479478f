"""A document as a job listing, whatever its shape: the values that feeds and job cards show."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any
from urllib.parse import quote

from pipeline_studio.common.documents import Document, title_of
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.paths import parse_path, read_path, values_at
from pipeline_studio.common.text.safe_html import markdown, safe_html
from pipeline_studio.common.values import as_boolean, as_number, as_text
from pipeline_studio.destinations.builtin import PLACEHOLDER, BuiltinDestination
from pipeline_studio.destinations.builtin.postings import split_private
from pipeline_studio.jobs.dates import read_date

_WEB_URL = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)
_LINK = re.compile(r"\s*(https?://|mailto:)", re.IGNORECASE)
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}


@dataclass
class Card:
    title: str
    company: str
    place: str
    pay: str
    date: str  # as 2026-01-31
    url: str


class Listing:
    """Private fields are left out. A value that the owner has mapped to a part of `extra` is shown."""

    def __init__(self, key: str, document: Document, settings: BuiltinDestination, is_public: bool = True) -> None:
        self.key, self._whole, self._settings = key, document, settings
        self._shown: Document = split_private(document, settings.private() if is_public else ())[0]
        self._mappable: Document = split_private(document, settings.private_fields if is_public else ())[0]

    def values(self, name: str) -> list[Any]:
        fields = self._settings.feed_fields
        found = values_at(self._mappable if fields.is_mapped(name) else self._shown, getattr(fields, name))
        return [each for each in found if not isinstance(each, dict)]

    def text(self, name: str) -> str:
        return next((as_text(each).strip() for each in self.values(name)), "")

    def moment(self, name: str) -> datetime | None:
        with suppress(JobError, OverflowError):
            if moment := read_date(next(iter(self.values(name)), None)):
                return moment.astimezone(UTC)
        return None

    def title(self) -> str:
        return self.text("title") or title_of(self._shown) or self.key

    def description(self) -> str:
        return _safe(self.text("description"))

    def is_remote(self) -> bool | None:
        return as_boolean(self.text("is_remote"))

    def apply_url(self) -> str:
        return url if _WEB_URL.fullmatch(url := self.text("apply_url").replace(" ", "%20")) else ""

    def page_url(self) -> str:
        """Empty without a pattern, or if the document lacks one of its fields."""
        parts = PLACEHOLDER.split(self._settings.page_url or "")
        for at in range(1, len(parts), 2):
            value = read_path(self._whole, parse_path(parts[at]))
            if value in (None, "", ".", "..") or isinstance(value, dict | list):
                return ""
            parts[at] = quote(as_text(value), safe="")
        return "".join(parts)

    def url(self) -> str:
        return self.page_url() or self.apply_url()

    def pay(self, separator: str = ",") -> str:
        """Such as "$58,000 - $64,000 per year"."""
        currency, period = self.text("pay_currency"), self.text("pay_period").lower()
        sign = _SYMBOLS.get(currency, f"{currency} ".lstrip())
        low, high = (
            f"{sign}{number:{separator}.2f}".removesuffix(".00") if number and 0 < number < 10**15 else ""
            for number in (as_number(self.text("pay_min")), as_number(self.text("pay_max")))
        )
        if not (low or high):
            return ""
        if low and high:
            amount = low if low == high else f"{low} - {high}"
        else:
            amount = f"From {low}" if low else f"Up to {high}"
        return f"{amount} per {_PERIODS.get(period, period)}" if period else amount

    def card(self) -> Card:
        place = ", ".join(filter(None, map(self.text, ("city", "state", "country"))))
        if self.is_remote():
            place = f"Remote ({place})" if place else "Remote"
        published = self.moment("published_at")
        date = published.date().isoformat() if published else ""
        return Card(self.title(), self.text("company"), place, self.pay(), date, self.url())

    def document(self) -> Document:
        """With a description and a link that are safe to put in a page."""
        document, fields = self._shown, self._settings.feed_fields
        for path in {"description", fields.description}:
            document = _with_texts(_safe, path, document)
        for path in {"apply_url", "company.url", fields.apply_url}:
            document = _with_texts(lambda url: url if _LINK.match(url) else None, path, document)
        return {"id": self.key} | document | ({"page_url": url} if (url := self.page_url()) else {})


def _safe(description: str) -> str:
    return markdown(description) if "\n" in description else safe_html(description)


def _with_texts(change: Callable[[str], object], path: str, value: Any) -> Any:
    """A copy in which every text at or under the path is changed."""
    key, _, rest = path.partition(".")
    if isinstance(value, list):
        return list(map(partial(_with_texts, change, path), value))
    if isinstance(value, dict):
        names = value.keys() & {key} if key else value
        return value | {name: _with_texts(change, rest, value[name]) for name in names}
    return change(value) if isinstance(value, str) and not path else value
