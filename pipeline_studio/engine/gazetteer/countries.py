"""ISO 3166-1 codes from pycountry, and everyday names from the Unicode CLDR, through Babel."""

from functools import cache, lru_cache

import pycountry
from babel import Locale

from pipeline_studio.engine.gazetteer import folded

_LANGUAGES = ["de", "es", "fr", "it", "ja", "ko", "nl", "pl", "pt", "ru", "sv", "tr", "zh"]
# In common use, and in neither library.
_ALSO_CALLED = {
    "AE": ["UAE"],
    "CI": ["Ivory Coast"],
    "GB": ["UK", "Great Britain", "Britain"],
    "HK": ["Hong Kong SAR"],
    "IE": ["Republic of Ireland"],
    "KR": ["Korea", "Republic of Korea"],
    "SA": ["KSA"],
    "TR": ["Turkey"],
    "US": ["US", "USA"],
}
_NATIONS_OF_THE_UK = {"england", "scotland", "wales", "northern ireland"}


@lru_cache(maxsize=1024)
def country_code(text: str) -> str | None:
    """For text that is known to mean a country, so that `CA` is Canada."""
    if folded(text) in _NATIONS_OF_THE_UK:
        return "GB"
    name = text.partition(",")[0]  # as in “France, Metropolitan”
    return by_code(text.upper()) or by_english_name(text) or by_english_name(name) or by_foreign_name(text)


def by_code(code: str) -> str | None:
    return _codes().get(code)


def by_english_name(name: str) -> str | None:
    return _english_names().get(folded(name).removeprefix("the "))


def by_foreign_name(name: str) -> str | None:
    return _foreign_names().get(name.casefold())


@cache
def world_regions() -> frozenset[str]:
    """Such as `europe` and `latin america`."""
    territories = Locale("en").territories.items()
    return frozenset(folded(name) for code, name in territories if code.isdigit() or code == "EU")


@cache
def _codes() -> dict[str, str]:
    return {code: each.alpha_2 for each in pycountry.countries for code in (each.alpha_2, each.alpha_3)}


@cache
def _english_names() -> dict[str, str]:
    everyday = Locale("en").territories
    names: dict[str, str] = {}
    for country in pycountry.countries:
        code = country.alpha_2
        formal = (getattr(country, kind, country.name) for kind in ("name", "official_name", "common_name"))
        names |= {folded(name): code for name in (*formal, everyday[code], *_ALSO_CALLED.get(code, ()))}
    return names


@cache
def _foreign_names() -> dict[str, str]:
    territories = (each for language in _LANGUAGES for each in Locale(language).territories.items())
    return {name.casefold(): code for code, name in territories if code in _codes()}
