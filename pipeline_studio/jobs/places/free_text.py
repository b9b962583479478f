"""The places in a free text such as “Austin, TX; London or Remote (Canada)”. What is ambiguous stays null."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pipeline_studio.jobs.gazetteer import countries, folded
from pipeline_studio.jobs.gazetteer.cities import LARGE, City, cities_called, cities_coded, evident_city
from pipeline_studio.jobs.gazetteer.counties import british_county
from pipeline_studio.jobs.gazetteer.states import State, state_coded, states_called
from pipeline_studio.jobs.places.names import is_code, is_region, name_runs
from pipeline_studio.jobs.places.regions import ANYWHERE, WORLDWIDE, has_country, regions_called

_TIME_ZONES = {"ET", "CT", "MT", "PT", "EST"}


class Place(NamedTuple):
    city: str | None = None
    state: str | None = None
    country: str | None = None


@lru_cache(maxsize=4096)
def places_in(text: str, likely: frozenset[str] = frozenset()) -> tuple[Place, ...]:
    """`likely` are the countries that the job's other fields point to."""
    runs = list(name_runs(text))
    found = [each for run in runs for each in _grouped(run, likely)]
    places = [each if isinstance(each, Place) else _alone(each, likely, len(found) == 1) for each in found]
    around = likely | {each.country for each in places if each.country}
    for index, each in enumerate(found):
        if isinstance(each, str) and not any(places[index]) and is_code(each) and not is_region(each):
            coded = (city for city in cities_coded(each) if city.country in around)
            places[index] = next((Place(city.name, None, city.country) for city in coded), Place())
    places = [each for each in places if any(each)]
    names_a_region = any(is_region(name) for run in runs for name in run)
    if len(likely) == 1 and len(places) <= 1 and not names_a_region:
        place = places[0] if places else Place()
        if not place.country and not cities_called(place.city or ""):
            return (place._replace(country=min(likely)),)
    return tuple(places)


@lru_cache(maxsize=4096)
def regions_in(text: str) -> tuple[str, ...]:
    """Those that a job is open to. In “Madrid, Spain, EMEA” the region is only part of an address."""
    found = []
    for run in name_runs(text):
        if named := [region for name in run for region in regions_called(name)]:
            places = places_in(", ".join(run))
            found += [region for region in named if not any(has_country(region, each.country) for each in places)]
    if not found and ANYWHERE.search(text) and not any(name_runs(text)):
        found.append(WORLDWIDE)
    return tuple(dict.fromkeys(found))


def _grouped(run: list[str], likely: frozenset[str]) -> Iterator[Place | str]:
    """Neighbours that make one address become a place. The other names stay as they are."""
    at = 0
    while at < len(run):
        for length in (3, 2):
            names = run[at : at + length]
            if len(names) < length:
                continue
            if (
                readings := list(_confirmed(names))
                or list(_with_state_code(names))
                or list(_with_county(names))
                or list(_plausible(names))
            ):
                yield _settled(readings, likely)
                at += length
                break
        else:
            yield run[at]
            at += 1


def _settled(readings: list[Place], likely: frozenset[str]) -> Place:
    readings = [each for each in readings if each.country in likely] or readings
    return readings[0] if len({each.country for each in readings}) == 1 else Place(readings[0].city)


def _confirmed(names: list[str]) -> Iterator[Place]:
    """The readings that the gazetteer bears out, in either order."""
    for small, *_, large in (names, names[::-1]):
        if len(names) == 3:
            yield from (each for each in _city_in_state(small, names[1]) if each.country == _country(large))
            continue
        if small == names[0] or is_code(large) or not (_large_cities(large) or _country(large)):
            yield from _city_in_state(small, large)
        if country := _country(large):
            if any(city.country == country for city in _cities_if_no_area(small)):
                yield Place(small, None, country)
            yield from (Place(None, each.name, country) for each in states_called(small) if each.country == country)


def _with_state_code(names: list[str]) -> Iterator[Place]:
    """A town and a state's code, either of which looks like a country: “Peru, IL” and “Bern, BE”."""
    town, code, *country = names
    if not is_code(code) or is_code(town):
        return
    if namesake := countries.by_english_name(town):
        state = state_coded("US", code)
        is_own_code = namesake in ("US", code) or state_coded(namesake, code)
        if state and not is_own_code and " " not in town and all(_country(each) == "US" for each in country):
            yield Place(town, state.name, "US")
    elif not country:
        sure = [each.country for each in states_called(town) if each.code == code and not each.is_distinctive]
        is_taken = any(each.is_distinctive for each in states_called(code))
        cities = [each for each in cities_called(town) if each.state_code == code or not is_taken]
        for each in sure or [city.country for city in cities]:
            if state := state_coded(each, code):
                yield Place(town, state.name, each)


