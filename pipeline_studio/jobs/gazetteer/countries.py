"""ISO 3166-1 codes, by the formal and everyday names of countries."""

from functools import cache, lru_cache

from pipeline_studio.jobs.gazetteer import folded, read_table

_NATIONS_OF_THE_UK = {"england", "scotland", "wales", "northern ireland"}


@lru_cache(maxsize=1024)
def country_code(text: str) -> str | None:
    """For text that is known to mean a country, so that `CA` is Canada."""
    if folded(text) in _NATIONS_OF_THE_UK:
        return "GB"
    name = text.partition(",")[0]  # as in “France, Metropolitan”
    return by_code(text.upper()) or by_english_name(text) or by_english_name(name) or by_foreign_name(text)


def by_code(code: str) -> str | None:
    return _table()["codes"].get(code)


def by_english_name(name: str) -> str | None:
    return _table()["english"].get(folded(name).removeprefix("the "))


def by_foreign_name(name: str) -> str | None:
    return _table()["foreign"].get(name.casefold())


@cache
def world_regions() -> frozenset[str]:
    """Such as `europe` and `latin america`."""
    return frozenset(_table()["regions"])


@cache
def _table() -> dict[str, dict[str, str]]:
    return dict(read_table("countries"))
