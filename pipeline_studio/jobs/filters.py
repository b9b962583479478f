"""The filters of a feed and of an Input node."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from pipeline_studio.common.documents import Document
from pipeline_studio.common.settings import Settings, widget
from pipeline_studio.common.values import as_boolean
from pipeline_studio.jobs.dates import publish_date, read_date


def _place_as_text(place: Any) -> Any:
    return ", ".join(str(part) for part in place.values() if part) if isinstance(place, dict) else place


class JobFilters(Settings):
    locations: list[Annotated[str, BeforeValidator(_place_as_text)]] = Field(
        [],
        title="Locations",
        description="Keep jobs in any of these places: a city, state, country or region, such as “Lyon, France”.",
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

    def needed_fields(self) -> dict[str, tuple[str, ...]]:
        """By the label of each filter that is set, the job fields of which it needs one."""
        needs = {
            "locations": ("location", "locations"),
            "sources": ("source",),
            "is_remote": ("is_remote",),
            "posted_after": ("published_at",),
        }
        labels = {name: str(field.title) for name, field in type(self).model_fields.items()}
        return {labels[name]: fields for name, fields in needs.items() if getattr(self, name) not in (None, [])}

    def rejection(self, job: Document) -> str | None:
        """Why the job is left out, or None when it passes."""
        if self.is_remote is not None and bool(as_boolean(job.get("is_remote"))) != self.is_remote:
            return "it is not remote" if self.is_remote else "it is remote"
        if self.sources and str(job.get("source")).casefold() not in map(str.casefold, self.sources):
            return f"its source is not {' or '.join(self.sources)}"
        if self.locations:
            from pipeline_studio.jobs.places.matching import is_in_any  # it loads the gazetteer

            if not is_in_any(job, self.locations):
                return f"it is not in {' or '.join(self.locations)}"
        if cutoff := read_date(self.posted_after):
            published = publish_date(job.get("published_at"))
            if not published or published <= cutoff:
                return f"it was not published after {self.posted_after}"
        return None
