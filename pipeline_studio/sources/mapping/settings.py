"""The settings of a source, or of `run`, that say how its records become jobs."""

from typing import Any, Literal

import msgspec
from pydantic import Field, field_validator

from pipeline_studio.common.documents import decode
from pipeline_studio.common.settings import FieldPath, Settings, advanced, suggestion, widget

DateOrder = Literal["day-first", "month-first"]

# What can be mapped, with its label.
JOB_FIELDS = {
    "id": "Id",
    "title": "Title",
    "company.name": "Company",
    "apply_url": "Link",
    "description": "Description",
    "location": "Location",
    "location.city": "City",
    "location.state": "State",
    "location.country": "Country",
    "published_at": "Published",
    "expires_at": "Expires",
    "employment_type": "Employment type",
    "is_remote": "Remote",
    "workplace": "Workplace",
    "compensation": "Pay",
    "compensation.min": "Min pay",
    "compensation.max": "Max pay",
    "compensation.currency": "Currency",
    "compensation.period": "Pay period",
    "company.url": "Company website",
    "company.logo": "Company logo",
    "tags": "Tags",
    "source": "Job source",
}
_ALIASES = {"company": "company.name", "locations": "location"} | {
    name: f"location.{name}" for name in ("city", "state", "country")
}


class FieldSettings(Settings):
    fields: Literal["auto", "raw"] | dict[str, str | None] | None = Field(
        None,
        title="Fields",
        description="`auto` maps any record to the job shape. A map from job field to path corrects it. `raw` converts "
        "nothing. Left out, only XML and the known boards' records are converted.",
        json_schema_extra=widget("hidden"),
    )
    date_order: DateOrder | None = Field(
        None,
        title="Date order",
        description="`day-first` or `month-first`, for dates such as 03/04/2026 that no other date settles.",
        json_schema_extra=widget("hidden"),
    )

    @field_validator("fields", mode="before")
    @classmethod
    def _read_fields(cls, given: Any) -> Any:
        if given in (None, "auto", "raw"):
            return given
        paths = _flattened(_from_text(given) if isinstance(given, str) else given)
        for field, path in paths.items():
            if field not in JOB_FIELDS:
                raise ValueError(f"“{field}” is not a job field. {suggestion(field, JOB_FIELDS)}")
            if not isinstance(path, str | None):
                raise ValueError(f"{field} must be a column's name or a path, or null to leave it empty")
        return {field: (path or "").strip() or None for field, path in paths.items()} or "auto"

    @property
    def is_mapped(self) -> bool:
        return self.fields not in (None, "raw")


class MappingSettings(FieldSettings):
    """For a whole file."""

    jobs_path: FieldPath | None = Field(
        None,
        title="Jobs path",
        description="Where the list of jobs is in JSON or XML, such as data.openings. Usually it is found.",
        json_schema_extra=advanced(widget("text")),
    )


def _from_text(text: str) -> Any:
    """As a command line gives it: JSON, or `title=Stelle,company.name=Firma`."""
    try:
        return decode(text) if text.lstrip().startswith("{") else dict(each.split("=", 1) for each in text.split(","))
    except ValueError, msgspec.DecodeError:
        return None


def _flattened(given: Any, prefix: str = "") -> dict[str, Any]:
    if not isinstance(given, dict):
        raise ValueError("write auto, raw, or a map from job field to path, such as title=Position")
    paths: dict[str, Any] = {}
    for key, value in given.items():
        name = prefix + str(key).strip()
        paths |= _flattened(value, f"{name}.") if isinstance(value, dict) else {_ALIASES.get(name, name): value}
    return paths
