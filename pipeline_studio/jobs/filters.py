"""The filters of a feed and of an Input node."""

import re
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from pipeline_studio.common.documents import Document
from pipeline_studio.common.paths import read_path
from pipeline_studio.common.settings import Settings, widget
from pipeline_studio.common.values import as_boolean
from pipeline_studio.jobs.dates import publish_date, read_date

_LONGEST_NAME = 100


def _place_as_text(place: Any) -> Any:
    return ", ".join(str(part) for part in place.values() if part) if isinstance(place, dict) else place


class JobFilters(Settings):
    locations: list[Annotated[str, BeforeValidator(_place_as_text)]] = Field(
        [],
        title="Locations",
        description="Keep jobs in any of these places: a city, state or country, or several as in “Lyon, France”.",
        json_schema_extra=widget("lines"),
    )
    sources: list[str] = Field(
        [],
        title="Job sources",
        description="Keep jobs whose source field is one of these, such as greenhouse.",
        json_schema_extra=widget("lines"),
    )
    is_remote: bool | None = Field(None, title="Remote", description="Keep only remote jobs, or only the others.")
    posted_after: str | None = Field(
        None,
        title="Posted after",
        description="Keep jobs published after this ISO date.",
        json_schema_extra=widget("text", placeholder="2026-12-01"),
    )

    @field_validator("posted_after")
    @classmethod
    def _is_a_date(cls, text: str | None) -> str | None:
        if text and not read_date(text):
            raise ValueError("write a date such as 2026-12-01")
        return text or None

    def is_set(self) -> bool:
        return bool(self.locations or self.sources or self.posted_after) or self.is_remote is not None

    def rejection(self, job: Document) -> str | None:
        """Why the job is left out, or None when it passes."""
        if self.is_remote is not None and bool(as_boolean(job.get("is_remote"))) != self.is_remote:
            return "it is not remote" if self.is_remote else "it is remote"
        if self.sources and str(job.get("source")).casefold() not in map(str.casefold, self.sources):
            return f"its source is not {' or '.join(self.sources)}"
        if self.locations:
            places = [_names(place) for place in _places(job)]
            wanted = map(_spellings, self.locations)
            if not any(all(part & place for part in parts) for parts in wanted for place in places):
                return f"it is not in {' or '.join(self.locations)}"
        if cutoff := read_date(self.posted_after):
            published = publish_date(job.get("published_at"))
            if not published or published <= cutoff:
                return f"it was not published after {self.posted_after}"
        return None


def _places(job: Document) -> list[Any]:
    others = job.get("locations")
    places = [place for place in (job.get("location"), *(others if isinstance(others, list) else ())) if place]
    written = read_path(job, ("extra", "location_text"))  # it alone has “Remote” or “Europe”
    pieces = re.split(r"[,;|/()]| - ", written) if isinstance(written, str) else []
    return [*places, *(piece for piece in pieces if len(piece.strip()) > 2)]  # a code there could be any state's


def _names(place: Any) -> set[str]:
    names = {name.strip().casefold() for name in str(_place_as_text(place)).split(",")}
    if isinstance(place, dict) and isinstance(place.get("country"), str):
        return names | _country_key(place["country"][:_LONGEST_NAME])
    return names


@lru_cache(maxsize=1024)
def _country_key(name: str) -> frozenset[str]:
    """In capitals, so that Canada is never the CA of a state or a text."""
    from pipeline_studio.jobs.gazetteer.countries import country_code

    code = country_code(name.strip())
    return frozenset([code] if code else [])


@lru_cache(maxsize=1024)
def _spellings(wanted: str) -> list[set[str]]:
    """For each part of a place that the user typed, what a job may have instead."""
    from pipeline_studio.jobs.gazetteer.cities import SHORT_NAMES
    from pipeline_studio.jobs.gazetteer.states import states_called

    parts, spellings = [part.strip() for part in wanted.split(",")], []
    for part in parts:
        names, states = {part, SHORT_NAMES.get(part.upper(), part)}, states_called(part.upper())
        is_nation = any(state.country == "GB" for state in states)  # Wales is not all of GB
        country = frozenset() if is_nation else _country_key(part)
        if len(parts) > 1 or not country:  # DE alone is Germany, not Delaware
            names.update(state.name for state in states)
        spellings.append({name.casefold() for name in names} | country)
    return spellings
