from typing import Any, Literal, get_args

from pydantic import Field, JsonValue, field_validator

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.settings import Key, Settings, WebAddress, advanced, widget
from pipeline_studio.jobs.dates import read_date, utc_text
from pipeline_studio.sources import http
from pipeline_studio.sources.base import Intake, Source
from pipeline_studio.sources.jobo.api import TEST_KEY, JoboApi
from pipeline_studio.sources.jobo.scan import Scan

# Jobo answers a misspelt value with no jobs and no error, so the closed sets are checked here.
WorkModel = Literal["remote", "hybrid", "onsite"]
EmploymentType = Literal["full-time", "part-time", "contract", "internship", "freelance", "temporary"]
ExperienceLevel = Literal["intern", "entry", "mid", "senior", "lead", "executive"]

_FILTERS = {"locations", "sources", "languages", "work_models", "employment_types", "experience_levels", "posted_after"}
_SCAN_FIELDS = {"batch_size", "cursor", "updated_after", "stable_scan", "description_format"}
_SECONDS_A_PAGE = 180


def _choices(title: str, choices: Any, is_advanced: bool = False) -> Any:
    options = [{"value": each, "label": each.capitalize()} for each in get_args(choices)]
    description = f"Any of {', '.join(get_args(choices))}. None means all."
    hints = widget("checkboxes", options=options)
    return Field([], title=title, description=description, json_schema_extra=advanced(hints) if is_advanced else hints)


class Location(Settings):
    country: str = Field(min_length=1, title="Country", description="Its full name, such as Germany.")
    region: str | None = Field(None, title="Region")
    city: str | None = Field(None, title="City")


class JoboSource(Source):
    """Jobo's feed of jobs. Jobo bills by the job, so narrow it with filters."""

    label = "Jobo"
    is_billed = has_own_ids = True
    incidental_settings = frozenset({"api_key", "batch_size", "backfill_limit"})

    api_key: Key = Field(min_length=1, title="API key", description="A live key, which starts with jbe_live_.")
    locations: list[Location] = Field([], title="Locations", description="Jobs in any of these places.")
    work_models: list[WorkModel] = _choices("Work models", WorkModel)
    employment_types: list[EmploymentType] = _choices("Employment types", EmploymentType, is_advanced=True)
    experience_levels: list[ExperienceLevel] = _choices("Experience levels", ExperienceLevel, is_advanced=True)
    sources: list[str] = Field(
        [],
        title="Job sources",
        description="Such as greenhouse or lever_co.",
        json_schema_extra=advanced(widget("lines")),
    )
    languages: list[str] = Field(
        [],
        title="Languages",
        description="ISO 639-1 codes, such as en.",
        json_schema_extra=advanced(widget("lines")),
    )
    posted_after: str | None = Field(
        None,
        title="Posted after",
        description="Jobs posted since this ISO date.",
        json_schema_extra=widget("text", placeholder="2026-12-01"),
    )
    more_filters: dict[str, JsonValue] = Field(
        {},
        title="More filters",
        description='Any other filter of Jobo\'s, sent as it is: {"industries": {"include": ["Logistics"]}}.',
    )
    backfill_limit: int = Field(
        0,
        ge=0,
        title="Backfill limit",
        json_schema_extra=advanced(),
        description="A first scan that Jobo estimates at more jobs than this waits for your approval.",
    )
    batch_size: int = Field(
        1000,
        ge=1,
        le=1000,
        title="Batch size",
        description="Jobs a page. The wallet must cover a whole page.",
        json_schema_extra=advanced(),
    )
    base_url: WebAddress = Field(
        "https://connect.jobo.world",
        title="Base URL",
        description="Where the API is.",
        json_schema_extra=advanced(widget("text", placeholder="https://connect.jobo.world")),
    )

    @field_validator("posted_after")
    @classmethod
    def _is_a_moment(cls, text: str | None) -> str | None:
        if text and not read_date(text):
            raise ValueError("write an ISO date, such as 2026-12-01")
        return text or None

    @field_validator("more_filters")
    @classmethod
    def _are_other_filters(cls, filters: Document) -> Document:
        for name in filters.keys() & (_FILTERS | _SCAN_FIELDS):
            raise ValueError(f"“{name}” cannot be set here. Remove it")
        return filters

    def origin(self) -> str:
        names = sorted(name.replace("_", " ") for name in (*_FILTERS, "more_filters") if getattr(self, name))
        return f"filtered by {', '.join(names)}" if names else "every job, with no filter"

    def check(self) -> str:
        if self.api_key.get_secret_value().startswith("jbe_test_"):
            raise UserError(TEST_KEY)
        with http.new_client() as client:
            JoboApi(client, self.base_url, self.api_key.get_secret_value()).clock()
        return "Jobo accepts the key. This test spent no credits, and saving spends none."

    def read_into(self, intake: Intake) -> None:
        request = self.model_dump(include=_FILTERS, exclude_defaults=True) | self.more_filters
        request |= {"batch_size": self.batch_size, "description_format": "html"}
        if moment := read_date(self.posted_after):
            request["posted_after"] = utc_text(moment)
        with http.new_client(_SECONDS_A_PAGE) as client:
            api = JoboApi(client, self.base_url, self.api_key.get_secret_value())
            Scan(api, intake, request, self.id_prefix, self.backfill_limit).run()
