"""Pay from a text, an object or separate columns."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from pipeline_studio.common.documents import Document
from pipeline_studio.common.values import as_number
from pipeline_studio.jobs.pay import currency_of, period_of, read_pay
from pipeline_studio.jobs.pay.currencies import wage_level
from pipeline_studio.jobs.pay.periods import period_by_size
from pipeline_studio.jobs.shape import pay
from pipeline_studio.sources.mapping.values import by_plain_name, text_of

_KEYS = {
    "min": ("min", "minvalue", "minimum", "from", "minamount", "lowend", "salarymin", "minimumrange"),
    "max": ("max", "maxvalue", "maximum", "to", "maxamount", "highend", "salarymax", "maximumrange"),
    "currency": ("currency", "currencycode", "unit"),
    "period": ("period", "unittext", "interval", "type", "per", "frequency", "unit", "rateintervalcode"),
}
_FIGURE = re.compile(r"\d[\d.,' \xa0\u202f’]{0,24}")
_NAME_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[€£$]")
_MAX_TEXT_LENGTH = 2_000
_read_text = lru_cache(maxsize=4096)(read_pay)  # a feed repeats a few texts
_GROUPED = re.compile(r"(?!0)\d{1,3}(?:[.,]\d{3})+")


def decimal_mark_in(value: Any) -> str | None:
    """The mark that this figure proves. 68.000 proves none."""
    if not isinstance(value, str) or not _FIGURE.fullmatch(figure := value.strip()):
        return None
    marks = re.findall("[.,]", figure)
    if len(marks) > 1 and len(set(marks)) == 1:
        return "," if marks[0] == "." else "."
    return marks[-1] if marks and (len(marks) > 1 or not _GROUPED.fullmatch(figure)) else None


def read_figure(value: Any, decimal_mark: str | None) -> int | float | None:
    """With no mark known, three digits after a point or comma are thousands."""
    if isinstance(value, str):
        value = unicodedata.normalize("NFKC", value[:_MAX_TEXT_LENGTH]).strip()
        if _FIGURE.fullmatch(value):
            mark = decimal_mark_in(value) or decimal_mark
            value = re.sub(f"[^\\d{mark or ''}]", "", value).replace(",", ".")
    number = as_number(value)
    return int(number) if isinstance(number, float) and number.is_integer() else number


def read_pay_fields(
    whole: Any, parts: Document, country: str | None, decimal_mark: str | None = None, column: str = ""
) -> Document:
    """`parts` has the values of the min, max, currency and period columns. A column's name may state the last two."""
    whole, inner = _opened(whole)
    given = {name: [parts.get(name), *(inner.get(key) for key in keys)] for name, keys in _KEYS.items()}
    for name, in_name in _stated_in_name(column).items():
        given[name].append(in_name)
    currency = next(filter(None, (currency_of(text_of(each), country) for each in given["currency"] if each)), None)
    period = next(filter(None, (period_of(text_of(each)) for each in given["period"] if each)), None)
    ends = [next(filter(None, given[name]), None) for name in ("min", "max")]
    low, high = (read_figure(each, decimal_mark) or None for each in ends)
    if bool(low) != bool(high) and all(map(_has_figure, ends)):  # one has its currency or a word beside it
        low, high = (known or _figure_in(end, currency) for known, end in zip((low, high), ends, strict=True))
    if not (low or high):
        low = high = read_figure(whole, decimal_mark) or None
    if not (low or high):
        text = " - ".join(filter(None, map(text_of, ends))) if any(map(_has_figure, ends)) else text_of(whole)
        found = _read_text(text[:_MAX_TEXT_LENGTH], country, currency, period) if text else None
        if found and all(map(_has_figure, ends)) != any(map(_has_figure, ends)):
            found = found | {"max" if _has_figure(ends[0]) else "min": None}
        return dict(found) if found else pay()
    if (low or 0) < 0 or (high or 0) < 0 or (low and high and low > high):
        return pay()
    if isinstance(whole, str) and not (currency and period) and (stated := read_pay(whole, country, currency, period)):
        currency, period = currency or stated["currency"], period or stated["period"]
    if currency and not period:
        period = period_by_size(low or high or 0, high or low or 0, currency)
    return {"min": low, "max": high, "currency": currency, "period": period}


@lru_cache(maxsize=256)
def _stated_in_name(column: str) -> dict[str, str | None]:
    """As in “Gehalt (brutto, EUR)” and “hourlyRate”."""
    words = _NAME_PIECE.findall(column[:200])
    currency = next((each for each in words if wage_level(currency_of(each))), None)
    return {"currency": currency, "period": period_of(" ".join(words))}


def _figure_in(value: Any, currency: str | None) -> Any:
    found = read_pay(text_of(value), None, currency)
    return found and (found["min"] or found["max"])


def _has_figure(value: Any) -> bool:
    return bool(re.search("[1-9]", text_of(value)))


def _opened(value: Any) -> tuple[Any, Document]:
    """The text or figure inside an object, and all the named values on the way to it."""
    inner: Document = {}
    while isinstance(value, dict | list):
        if isinstance(value, list):
            value = next(iter(value), None)
            continue
        named = by_plain_name(value)
        inner = named | inner
        value = next((named[key] for key in ("value", "amount", "salary", "text", "libelle") if key in named), None)
    return value, inner
