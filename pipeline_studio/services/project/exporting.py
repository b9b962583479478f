"""`export`: the whole set-up as one file, which changes only where the set-up does."""

from operator import attrgetter
from pathlib import Path

from sqlmodel import Session

from pipeline_studio.common.documents import Document
from pipeline_studio.engine.graph import Graph
from pipeline_studio.services import adapters
from pipeline_studio.services.project.file_format import graph_data, write_project
from pipeline_studio.store import catalog
from pipeline_studio.store.catalog import Named
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed, Pipeline, SourceRow


def export(folder: Path | None = None) -> tuple[str, list[str]]:
    """The text of a file in that folder, and the names of the pipelines left out as never published."""
    with reading() as session:
        pipelines = {each.name: live_graph(session, each) for each in _by_name(session, Pipeline)}
        sources = [exported_source(row) for row in _by_name(session, SourceRow)]
        feeds = [exported_feed(session, feed) for feed in _by_name(session, Feed)]
    for settings in (*sources, *(feed["destination"] for feed in feeds)):
        if folder and (path := Path(settings.get("path", ""))).is_relative_to(folder):
            settings["path"] = path.relative_to(folder).as_posix()
    published = [{"name": name, **graph_data(graph)} for name, graph in pipelines.items() if graph]
    text = write_project({"format": 1, "sources": sources, "pipelines": published, "feeds": feeds})
    return text, [name for name, graph in pipelines.items() if not graph]


def _by_name(session: Session, table: type[Named]) -> list[Named]:
    return sorted(catalog.every(session, table), key=attrgetter("name"))  # a database's own order may be its locale's


def live_graph(session: Session, pipeline: Pipeline) -> Graph | None:
    version = catalog.latest_version(session, pipeline.id)
    if not version:
        return None
    live, draft = Graph.model_validate(version.graph), Graph.model_validate(pipeline.draft)
    return draft if draft.fingerprint() == live.fingerprint() else live  # the draft has the latest layout


def exported_source(row: SourceRow) -> Document:
    return {"name": row.name, "type": row.type} | adapters.for_export(row)


def exported_feed(session: Session, feed: Feed) -> Document:
    destination = adapters.for_export(feed)
    if feed.destination_type == "file" and "path" not in feed.placeholders:
        destination["path"] = feed.address  # a relative path would mean something else in a file
    return feed_settings(session, feed) | {"destination": {"type": feed.destination_type} | destination}


def feed_settings(session: Session, feed: Feed) -> Document:
    """A feed as a file describes it, less the destination."""
    sources = [source.name for source in catalog.sources_of(session, feed.id)]
    settings: Document = {"name": feed.name, "source": sources[0] if len(sources) == 1 else sources}
    if feed.pipeline_id:
        settings["pipeline"] = catalog.by_id(session, Pipeline, feed.pipeline_id).name
    if feed.filters:
        settings["filters"] = feed.filters
    if feed.max_age_days:
        settings["max_age_days"] = feed.max_age_days
    return settings | {"every_minutes": feed.every_minutes, "ai_budget": feed.ai_budget}
