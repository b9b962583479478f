"""Sources, pipelines and feeds as a user describes them, in a file or a form."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, field_validator

from pipeline_studio.common.limits import DEFAULT_AI_BUDGET
from pipeline_studio.common.settings import Settings
from pipeline_studio.engine.graph import Graph
from pipeline_studio.jobs.filters import JobFilters


def _on_one_line(name: str) -> str:
    if any(character < " " for character in name):
        raise ValueError("take the line break or control character out of it")
    return name


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), AfterValidator(_on_one_line)
]


class AdapterSpec(BaseModel):
    """A `type`, beside the settings of that source or destination type."""

    model_config = ConfigDict(extra="allow", defer_build=True, coerce_numbers_to_str=True)

    type: str

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class SourceSpec(AdapterSpec):
    name: Name


class PipelineSpec(Graph):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Name


class FeedSpec(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Name
    source: list[Name] = Field(min_length=1)
    pipeline: str | None = None
    filters: JobFilters = JobFilters()
    every_minutes: int | None = Field(15, ge=1, le=525_600)  # null syncs only on request
    max_age_days: int | None = Field(None, ge=1, le=36_500)
    ai_budget: float = Field(DEFAULT_AI_BUDGET, ge=0, allow_inf_nan=False)
    destination: AdapterSpec

    @field_validator("source", mode="before")
    @classmethod
    def _one_is_a_list(cls, source: Any) -> Any:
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
    name: Name
