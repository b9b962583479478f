"""Finds the pay that a description states. Only the text around a mention of money is read, so HTML is not parsed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import re2

from pipeline_studio.common.documents import Document
from pipeline_studio.common.text.html_text import unescape
from pipeline_studio.jobs.pay.amounts import Amount, amounts_in, as_pay
from pipeline_studio.jobs.pay.cues import SALARY_STEMS, Cue, cue_of, with_phrases_joined
from pipeline_studio.jobs.pay.currencies import currency_in, currency_of, currency_pattern, is_shared
from pipeline_studio.jobs.pay.periods import is_plausible, period_by_size, period_of_word, words_of

_MAX_PASSAGES, _MAX_PASSAGE_BYTES = 40, 6_000
_BYTES_BEFORE, _BYTES_AFTER = 600, 250
_MAX_SENTENCE = 300

_GAP = r"(?:[ *\\.(]|\x{a0}|\x{202f}|&nbsp;|</?(?:strong|b|span|em)>)*"
_ANY_SIGN = rf"(?:{currency_pattern()}|&(?:euro|pound|#36|#163|#8364|#x20[aA][cC]);)"
_MONEY = re2.compile(
    (
        rf"[$€£]|(?:^|[^a-zA-Z]){_ANY_SIGN}{_GAP}[0-9]|[0-9](?:,-)?[kK]?{_GAP}{_ANY_SIGN}(?:[^a-zA-Z]|$)"
        rf"|[0-9] ?(?:[kK]|LPA|lakhs?|TEUR)\b|(?i:{SALARY_STEMS})[^.0-9]{{0,40}}[0-9][0-9,. ]{{3}}"
    ).encode()
)
_IN_MILLIONS = re.compile(rb"(?i) ?[\d.,]*+\+? ?(?:[mbt]|mm|bn|[mb]illion|trillion)(?![\w\x80-\xff])")
_INLINE_TAG = re.compile(r"</?(?:strong|b|span|em|i|u|a|font|td|th)\b[^<>]*+>")
_OTHER_TAG = re.compile(r"<[/a-zA-Z][^<>]*+>?")
_CENTS_AFTER_SIGN = re.compile(r"€(?<=\d€)(\d\d)\b")  # 11€88
_CELL_END = re.compile(r"</t[dh]>")
_SENTENCE_END = re.compile(r"\n|[!?•|;]|\.(?<!\b[A-Za-z]\.)(?<!\b(?:ca|vs))(?= [A-ZÀ-Ý])")
_ASIDE = re.compile(
    r"\([^()]*\)(?<!ote\))|(?:\b(?:excluding|exclusive of|(?:not )?including|inclusive of|in addition to|before"
    r"|plus|hors|zzgl"
    r"|inkl)\b|\+)[^,:]*?(?:[,:]|\b(?:is|are|will be|ranges?)\b)"
)
_CLAUSE_END = re.compile(
    r"[,:.]\B|[+&\d]|\b(?:plus|and|with|depending|based|et|und|e|y|och|og|oraz|avec|hors|selon|including|excluding|offers"
    r"|in addition|as well|along|alongside|which|that)\b| - "
)
_COUNTRY_WORDS = {"canada": "CA", "canadian": "CA", "australia": "AU", "australian": "AU", "singapore": "SG"}
_COUNTRY_WORDS |= {"zealand": "NZ", "us": "US", "usa": "US", "states": "US"}
_RANKS = {"pay": 3, "total": 2, "hint": 1}


class FoundPay(NamedTuple):
    pay: Document
    sentence: str


class _Mention(NamedTuple):
    cue: Cue
    low: float | None
    high: float | None
    currency: str
    period: str
    sentence: str


def find_pay(description: str, country: str | None = None) -> FoundPay | None:
    """From HTML, Markdown or plain text. Several ranges span the lowest to the highest; base pay outranks totals."""
    mentions = [each for passage in _passages(description) for each in _mentions(passage, country)]
    if not mentions:
        return None
    local = currency_in(country)
    best = max(mentions, key=lambda each: (_RANKS[each.cue], each.currency == local))
    alike = [
        each for each in mentions if (each.cue, each.currency, each.period) == (best.cue, best.currency, best.period)
    ]
    low = min((each.low for each in alike if each.low), default=None)
    high = max((each.high for each in alike if each.high), default=None)
    if not is_plausible(low, high, best.currency, best.period):
        alike, low, high = [best], best.low, best.high
    sentences = " … ".join(dict.fromkeys(each.sentence for each in alike))
    return FoundPay(as_pay(low, high, best.currency, best.period), sentences)


def _passages(description: str) -> Iterator[str]:
    """The text around each mention of money, with a line for each block."""
    raw, spans = description.encode(errors="ignore"), list[list[int]]()
    for count, match in enumerate(_MONEY.finditer(raw)):
        start, end = match.span()
        if len(spans) > _MAX_PASSAGES or count > 10 * _MAX_PASSAGES:
            break
        if raw.endswith((b"401k", b"401K", b"401 k"), 0, end) or _IN_MILLIONS.match(raw, end):
            continue
        if spans and start - _BYTES_BEFORE < spans[-1][1] and end - spans[-1][0] < _MAX_PASSAGE_BYTES:
            spans[-1][1] = end + _BYTES_AFTER
        else:
            spans.append([max(0, start - _BYTES_BEFORE), end + _BYTES_AFTER])
    for start, end in spans:
        # A passage must not start inside a tag, nor start or end inside a figure.
        markup = raw[start:end].decode(errors="ignore")
        markup = markup.rstrip("0123456789,. ") if end < len(raw) else markup
        if start and (close := markup.find(">")) >= 0 and "<" not in markup[:close]:
            markup = markup[close + 1 :]
        text = unescape(_OTHER_TAG.sub("\n", _INLINE_TAG.sub("", _CELL_END.sub(" ", markup))))
        text = _CENTS_AFTER_SIGN.sub(r",\1€", text) if "€" in text else text
        lines = text.replace("*", "").replace("\\", "").replace("\u200f", "").split("\n")
        yield "\n".join([" ".join(words) for line in lines if (words := line.split())])


def _mentions(text: str, country: str | None) -> Iterator[_Mention]:
    amounts = [each for each in amounts_in(text) if each.sign or (each.high or each.low or 0) >= 1_000]
    previous_cue: Cue | None = None
    for at, amount in enumerate(amounts):
        taken = amounts[at - 1].end if at else 0
        limit = amounts[at + 1].start if at + 1 < len(amounts) else len(text)
        earlier = _SENTENCE_END.split(text[max(taken, amount.start - 400) : amount.start])
        rest = _SENTENCE_END.split(text[amount.end : min(limit, amount.end + 120)], maxsplit=1)[0]
        before = words_of(_ASIDE.sub(" ", with_phrases_joined(earlier[-1].lower())))
        after = words_of(_CLAUSE_END.split(with_phrases_joined(rest.lower()), maxsplit=1)[0])[:5]
        own_cue = _cue_beside(amount, before, after)
        cue = own_cue
        is_money = bool(amount.sign) or (amount.is_range and amount.unit > 1 and len(before) + len(after) < 2)
        if cue in (None, "hint") and is_money:
            is_listed = at and len(earlier) <= 3 and amount.start - taken < 200
            cue = _cue_above(earlier[:-1]) or (previous_cue if is_listed else None) or cue
            stands_out = not before or earlier[-1].rstrip().endswith((":", "(", "-", "–", "—"))
            if cue not in _RANKS and amount.is_range and stands_out and len(before) + len(after) < 9:
                cue = "hint" if cue != "extra" else cue
            elif cue is None and any(map(period_of_word, after[:2])) and len(before) < 8:
                cue = "hint"
        mention = None
        if cue in _RANKS and (is_money or _is_labelled(amount, before, after)):
            sentence = f"{earlier[-1]}{text[amount.start : amount.end]}{rest}".strip()[-_MAX_SENTENCE:]
            mention = _mention(amount, cue, own_cue in ("pay", "total"), before, after, country, sentence)
        if mention:
            yield mention
        previous_cue = cue if mention or cue not in _RANKS else previous_cue


def _cue_beside(amount: Amount, before: list[str], after: list[str]) -> Cue | None:
    """What the amount's own clause calls it."""
    following = next((cue for cue in map(cue_of, after) if cue and cue != "hint"), None)
    cues = [cue for cue in map(cue_of, before) if cue]
    named = [cue for cue in cues if cue != "hint"]
    last = named[-1] if named else None
    if following == "other" and last == "pay" and amount.is_range:
        return "pay"  # "…for our Sales Manager"
    if following and (following != "pay" or not last or not {"base", "salary"}.isdisjoint(after[:2])):
        return following
    if last == "other" and amount.is_range and "pay" in (*named, following):
        return "pay"  # "The salary for our Revenue Manager is…"
    if last == "pay" and not amount.is_range and named[-2:-1] in (["extra"], ["other"]):
        is_salary = any(word.startswith(("sal", "base", "rému")) for word in before[-6:])
        return "pay" if is_salary else named[-2]  # "a mileage rate of…"
    return last or ("hint" if cues else None)