def _with_county(names: list[str]) -> Iterator[Place]:
    """“Reading, Berkshire”. Kent and Norfolk are also cities abroad, so a list of cities there stays a list."""
    town, area, *country = names
    if (county := british_county(area)) and _could_be_town(town) and all(_country(each) == "GB" for each in country):
        namesakes = {each.country for each in cities_called(town)}
        if country or "GB" in namesakes or not (namesakes or cities_called(area)):
            yield Place(town, county, "GB")


def _city_in_state(city: str, state: str) -> Iterator[Place]:
    for each in states_called(state):
        if each.country != countries.by_english_name(state) and any(
            _lies_in(found, each) for found in cities_called(city)
        ):
            yield Place(city, each.name, each.country)


def _lies_in(city: City, state: State) -> bool:
    if city.country != state.country or city.country == "US":
        return (city.country, city.state_code) == (state.country, state.code)
    # “Berlin, Hamburg” is a list, though Hamburg is also a state.
    return all(each.state_code == city.state_code for each in _large_cities(state.name) if each.country == city.country)


def _plausible(names: list[str]) -> Iterator[Place]:
    """The readings with a town or a state that the gazetteer lacks."""
    town, *middle, area = names
    if not middle and countries.by_english_name(town) and _could_be_town(area) and not cities_called(area):
        yield Place(area, None, _country(town))
    if not _could_be_town(town) or is_region(area):
        return
    if middle:
        country, (state,) = _country(area), middle
        known = [each for each in states_called(state) if each.country == country and not _large_cities(state)]
        is_unheard_of = _could_be_town(state) and not (cities_called(state) or states_called(state))
        if country and (known or is_unheard_of):
            yield Place(town, known[0].name if known else state, country)
        elif is_code(state) and not countries.by_english_name(state):  # “Amsterdam, NH, Netherlands”
            yield from (Place(town, None, country) for city in cities_called(town) if city.country == country)
        return
    readings = [each._replace(city=town) for each in _areas(area) if not (each.state and _large_cities(area))]
    if not (evident := evident_city(town)):
        yield from readings
    elif readings and not countries.by_english_name(area) and all(each.country != evident.country for each in readings):
        yield Place(town)  # “Milan, MI” may be in Italy or in Michigan


def _alone(text: str, likely: frozenset[str], is_only_place: bool) -> Place:
    if is_region(text) or text in _TIME_ZONES:
        return Place()
    if (areas := _areas(text)) and (countries.by_english_name(text) or not _large_cities(text)):
        return _settled(areas, likely if is_only_place or not is_code(text) else frozenset())
    if is_code(text) and not cities_called(text):
        return Place()
    county = british_county(text)
    if county and ("GB" in likely or not cities_called(text)):
        return Place(None, county, "GB")
    evident = None if county else evident_city(text)
    nearby = {city.country for city in cities_called(text)} & likely
    if len(nearby) == 1 and (is_only_place or not evident):
        return Place(text, None, nearby.pop())
    if evident and all(each.country == evident.country for each in areas):
        return Place(text, None, evident.country)
    if state := next((each for each in states_called(text) if each.country in likely), None):
        return Place(None, state.name, state.country)
    if len(states := states_called(text)) == 1 and not (likely or cities_called(text)):
        return Place(None, states[0].name, states[0].country)
    return Place(text)


def _areas(name: str) -> list[Place]:
    """The country and the states that the name could mean."""
    states = [Place(None, each.name, each.country) for each in states_called(name) if each.is_distinctive]
    if is_code(name) and countries.by_english_name(name):  # UK, which is also Uttarakhand's code
        states = []
    return [Place(country=country), *states] if (country := _country(name)) else states


def _country(name: str) -> str | None:
    if code := countries.by_code(name) or countries.by_english_name(name):
        return code
    # Granada is Spanish for Grenada.
    return None if is_code(name) or cities_called(name) or states_called(name) else countries.by_foreign_name(name)


def _large_cities(name: str) -> list[City]:
    """Those that go by the name, as New York City does by New York; not those that once did, or in some language."""
    cities = (each for each in cities_called(name) if each.population >= LARGE)
    return [each for each in cities if folded(each.name).removesuffix(" city") == folded(name)]


def _cities_if_no_area(name: str) -> list[City]:
    """Lebanon and Wyoming are towns too, but are meant as such only with their state."""
    if country := countries.by_english_name(name):
        return [each for each in _large_cities(name) if each.country == country]
    return _large_cities(name) if _areas(name) else cities_called(name)


def _could_be_town(name: str) -> bool:
    return not (is_code(name) or is_region(name) or _areas(name))
