"""A job's places, from its address fields and its free text."""

from collections.abc import Iterable
from functools import lru_cache

from pipeline_studio.common.documents import Document
from pipeline_studio.jobs.gazetteer.cities import usual_spelling
from pipeline_studio.jobs.gazetteer.countries import by_english_name, country_code
from pipeline_studio.jobs.gazetteer.states import states_called
from pipeline_studio.jobs.places.free_text import Place, places_in, regions_in
from pipeline_studio.jobs.places.names import is_nameless, is_one_name, is_region
from pipeline_studio.jobs.workplace import workplace_in

_MAX_LENGTH = 1000
_CITY_STATES = {"GI", "HK", "LU", "MC", "MO", "SG"}


def clean_places(written: Iterable[Document], offices: Iterable[str] = ()) -> list[Document]:
    """`written` come from `shape.place`. The offices settle a country that the text leaves open."""
    likely = frozenset(place.country for text in offices for place in places_in(_cut(text)) if place.country)
    places = (
        place
        for each in written
        for place in _places(*(_cut(each[part]) for part in ("text", "city", "state", "country")), likely)
    )
    distinct = dict.fromkeys(places)
    with_state = {(each.city, each.country) for each in distinct if each.city and each.state}
    return [each._asdict() for each in distinct if each.state or (each.city, each.country) not in with_state]


def clean_regions(written: Iterable[Document]) -> list[str]:
    texts = (each["text"] or ", ".join(filter(None, each.values())) for each in written)
    return list(dict.fromkeys(region for text in texts for region in regions_in(_cut(text))))


def _cut(text: str | None) -> str:
    """Short enough to cache, and with no half of a name."""
    text = text or ""
    return text if len(text) <= _MAX_LENGTH else text[: max(*(text.rfind(mark, 0, _MAX_LENGTH) for mark in ",;|"), 0)]


@lru_cache(maxsize=4096)
def _places(text: str, city: str, state: str, country: str, likely: frozenset[str]) -> tuple[Place, ...]:
    places = _from_text_and_address(text, _addressed(city, state, country), likely)
    return tuple(each._replace(city=each.city and usual_spelling(each.city, each.country)) for each in places)


def _from_text_and_address(text: str, addressed: tuple[Place, ...], likely: frozenset[str]) -> tuple[Place, ...]:
    if not text and (addressed or not likely):
        return addressed
    stated = frozenset(each.country for each in addressed if each.country)
    named = places_in(text, stated or likely)
    if not named and regions_in(text):
        return ()
    if workplace_in(text) == "remote" and not any(each.city for each in named):  # the address is an office's
        addressed = tuple(Place(country=each) for each in sorted(stated))
    if len(named) == len(addressed) == 1:
        return (_combined(named[0], addressed[0]),)
    return named if len(named) > len(addressed) else addressed


def _combined(named: Place, address: Place) -> Place:
    if named.country and address.country and named.country != address.country:
        return named  # the address is then that of the head office
    return Place(*(own or other for own, other in zip(address, named, strict=True)))


def _addressed(city: str, state: str, country: str) -> tuple[Place, ...]:
    """Publishers also fill these fields with lists, with “Remote”, and with the country again."""
    code = None if country == "NA" and not city else country_code(country)
    if not code:
        stated = ", ".join(each for each in (city, state, country) if each)
        places = places_in(stated)
        if len(places) > 1 and city and is_one_name(city) and not places[-1].country:  # a state that is not known
            return (Place(places[0].city, _own_name(state, None), None),)
        return places
    state_name = _own_name(state, code)
    if state_name and (names := [each.name for each in states_called(state) if each.country == code]):
        state_name = names[0]
    if is_one_name(city):
        return (Place(_own_name(city, code), state_name, code),)
    places = places_in(city, frozenset([code]))
    if len(places) > 1:
        return tuple(each._replace(country=each.country or code) for each in places)
    return (Place(places[0].city if places else None, state_name or (places[0].state if places else None), code),)


def _own_name(text: str, country: str | None) -> str | None:
    is_the_country = country and country not in _CITY_STATES and by_english_name(text) == country
    return None if is_nameless(text) or is_region(text) or is_the_country else text
