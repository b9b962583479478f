"""The amounts of money in a text: single figures and ranges, each with its currency as written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pipeline_studio.common.documents import Document
from pipeline_studio.jobs.pay.currencies import currency_of, currency_pattern, is_shared
from pipeline_studio.jobs.pay.periods import period_by_size, period_of, period_of_word, stated_period, words_of

_MAX_FIELD_LENGTH = 500
_LETTER = r"[^\W\d_]"
_CURRENCY = currency_pattern()
_NUMBER = re.compile(
    r"""(?=[0-9])(?P<whole>[0-9]{1,3}(?P<mark>[,.'’ ]|,\ (?=000))[0-9]{3}(?:(?P=mark)[0-9]{3}){0,3}(?![0-9])
               | [0-9]{1,2}(?:,[0-9]{2}){1,2},[0-9]{3}
               | [0-9]++)
        (?:[.,](?P<fraction>[0-9]++)|[.,]-)?
        (?:\ ?(?P<unit>(?i:k|tsd|mil|lakhs?|lacs?|lpa|m|mm|mn|mio|mrd|mds?|b|bn|t|[mb]illi\w+|trillions?|crores?))
           (?:(?![^\W\d_])|(?=[A-Z]{3}\b|(?i:euros?)\b)))?""",
    re.VERBOSE,
)
_UNITS = {"k": 1e3, "tsd": 1e3, "mil": 1e3, **dict.fromkeys(["lakh", "lakhs", "lac", "lacs", "lpa"], 1e5)}
_SIGN_BEFORE = re.compile(rf"(?:(?<!{_LETTER})|(?=[$€£]))(?:({_CURRENCY})[ :]{{0,2}})??({_CURRENCY})\.? ?\Z")
_OR_MORE = r"(\+(?! ?(?:\d|(?i:bonus|equity|comm|benefits|stock|super|tips|variable|prime))))?"
_NEXT_SIGN = rf" ?\(?({_CURRENCY})(?!{_LETTER})\)?"
_SIGN_AFTER = re.compile(f"{_OR_MORE}(?:{_NEXT_SIGN}(?:{_NEXT_SIGN})?)?{_OR_MORE}")
_MAY_BE_SIGN = re.compile(r"[^a-z ,.(:;-]|\b(?:eur|usd|gbp|chf|pln|cad|rs|kr)")
_TO = re.compile(
    r"(?i)(?P<before>[^-–—―‒−~\n\d]{0,24}?) ?(?:[-–—―‒−~]+(?: ?to)?|(?P<slash>/)"
    r"|(?<![a-z])(?:up to|to|through|à|a|au|bis(?: zu)?|tot|hasta|até|do"
    r"|till?|až|līdz|iki|έως|до|עד|and|et|und|en|y|e|och|og|ja|és|[sșş]i|i)(?![a-z]))"
    r" ?(?:max(?:imum|imaal|imal)?\.? ?)?"
)
_FILLERS = {"per", "a", "an", "par", "pro", "gross", "brut", "bruts", "brutto", "bruto", "net", "min", "mid", "minimum"}
_UP_TO = re.compile(
    r"(?i)(?<!\w)(?:up ?to|max(?:imum|imal|imaal)?|as (?:much|high) as|jusqu.[àa]|bis(?: zu)?|hasta|até|fino a|tot|do"
    r"|upp till|až|до|עד)(?: of| de| von)?[ .:]*\Z"
)
_FROM = re.compile(
    r"(?i)(?<!\w)(?:from|start(?:s|ing)? (?:at|from)|begin(?:s|ning)? at|at least|upwards of|min(?:imum|destens|imaal)?"
    r"|[àa] partir d[ea]|dès|ab|desde|vanaf|a partire da|od|från|fra|от|החל מ-?)(?: of| de| von)?[ .:]*\Z"
)
_NOT_MONEY = re.compile(r" ?%|:\d|(?:st|nd|rd|th|x|h\d*|e|er|ème)\b")


@dataclass(slots=True)
class Amount:
    start: int
    end: int
    low: float | None
    high: float | None
    sign: str | None  # of the currency
    unit: float = 1  # 1,000 for "k"
    is_range: bool = False
    inner_period: str | None = None  # as in "$20/hr - $30"


def amounts_in(text: str) -> Iterator[Amount]:
    """The text has only plain spaces. Amounts in millions are left out."""
    last: Amount | None = None
    for figure in _figures(text):
        if last and _join(last, figure, text):
            continue
        if last and last.unit:
            yield _with_open_end(last, text)
        last = figure
    if last and last.unit:
        yield _with_open_end(last, text)


def _figures(text: str) -> Iterator[Amount]:
    taken = 0
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        lead = max(taken, start - 10)
        before = _MAY_BE_SIGN.search(text, lead, start) and _SIGN_BEFORE.search(text, lead, start)
        if len(number["whole"]) > 15 or (
            not before and (text[start - 1 : start].isalpha() or _NOT_MONEY.match(text, end))
        ):
            continue
        if not before and number[0].lower() == "401k":  # a US pension plan
            continue
        after = _SIGN_AFTER.match(text, end)
        assert after
        if after[2] and text[after.end() : after.end() + 1].isdigit():  # it is the next figure's
            after = _SIGN_AFTER.match(text, end, after.start(2))
            assert after
        signs = [each for each in (*(before.groups() if before else ()), after[2], after[3]) if each]
        unit = _UNITS.get(number["unit"].lower(), 0) if number["unit"] else 1
        if not unit and text.startswith(("TEUR", "T€"), end - 1):  # German for thousands of euros
            unit = 1e3
        value = float(f"{''.join(filter(str.isdigit, number['whole']))}.{(number['fraction'] or '0')[:4]}") * unit
        is_open = after[1] or after[4]
        taken = after.end() if after[2] or is_open else end
        sign = min(signs, key=is_shared) if signs else "₹" if unit == 1e5 else None
        yield Amount(before.start() if before else start, taken, value, None if is_open else value, sign, unit)


def _join(first: Amount, second: Amount, text: str) -> bool:
    """Extends the first to a range, if that is what the two are."""
    link = _TO.fullmatch(text, first.end, second.start) if second.start - first.end < 40 else None
    if not link or not all(word in _FILLERS or period_of_word(word) for word in words_of(link["before"])):
        return False
    low, high = first.low or 0, second.low or 0
    if first.unit == 1 and second.unit != 1 and low < 1_000:  # "45-60k"
        low *= second.unit
    elif first.unit > 1 and second.unit == 1 and high < 1_000 and low <= high * first.unit <= 3 * low:  # "45k-60"
        high *= first.unit
    elif first.unit == second.unit == 1 and high % 1_000 == 0 and high / 3 <= low * 1_000 < high:  # "45-60,000"
        low *= 1_000
    signs = [each for each in (first.sign, second.sign) if each]
    if link["slash"] and (len(signs) == 2 or high > 1.6 * low):  # "35/40k€" is a range, "$90k/$180k" base and total
        return False
    if second.unit and (high < low or (len(signs) == 2 and _differ(*signs)) or (first.is_range and not second.sign)):
        return False
    first.end, first.low, first.high, first.is_range = second.end, low, high, True
    first.sign, first.unit = min(signs, key=is_shared, default=None), second.unit and max(first.unit, second.unit)
    first.inner_period = stated_period(link["before"])
    return True


def _differ(one: str, other: str) -> bool:
    return not is_shared(one) and not is_shared(other) and currency_of(one) != currency_of(other)


def _with_open_end(amount: Amount, text: str) -> Amount:
    if not amount.is_range and (amount.sign or amount.unit > 1 or amount.start < 30):
        lead = max(0, amount.start - 24)
        if _UP_TO.search(text, lead, amount.start):
            amount.low, amount.high = None, amount.low
        elif _FROM.search(text, lead, amount.start):
            amount.high = None
    return amount


def as_pay(low: float | None, high: float | None, currency: str | None, period: str | None) -> Document:
    return {"min": tidy(low), "max": tidy(high), "currency": currency, "period": period}


def tidy(figure: float | None) -> int | float | None:
    if not figure:
        return None
    rounded = round(figure, 2)
    return int(rounded) if rounded == int(rounded) else rounded


def read_pay(
    text: str, country: str | None = None, currency: str | None = None, period: str | None = None
) -> Document | None:
    """A pay field's text, or None if it has no figure. `currency` and `period` are used where it states none."""
    text = " ".join(text[:_MAX_FIELD_LENGTH].split())
    amounts = [each for each in amounts_in(text) if each.low or each.high]
    amount = next((each for each in amounts if each.sign), None) or next(
        (each for each in amounts if _stands_alone(each, text, len(amounts))), None
    )
    if not amount:
        return None
    code = currency_of(currency, country)
    if amount.sign and not (code and is_shared(amount.sign)):
        code = currency_of(amount.sign, country)
    following = re.split(r"[\d+;]|\bplus\b", text[amount.end :].replace("2 week", "biweekly"), maxsplit=1)[0]
    stated = amount.inner_period or stated_period(following) or stated_period(text[: amount.start])
    stated = stated or (stated_period(period) if period else None) or period_by_size(amount.low, amount.high, code)
    return as_pay(amount.low, amount.high, code, period_of(stated))


def _stands_alone(amount: Amount, text: str, count: int) -> bool:
    """With no currency, "Grade 7" and "25 days of holiday" are not pay."""
    others = words_of(f"{text[: amount.start]} {text[amount.end :]}")
    if (amount.high or amount.low or 0) >= 1_000 and (amount.is_range or amount.unit > 1):
        return True
    allowed = _FILLERS | {"up", "to", "from", "salary", "pay", "doe", "ote", "circa", "ab", "bis", "de", "por", "al"}
    return count == 1 and all(word in allowed or (period_of_word(word) and word != "hours") for word in others)