def _cue_above(lines: list[str]) -> Cue | None:
    """From a heading or an introduction, just above a list of amounts."""
    for line in reversed(lines[-3:]):
        cues = {cue_of(word) for word in words_of(with_phrases_joined(line.lower()))}
        for cue in ("pay", "total", "extra", "other"):
            if cue in cues:
                return cue
    return None


def _is_labelled(amount: Amount, before: list[str], after: list[str]) -> bool:
    """A figure with no currency has to stand right next to a word for pay."""
    if not amount.is_range and amount.unit == 1 and 1990 < (amount.low or 0) < 2100:  # a year
        return False
    near = before[-5:] + after[:2] if amount.is_range else before[-2:] + after[:1]
    return any(cue_of(word) in ("pay", "total") and word not in ("base", "rate") for word in near)


def _mention(
    amount: Amount, cue: Cue, is_named: bool, before: list[str], after: list[str], country: str | None, sentence: str
) -> _Mention | None:
    low, high = amount.low, amount.high
    if amount.sign and is_shared(amount.sign):
        named = {_COUNTRY_WORDS[word] for word in before if word in _COUNTRY_WORDS}
        country = named.pop() if len(named) == 1 else country
    currency = (
        currency_of(amount.sign, country) if amount.sign else currency_in(country or _likely_country(amount, sentence))
    )
    by_size = period_by_size(low, high, currency)
    period = amount.inner_period or _period_after(after)
    if not period:
        stated = [each for word in reversed(before) if _names_a_period(word) and (each := period_of_word(word))]
        fitting = (each for each in stated if each != "other" and is_plausible(low, high, currency, each))
        is_settled = not stated or by_size in stated or (by_size == "yearly" and stated[0] != "monthly")
        period = by_size if is_settled else next(fitting, None)
    if not currency or not period or period == "other" or not is_plausible(low, high, currency, period):
        return None
    if not is_named and not _has_the_size_of_a_wage(amount, period, by_size, after):
        return None
    return _Mention(cue, low, high, currency, period, sentence)


def _names_a_period(word: str) -> bool:
    """Before an amount, a short word such as "an" or "day" rarely gives its period."""
    return len(word) > 4 or cue_of(word) == "pay"


def _likely_country(amount: Amount, sentence: str) -> str | None:
    """With no currency and no country, only the US habit of "150k-200k" is clear enough."""
    return "US" if amount.unit > 1 and (amount.low or 0) >= 60_000 and sentence.isascii() else None


def _period_after(words: list[str]) -> str | None:
    for at, word in enumerate(words[:4]):
        if word == "per" and words[at + 1 :] and not any(map(period_of_word, words[at + 1 : at + 3])):
            return "other"  # per visit, or per word
        if period := period_of_word(word):
            return period
        if word in ("for", "sur", "pour", "paid", "in", "on", "bei", "für"):  # "for 35 hours a week"
            break
    return None


def _has_the_size_of_a_wage(amount: Amount, period: str, by_size: str | None, after: list[str]) -> bool:
    """For an amount that its own clause does not call pay, and that could be a perk in a list."""
    is_stated = bool(amount.inner_period or _period_after(after))
    if period in ("daily", "weekly"):
        return by_size != "hourly"
    return period == by_size and (is_stated or amount.is_range or (period == "yearly" and len(after) < 2))
