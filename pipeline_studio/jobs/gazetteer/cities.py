"""The cities of 15,000 people or more, from GeoNames."""

from functools import cache

import msgspec

from pipeline_studio.jobs.gazetteer import by_key, folded, read_table

LARGE = 300_000  # these are also known by their other names, as Munich is by München
_WELL_KNOWN = 50_000
_TIMES_LARGER = 8
SHORT_NAMES = {"NYC": "New York", "SF": "San Francisco", "CDMX": "Mexico City"}
# Short forms and former names. Names in other languages, such as München, stay as they are written.
_USUAL_NAMES = {short.lower(): usual for short, usual in SHORT_NAMES.items()} | {
    other: usual
    for usual, others in {
        "New York": "new york city",
        "Bengaluru": "bangalore",
        "Mumbai": "bombay",
        "Kolkata": "calcutta",
        "Gurugram": "gurgaon",
        "Mysuru": "mysore",
        "Thiruvananthapuram": "trivandrum",
        "Ho Chi Minh City": "saigon|ho chi minh|hcmc",
        "Kyiv": "kiev",
        "Tel Aviv": "tel aviv yafo|tel aviv jaffa",
        "Brighton": "brighton and hove",
    }.items()
    for other in others.split("|")
}


class City(msgspec.Struct, array_like=True, gc=False):
    name: str
    country: str
    state_code: str  # ISO's code only in the United States
    population: int


def cities_called(name: str) -> list[City]:
    """The largest first."""
    return _cities().get(folded(name), [])


def usual_name(name: str) -> str:
    return _USUAL_NAMES.get(folded(name), name)


def usual_spelling(name: str, country: str | None) -> str:
    """One facet value for Zurich, ZURICH and Zürich."""
    name = usual_name(name)
    same = (each.name for each in cities_called(name) if each.country == country and folded(each.name) == folded(name))
    return next(same, name)


def cities_coded(code: str) -> list[City]:
    """By a travel code such as CHI. Most groups of three letters are some city's."""
    return _cities().get(code, [])


def evident_city(name: str) -> City | None:
    """The one that anybody would think of: London has one, Cambridge has none."""
    cities = cities_called(name)
    if not cities or cities[0].population < _WELL_KNOWN:
        return None
    rival = next((each.population for each in cities if each.country != cities[0].country), 0)
    return cities[0] if cities[0].population >= _TIMES_LARGER * rival else None


@cache
def _cities() -> dict[str, list[City]]:
    return by_key(read_table("cities", list[tuple[City, list[str]]]))
