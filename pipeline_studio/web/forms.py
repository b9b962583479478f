"""The schemas of the source and feed forms, built from the config models. frontend/form draws them."""

import inspect
from collections.abc import Mapping
from typing import Any

from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.engine.documents import Document
from pipeline_studio.engine.job_filters import JobFilters
from pipeline_studio.operations.source_forms import FOLDED
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.web.wording import schedule_text

_SCHEDULES = (None, 5, 15, 60, 360, 1440)
_NAME = {"type": "string", "title": "Name"}


def source_schema(is_new: bool) -> Document:
    schemas = _variants(SOURCE_TYPES)
    for kind, schema in schemas.items():
        fields = schema["properties"]
        if SOURCE_TYPES[kind].has_own_ids:
            del fields["id_fields"]
        if fields.pop("path", None):
            fields["upload"] = {
                "title": "File" if is_new else "Replace the file",
                "description": "JSON, NDJSON, CSV, TSV, xlsx, Indeed-style XML, RSS or Atom; plain or gzipped.",
                "widget": "upload",
            }
        if "headers" in fields:
            header = {
                "name": {"type": "string", "title": "Header name", "placeholder": "Authorization"},
                "value": {"type": "string", "title": "Secret value", "format": "password"},
            }
            fields["headers"] = {"title": "Headers", "items": {"title": "Header", "properties": header}}
        fields["more"] = {
            "title": "More settings",
            "properties": {name: fields.pop(name) for name in FOLDED if name in fields},
        }
    return {"properties": {"name": _NAME, "source": {"title": "Type", "widget": "variants", "variants": schemas}}}


def feed_schema(sources: list[str], pipelines: dict[str, bool], every_minutes: int | None) -> Document:
    """`pipelines` says for each name whether it has been published."""
    schedules = list(dict.fromkeys([*_SCHEDULES, every_minutes]))
    attachable = [
        {"value": name, "label": name if live else f"{name} (publish it first)", "disabled": not live}
        for name, live in pipelines.items()
    ]
    return {
        "properties": {
            "name": _NAME,
            "source": {
                "title": "Sources",
                "widget": "checkboxes",
                "options": [{"value": name, "label": name} for name in sources],
            },
            "pipeline": {
                "title": "Pipeline",
                "description": "Syncs use its latest published version. Changing it runs every job again.",
                "options": [{"value": None, "label": "None: deliver jobs as they are"}, *attachable],
                "refusals": {
                    name: kind.pipeline_refusal for name, kind in DESTINATION_TYPES.items() if kind.pipeline_refusal
                },
            },
            "every_minutes": {
                "title": "Schedule",
                "options": [{"value": each, "label": schedule_text(each)} for each in schedules],
            },
            "destination": {"title": "Destination", "widget": "variants", "variants": _variants(DESTINATION_TYPES)},
            "ai_budget": {
                "type": "number",
                "title": "AI budget",
                "default": 10,
                "description": "US dollars a month. When it is reached, jobs that need a call wait.",
            },
            "filters": JobFilters.model_json_schema()
            | {"title": "Filters", "description": "Only jobs that pass reach the pipeline."},
        }
    }


def _variants(types: Mapping[str, Any]) -> dict[str, Document]:
    return {
        name: kind.model_json_schema() | {"title": kind.label, "description": inspect.getdoc(kind)}
        for name, kind in types.items()
    }
