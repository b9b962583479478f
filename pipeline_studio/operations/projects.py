"""`apply` and `export`: the whole set-up from and to one file."""

from pathlib import Path

from sqlmodel import Session

from pipeline_studio.engine.documents import Document
from pipeline_studio.engine.graph import Graph
from pipeline_studio.operations import adapters
from pipeline_studio.operations.feeds import put_feed
from pipeline_studio.operations.pipelines import put_pipeline
from pipeline_studio.operations.project_file import read_project, write_project
from pipeline_studio.operations.sources import put_source
from pipeline_studio.operations.specs import AdapterSpec, SourceSpec
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.tables import Feed, Pipeline, SourceRow, now


def apply(path: Path) -> list[str]:
    """Create or update everything in the file, or nothing. Returns a line for each thing."""
    file, folder = read_project(path), path.resolve().parent
    lines = []
    with writing() as session:
        for index, source in enumerate(file.project.sources):
            with file.blaming("sources", index):
                settings, placeholders = _resolved(source, folder)
                row = catalog.find(session, SourceRow, source.name)
                put_source(session, SourceSpec.model_validate(settings), placeholders, row)
                lines.append(f"source {source.name}: {'updated' if row else 'created'}")
        for index, pipeline in enumerate(file.project.pipelines):
            with file.blaming("pipelines", index):
                lines.append(f"pipeline {pipeline.name}: version {put_pipeline(session, pipeline).number} is live")
        for index, spec in enumerate(file.project.feeds):
            with file.blaming("feeds", index):
                settings, placeholders = _resolved(spec.destination, folder)
                existing = catalog.find(session, Feed, spec.name)
                spec = spec.model_copy(update={"destination": AdapterSpec.model_validate(settings)})
                feed = put_feed(session, spec, placeholders, existing)
                if not existing and feed.every_minutes:
                    feed.next_run_at = now()
                lines.append(f"feed {spec.name}: {'updated' if existing else 'created'}")
    return lines


def _resolved(spec: AdapterSpec, folder: Path) -> tuple[Document, dict[str, str]]:
    settings, placeholders = adapters.from_environment(spec.settings)
    if isinstance(settings.get("path"), str) and settings["path"]:
        settings["path"] = str(folder / Path(settings["path"]).expanduser())
    return spec.model_dump() | settings, placeholders


def export() -> tuple[str, list[str]]:
    """The file's text, and the names of the pipelines left out because they were never published."""
    with reading() as session:
        pipelines = {each.name: _live_graph(session, each) for each in catalog.every(session, Pipeline)}
        data = {
            "format": 1,
            "sources": [_source(row) for row in catalog.every(session, SourceRow)],
            "pipelines": [{"name": name, **graph.as_data()} for name, graph in pipelines.items() if graph],
            "feeds": [_feed(session, feed) for feed in catalog.every(session, Feed)],
        }
    return write_project(data), [name for name, graph in pipelines.items() if not graph]


def _live_graph(session: Session, pipeline: Pipeline) -> Graph | None:
    version = catalog.latest_version(session, pipeline.id)
    if not version:
        return None
    live, draft = Graph.model_validate(version.graph), Graph.model_validate(pipeline.draft)
    return draft if draft.fingerprint() == live.fingerprint() else live  # the draft has the latest layout


def _source(row: SourceRow) -> Document:
    return {"name": row.name, "type": row.type} | adapters.for_export(
        row.settings, row.placeholders, f"source_{row.name}"
    )


def _feed(session: Session, feed: Feed) -> Document:
    destination = adapters.for_export(feed.destination, feed.placeholders, f"feed_{feed.name}")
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
