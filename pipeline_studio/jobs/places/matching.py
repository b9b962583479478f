"""Whether a job is in a place that a user typed."""

import re
from functools import lru_cache
from typing import NamedTuple

from pipeline_studio.common.documents import Document
from pipeline_studio.common.paths import read_path
from pipeline_studio.jobs import tolerant
from pipeline_studio.jobs.gazetteer import folded
from pipeline_studio.jobs.gazetteer.cities import cities_called, usual_name
from pipeline_studio.jobs.gazetteer.countries import country_code
from pipeline_studio.jobs.gazetteer.states import states_called
from pipeline_studio.jobs.places.free_text import places_in, regions_in
from pipeline_studio.jobs.places.names import excluded_text
from pipeline_studio.jobs.places.regions import WORLDWIDE, has_country, is_within, regions_called

_MAX_LENGTH = 1000
_BETWEEN_PIECES = re.compile(r"[,;|/()]| - ")


class _Spot(NamedTuple):
    names: frozenset[str]  # folded, but a country's code is in capitals: Canada is never the CA of a state
    country: str | None = None


class _Wanted(NamedTuple):
    parts: list[set[str]]  # for each part of “Lyon, France”, the names that a job may have for it
    country: str | None  # if it is a whole country
    regions: tuple[str, ...]


def is_in_any(job: Document, wanted: list[str]) -> bool:
    written = tolerant.text(read_path(job, ("extra", "location_text"))) or ""
    spots, excluded = _written_spots(written[:_MAX_LENGTH])
    regions = [each for each in tolerant.items(job.get("regions")) if isinstance(each, str)]
    for place in filter(None, (job.get("location"), *tolerant.items(job.get("locations")))):
        if isinstance(place, dict):
            spots += (_address_spot(str(place.get("country") or ""), *map(str, filter(None, place.values()))),)
        else:  # a raw job's
            spots += _text_spots(str(place)[:_MAX_LENGTH])
            regions += regions_in(str(place)[:_MAX_LENGTH])
    return any(_matches(each, spots, regions, excluded) for each in map(_wanted, wanted))


def _matches(wanted: _Wanted, spots: tuple[_Spot, ...], regions: list[str], excluded: frozenset[str | None]) -> bool:
    if any(all(part & spot.names for part in wanted.parts) for spot in spots):
        return True
    if wanted.country and wanted.country not in excluded:
        return any(has_country(region, wanted.country) for region in regions)
    if WORLDWIDE in wanted.regions:  # it asks for jobs that are open to everyone, not for every job
        return WORLDWIDE in regions
    return any(
        any(has_country(region, spot.country) for spot in spots)
        or any(is_within(region, own) or is_within(own, region) for own in regions)
        for region in wanted.regions
    )


@lru_cache(maxsize=4096)
def _written_spots(text: str) -> tuple[tuple[_Spot, ...], frozenset[str | None]]:
    """The publisher's own words, such as “Remote”, and the countries that they rule out."""
    excluded = excluded_text(text)
    pieces = {folded(each) for each in _BETWEEN_PIECES.split(text)} - set(map(folded, _BETWEEN_PIECES.split(excluded)))
    spots = tuple(_Spot(frozenset([each])) for each in pieces if len(each) > 2)  # a code could be any state's
    return spots, frozenset(each.country for each in places_in(excluded) if not (each.city or each.state))


@lru_cache(maxsize=4096)
def _address_spot(country: str, *parts: str) -> _Spot:
    code = country_code(country[:_MAX_LENGTH].strip()) if country else None
    names = [name.strip() for part in parts for name in part[:_MAX_LENGTH].split(",")]
    cities = [city.name for name in names for city in cities_called(name)[:1] if city.country == code]
    return _Spot(frozenset([*(folded(usual_name(name)) for name in names + cities), *([code] if code else [])]), code)


@lru_cache(maxsize=4096)
def _text_spots(text: str) -> tuple[_Spot, ...]:
    found = (_address_spot(each.country or "", *filter(None, each)) for each in places_in(text))
    return (_address_spot("", text), *found)


@lru_cache(maxsize=1024)
def _wanted(text: str) -> _Wanted:
    parts, spellings, country = [part.strip() for part in text.split(",")], [], None
    for part in parts:
        states = states_called(part.upper())
        is_nation = any(state.country == "GB" for state in states)  # Wales is not all of GB
        country = None if is_nation else country_code(part)
        names = [part] if country else [part, *(city.name for city in cities_called(part)[:1])]
        if len(parts) > 1 or not country:  # DE alone is Germany, not Delaware
            names += [state.name for state in states]
        spellings.append({folded(usual_name(name)) for name in names} | ({country} if country else set()))
    return _Wanted(spellings, country if len(parts) == 1 else None, regions_called(text))
