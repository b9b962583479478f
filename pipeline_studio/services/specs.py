"""Sources, pipelines and feeds as a user describes them. The file format, the API and the forms all use these."""

from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    StringConstraints,
    field_validator,
    model_validator,
)

from pipeline_studio.common.errors import Conflict
from pipeline_studio.common.limits import DEFAULT_AI_BUDGET
from pipeline_studio.common.settings import Settings, widget
from pipeline_studio.engine.graph import Graph
from pipeline_studio.jobs.filters import JobFilters

MAX_PINS = 50


def _on_one_line(name: str) -> str:
    if any(character < " " for character in name):
        raise ValueError("remove the line break or control character")
    return name


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), AfterValidator(_on_one_line)
]
Revision = Annotated[
    int | None,
    Field(
        description="The revision that this change builds on. If it is no longer current, the reply is 409",
        json_schema_extra=widget("hidden"),
    ),
]


def require_revision(given: int | None, current: int, kind: str) -> None:
    if given not in (None, current):
        raise Conflict(f"This {kind} was changed in another tab, through the API or by apply")


class SourceSpec(BaseModel):
    """A source. Its type's settings go under `settings`, or beside `type` as in a file."""

    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    name: Name = Field("", title="Name", description="Left out, it is the uploaded file's.")
    type: str = Field(title="Type")
    settings: dict[str, JsonValue] = Field({}, description="Only `apply` can give a `path`")
    upload: str = Field("", description="For a `file` source: what `PUT /uploads` returned")
    revision: Revision = None

    @model_validator(mode="before")
    @classmethod
    def _gather_settings(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(settings := given.get("settings", {}), dict):
            return given
        return given | {
            "settings": settings | {name: each for name, each in given.items() if name not in cls.model_fields}
        }


class PipelineSpec(Graph):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Name
    pinned_jobs: list[dict[str, JsonValue]] = Field([], max_length=MAX_PINS)


class DestinationSpec(BaseModel):
    """A `type`, beside that type's settings."""

    model_config = ConfigDict(extra="allow", defer_build=True, coerce_numbers_to_str=True)

    type: str

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class FeedSpec(Settings):
    """A feed, as a file describes it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Name = Field(title="Name")
    source: list[Name] = Field(
        min_length=1,
        title="Sources",
        json_schema_extra=widget("checkboxes", order_help="Where two have the same job, the earlier one wins."),
    )
    pipeline: str | None = Field(
        None, title="Pipeline", description="Syncs use its latest published version. Changing it runs every job again."
    )
    every_minutes: int | None = Field(15, ge=1, le=525_600, title="Schedule")  # null syncs only on request
    destination: DestinationSpec = Field(title="Destination", json_schema_extra=widget("variants"))
    duplicates: Literal["keep", "merge"] = Field(
        "keep",
        title="Duplicates",
        description="A merged job is shown once, in all its places, when sources or postings repeat it.",
        json_schema_extra={"options": [{"value": "merge", "label": "Merge"}, {"value": "keep", "label": "Keep"}]},
    )
    max_age_days: int | None = Field(
        None,
        ge=1,
        le=36_500,
        title="Max age, in days",
        description="A job is removed this long after it was published. Leave it empty to keep all.",
    )
    ai_budget: float = Field(
        DEFAULT_AI_BUDGET,
        ge=0,
        allow_inf_nan=False,
        title="AI budget",
        description="US dollars a month. When it is reached, jobs that need a call wait.",
    )
    filters: JobFilters = Field(JobFilters(), title="Filters", description="Only jobs that pass reach the pipeline.")
    revision: Revision = None

    @field_validator("source", mode="before")
    @classmethod
    def _one_is_a_list(cls, source: Any) -> Any:
        if source == []:
            raise ValueError("choose at least one")
        return source if isinstance(source, list) else [source]


class Project(Settings):
    format: Literal[1] = 1
    sources: list[SourceSpec] = []
    pipelines: list[PipelineSpec] = []
    feeds: list[FeedSpec] = []

    @field_validator("sources", "pipelines", "feeds", mode="before")
    @classmethod
    def _null_is_empty(cls, section: Any) -> Any:
        return [] if section is None else section

    @field_validator("sources", "pipelines", "feeds")
    @classmethod
    def _names_differ(cls, section: list[Any]) -> list[Any]:
        seen = set()
        for spec in section:
            if spec.name in seen:
                raise ValueError(f"two are named “{spec.name}”. Rename one")
            seen.add(spec.name)
        return section


class Renaming(Settings):
    name: Name = Field(title="Name")
