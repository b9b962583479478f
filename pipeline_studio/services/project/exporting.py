"""`export`: the whole set-up as one file, which changes only where the set-up does."""

from operator import attrgetter
from pathlib import Path

from sqlmodel import Session

from pipeline_studio.common.documents import Document
from pipeline_studio.engine.graph import Graph
from pipeline_studio.services.feeds.feed_specs import spec_of
from pipeline_studio.services.pipelines.pins import pinned_jobs
from pipeline_studio.services.project.file_format import pipeline_data, write_project
from pipeline_studio.services.stored_settings import StoredSettings
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed, Pipeline, SourceRow

_FEED_ORDER = ("name", "source", "pipeline", "filters")


def export(folder: Path | None = None) -> tuple[str, list[str]]:
    """The text of a file in that folder, and the names of the pipelines left out as never published."""
    with reading() as session:
        pipelines = [(each, live_graph(session, each)) for each in _by_name(session, Pipeline)]
        published = [
            pipeline_data(each.name, graph, pinned_jobs(session, each.id)) for each, graph in pipelines if graph
        ]
        sources = [exported_source(row) for row in _by_name(session, SourceRow)]
        feeds = [exported_feed(session, feed) for feed in _by_name(session, Feed)]
    for settings in (*sources, *(feed["destination"] for feed in feeds)):
        if folder and (path := Path(settings.get("path", ""))).is_relative_to(folder):
            settings["path"] = path.relative_to(folder).as_posix()
    text = write_project({"format": 1, "sources": sources, "pipelines": published, "feeds": feeds})
    return text, [each.name for each, graph in pipelines if not graph]


def _by_name[Named: (SourceRow, Pipeline, Feed)](session: Session, table: type[Named]) -> list[Named]:
    return sorted(catalog.every(session, table), key=attrgetter("name"))  # a database's own order may be its locale's


def live_graph(session: Session, pipeline: Pipeline) -> Graph | None:
    version = catalog.latest_version(session, pipeline.id)
    if not version:
        return None
    live, draft = Graph.model_validate(version.graph), Graph.model_validate(pipeline.draft)
    return draft if draft.fingerprint() == live.fingerprint() else live  # the draft has the latest layout


def exported_source(row: SourceRow) -> Document:
    return {"name": row.name, "type": row.type} | StoredSettings.of(row).shown(for_file=True)


def exported_feed(session: Session, feed: Feed) -> Document:
    spec = spec_of(session, feed, for_file=True)
    data = spec.model_dump(exclude_defaults=True, exclude={"revision"})
    data["source"] = spec.source[0] if len(spec.source) == 1 else spec.source
    last = spec.model_dump(include={"every_minutes", "ai_budget"}) | {"destination": data["destination"]}
    return (
        {name: data[name] for name in _FEED_ORDER if name in data}
        | {name: each for name, each in data.items() if name not in last}
        | last
    )
