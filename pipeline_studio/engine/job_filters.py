"""The filters of a feed and of an Input node."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from pipeline_studio.engine.dates import any_moment, iso_moment
from pipeline_studio.engine.documents import Document
from pipeline_studio.engine.settings import Settings, widget
from pipeline_studio.engine.values import as_boolean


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
        if text and not iso_moment(text):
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
            if not any(_names(wanted) <= place for wanted in self.locations for place in places):
                return f"it is not in {' or '.join(self.locations)}"
        if cutoff := iso_moment(self.posted_after):
            published = any_moment(job.get("published_at"))
            if not published or published <= cutoff:
                return f"it was not published after {self.posted_after}"
        return None


def _places(job: Document) -> list[Any]:
    others = job.get("locations")
    return [place for place in (job.get("location"), *(others if isinstance(others, list) else ())) if place]


def _names(place: Any) -> set[str]:
    return {name.strip().casefold() for name in str(_place_as_text(place)).split(",")}
