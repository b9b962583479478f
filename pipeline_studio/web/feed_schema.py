"""The schema of the feed form, built from the config models."""

from pipeline_studio.common.documents import Document
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.destinations.shared.search_fields import ROLES
from pipeline_studio.jobs.filters import JobFilters
from pipeline_studio.web.forms import NAME, variants
from pipeline_studio.web.wording import schedule_text

_SCHEDULES = (None, 5, 15, 60, 360, 1440)


def feed_schema(sources: list[str], pipelines: dict[str, bool], every_minutes: int | None) -> Document:
    """`pipelines` says for each name whether it has been published."""
    schedules = list(dict.fromkeys([*_SCHEDULES, every_minutes]))
    attachable = [
        {"value": name, "label": name if live else f"{name} (publish it first)", "disabled": not live}
        for name, live in pipelines.items()
    ]
    return {
        "properties": {
            "name": NAME,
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
            "destination": {"title": "Destination", "widget": "variants", "variants": _destinations()},
            "max_age_days": {
                "type": "integer",
                "title": "Oldest job, in days",
                "description": "A job is removed this long after it was published. Leave it empty to keep all.",
            },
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


def _destinations() -> dict[str, Document]:
    """Without the search fields, which are picked on the destination card."""
    return {
        kind: schema | {"properties": {name: each for name, each in schema["properties"].items() if name not in ROLES}}
        for kind, schema in variants(DESTINATION_TYPES).items()
    }
