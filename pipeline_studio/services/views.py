"""The base of what services return for a page or the API to show, and the shapes that several share."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class View(BaseModel):
    """What a service returns for a page or the API to show."""

    model_config = ConfigDict(from_attributes=True, json_schema_serialization_defaults_required=True, defer_build=True)


class Form(View):
    layout: dict[str, Any]  # a JSON Schema, with the hints of `common.settings.widget`
    values: dict[str, Any]


class Summary(View):
    figures: dict[str, str] = {}
    examples: list[str] = []
    notes: list[str] = []
    warnings: list[str] = []


class FailedJob(View):
    key: str = Field(description="The job's id, or the record's place if it has none")
    title: str
    node: str
    reason: str


class FailureGroup(View):
    node: str
    reason: str = Field(description="The first job's")
    count: int
    jobs: list[FailedJob] = Field(description="The first few")
