"""What a figure is paid for, and which figures are plausible for that."""

import re
from functools import lru_cache

from pipeline_studio.jobs.pay.currencies import wage_level

_WORDS = {
    "hourly": r"h|hrs?|hour(?:ly|s)?|ph|heures?|horaires?|stunde|std|stunden(?:lohn|satz)|stündlich|uur(?:loon|tarief)?"
    r"|horas?|ora|orari[ao]|godz\w*|timm?en?|timlön|timelønn?|hod(?:inu)?|óra(?:bér)?|tunti\w*|tunnis|val|ώρα|saat\w*|ל*שעה|שעתי|час|時給",
    "daily": r"day|daily|diem|pd|jour|journalier|tjm|tag|tagessatz|täglich|dag(?:tarief)?|d[ií]a|diario|giorno|dzie[nń]"
    r"|dziennie|ל+יום",
    "weekly": r"wk|week(?:ly)?|pw|semaine|hebdomadaire|woche|wöchentlich|semana|semanal(?:es)?|settimana"
    r"|tygodniowo|tydzie[nń]"
    r"|ל+שבוע",
    "monthly": r"mo|mth|month(?:ly)?|pcm|mois|mensuel\w*|monat(?:lich\w*|s\w*gehalt|slohn)?|bruttomonats\w+|mtl"
    r"|maand(?:elijks|salaris)?|m[eê]s|mensual(?:es)?|mensa(?:l|is)|mese|mensil[ei]|mies\w*|msc|mc|månad\w*|måned\w*|kuukausi\w*|kuus|mėn\w*|mēnes\w*|mesiac|mesačne|mjese\w+|havi\w*|μήνα|aylık|міс\w*"
    r"|měsí\w+|hó|lună|kk|ל*חודש|חודשי|мес\w*|月給",
    "yearly": r"yr|year(?:ly)?|annum|annual(?:ly|i[sz]ed)?|pa|lpa|an|année|annuel\w*|jahr|jährlich\w*"
    r"|(?:brutto)?jahres\w+|jaar(?:lijks|salaris|basis)?|año|anual(?:es)?|ano|anuais|anno|annu[aoie]|ral|rok|rocznie"
    r"|år|årligen|årsl[öø]nn?|vuodessa|évi|ročně|ל+שנה|שנתי|год|年収",
    "other": r"biweekly|fortnight\w*|bimonthly|semimonthly|quarter(?:ly)?|trimestre|semester|weeks|months",
}
_PERIOD = re.compile("|".join(f"(?P<{period}>{words})" for period, words in _WORDS.items()))
_ABBREVIATION = re.compile(r"\bp[./] ?([ahdw])\b")
_SEVERAL = re.compile(r"\b(?:bi|semi|twice|half|every other|[2-9])[\s_-]+(?:week|month|year|annual)")
# In dollars at US wages.
_PLAUSIBLE = {
    "hourly": (1, 1_000),
    "daily": (15, 6_000),
    "weekly": (50, 25_000),
    "monthly": (100, 90_000),
    "yearly": (3_000, 3_000_000),
}
_BY_SIZE = {"hourly": (6, 160), "monthly": (600, 12_000), "yearly": (14_000, 3_000_000)}
_MAX_SPREAD = 15  # from the bottom of a range to its top


@lru_cache(maxsize=20_000)
def period_of_word(word: str) -> str | None:
    """For a word in lower case. "other" is a period that the job shape does not have."""
    match = _PERIOD.fullmatch(word)
    return match.lastgroup if match else None


def words_of(text: str) -> list[str]:
    text = _SEVERAL.sub("biweekly ", _ABBREVIATION.sub(r"p\1", text.lower()))
    text = text.replace("an hour", "hour").replace("day rate", "daily rate")  # alone, "an" is French for a year
    return re.findall(r"[^\W\d_]+", text)


def stated_period(text: str) -> str | None:
    return next(filter(None, map(period_of_word, words_of(text))), None)


def period_of(text: str | None) -> str | None:
    """From a publisher's words, such as "per annum", "HOUR" or "pro Monat"."""
    period = stated_period(text or "")
    return None if period == "other" else period


def period_by_size(low: float | None, high: float | None, currency: str | None) -> str | None:
    if level := wage_level(currency):
        middle = ((low or high or 0) + (high or low or 0)) / 2 / level
        return next((period for period, (least, most) in _BY_SIZE.items() if least <= middle <= most), None)
    return None


def is_plausible(low: float | None, high: float | None, currency: str | None, period: str | None) -> bool:
    bottom, top = low or high or 0, high or low or 0
    if not 0 < bottom <= top <= bottom * _MAX_SPREAD:
        return False
    if (level := wage_level(currency)) and period in _PLAUSIBLE:
        least, most = _PLAUSIBLE[period]
        return least <= bottom / level and top / level <= most
    return True
