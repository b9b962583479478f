"""The dashboard's forms: a spec's schema, with the choices that exist now, and the values to start from."""

import inspect
from collections.abc import Mapping
from typing import Any

from pipeline_studio.common.documents import Document
from pipeline_studio.common.settings import widget
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes.output import Output
from pipeline_studio.services.feeds.feed_specs import spec_of
from pipeline_studio.services.sources.source_setup import get_source
from pipeline_studio.services.specs import FeedSpec, SourceSpec
from pipeline_studio.services.views import Form
from pipeline_studio.services.wording import schedule_text
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed, Pipeline, SourceRow

_SCHEDULES = (None, 5, 15, 60, 360, 1440)
_FILE_FORMATS = "JSON, NDJSON, CSV, TSV, xlsx, XML, RSS or Atom; plain or gzipped."


def feed_form(feed_id: int | None, pipeline_id: int | None = None) -> Form:
    """A new feed starts from the likeliest values; those of a pipeline's Output, if one is given."""
    with reading() as session:
        sources = catalog.every(session, SourceRow)
        versions = {each.name: catalog.latest_version(session, each.id) for each in catalog.every(session, Pipeline)}
        if feed_id:
            spec = spec_of(session, catalog.by_id(session, Feed, feed_id))
            values = spec.model_dump(exclude_defaults=True) | {"every_minutes": spec.every_minutes}
        else:
            by_age = sorted(sources, key=lambda source: source.id)
            unused = [each for each in by_age if not catalog.feeds_reading(session, each.id)]
            names = [each.name for each in unused or by_age[-1:]]
            values = {"source": names, "every_minutes": 15, "duplicates": "merge", "destination": {"type": "builtin"}}
    for name, version in versions.items():
        if not feed_id and version and version.pipeline_id == pipeline_id:
            values |= {"pipeline": name, "destination": _preset_destination(Graph.model_validate(version.graph))}
    layout = FeedSpec.model_json_schema()
    fields = layout["properties"]
    fields["source"]["options"] = [{"value": each.name, "label": each.name} for each in sources]
    fields["pipeline"]["options"] = [{"value": None, "label": "None: deliver jobs as they are"}] + [
        {"value": name, "label": name if version else f"{name} (publish it first)", "disabled": not version}
        for name, version in versions.items()
    ]
    fields["pipeline"]["refusals"] = {name: kind.pipeline_refusal for name, kind in DESTINATION_TYPES.items()}
    schedules = dict.fromkeys([*_SCHEDULES, values["every_minutes"]])
    fields["every_minutes"]["options"] = [{"value": each, "label": schedule_text(each)} for each in schedules]
    fields["destination"]["variants"] = _variants(DESTINATION_TYPES)
    return Form(layout=layout, values=values)


def _preset_destination(graph: Graph) -> Document:
    output = Output.model_validate(graph.output.config if graph.output else {})
    return {"type": output.destination if output.destination in DESTINATION_TYPES else "builtin", **output.config}


def source_form(source_id: int | None) -> Form:
    """The type and its settings are under `source`."""
    spec = get_source(source_id).spec() if source_id else SourceSpec(type="file")
    is_offered = SOURCE_TYPES[spec.type].is_offered
    types = {name: kind for name, kind in SOURCE_TYPES.items() if name == spec.type or (is_offered and kind.is_offered)}
    variants = _variants(types)
    for name, kind in types.items():
        fields = variants[name]["properties"]
        variants[name]["generates_secret"] = kind.is_posted_to  # if it is left empty
        if kind.has_own_ids:
            del fields["id_fields"]
        if kind.takes_upload:
            title = "Replace the file" if source_id and name == spec.type else "File"
            fields["upload"] = widget("upload", title=title, description=_FILE_FORMATS)
        if "company" in fields:
            fields["company"] = fields.pop("company")  # after what says where the jobs are
    fields = {
        "name": {"type": "string", "title": "Name"},
        "revision": widget("hidden"),
        "source": widget("variants", title="Type", variants=variants),
    }
    values = spec.model_dump(include={"name", "revision"}, exclude_defaults=True)
    return Form(layout={"properties": fields}, values=values | {"source": {"type": spec.type, **spec.settings}})


def _variants(types: Mapping[str, Any]) -> dict[str, Document]:
    return {
        name: kind.model_json_schema() | {"title": kind.label, "description": inspect.getdoc(kind)}
        for name, kind in types.items()
    }
