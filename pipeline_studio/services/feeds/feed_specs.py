"""From a feed's spec to its row, and back."""

import itertools
from dataclasses import replace
from pathlib import Path

from sqlmodel import Session, col, delete, select

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.text.slugs import slugify
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.destinations.base import Destination
from pipeline_studio.destinations.shared.search_fields import SearchFields
from pipeline_studio.services.names import available_name
from pipeline_studio.services.specs import DestinationSpec, FeedSpec, require_revision
from pipeline_studio.services.stored_settings import StoredSettings, type_named
from pipeline_studio.store import catalog
from pipeline_studio.store.tables import Feed, FeedSource, Pipeline, SourceRow
from pipeline_studio.sync.deliver.rebuild import drop_state
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.requests import request_jobs
from pipeline_studio.sync.schedule import timing

_RUNS_EVERY_JOB = ("pipeline_id", "filters", "max_age_days", "address")  # a change of these columns does


def spec_of(session: Session, feed: Feed, for_file: bool = False) -> FeedSpec:
    settings = StoredSettings.of(feed).shown(for_file)
    if for_file and DESTINATION_TYPES[feed.destination_type].writes_files and "path" not in feed.placeholders:
        settings["path"] = feed.address  # a relative path would mean something else in a file
    return FeedSpec.model_validate(
        {
            "name": feed.name,
            "source": [source.name for source in catalog.sources_of(session, feed.id)],
            "pipeline": catalog.by_id(session, Pipeline, feed.pipeline_id).name if feed.pipeline_id else None,
            "destination": {"type": feed.destination_type} | settings,
        }
        | feed.model_dump(include={"filters", "max_age_days", "every_minutes", "ai_budget", "duplicates", "revision"})
    )


def planned(session: Session, spec: FeedSpec, feed: Feed | None, folder: Path | None = None) -> Plan:
    """The feed as it would be once saved. Nothing is written; a new feed has the id 0."""
    columns, sources = _changes(session, spec, feed, folder)
    new = Feed(**(feed.model_dump() if feed else {"id": 0}) | columns)
    return Plan(new, sources, catalog.latest_version(session, new.pipeline_id))


def put_feed(session: Session, spec: FeedSpec, feed: Feed | None, folder: Path | None = None) -> Feed:
    """Create a feed, or update the given one. `folder` is that of the file which the spec comes from."""
    columns, sources = _changes(session, spec, feed, folder)
    if feed and feed.rebuild and "address" in columns:
        drop_state(session, feed)
    is_built_in = DESTINATION_TYPES[spec.destination.type].is_built_in
    if feed and is_built_in and "destination" in columns and "address" not in columns:
        request_jobs(session, feed, [])  # a sync that runs no job still applies the private fields to the index
    feed = feed.sqlmodel_update(columns) if feed else Feed(**columns)
    if "every_minutes" in columns:
        timing.schedule(feed, timing.next_regular_run(feed))
    session.add(feed)
    session.flush()
    if not _has_sources(session, feed, sources):
        session.exec(delete(FeedSource).where(col(FeedSource.feed_id) == feed.id))
        session.add_all(FeedSource(feed_id=feed.id, source_id=each.id, position=at) for at, each in enumerate(sources))
    return feed


def _changes(
    session: Session, spec: FeedSpec, feed: Feed | None, folder: Path | None
) -> tuple[Document, list[SourceRow]]:
    """The columns that the spec changes, and its sources."""
    if feed:
        require_revision(spec.revision, feed.revision, "feed")
    name = available_name(session, Feed, spec.name, feed.id if feed else None)
    sources = [catalog.by_name(session, SourceRow, each) for each in dict.fromkeys(spec.source)]
    pipeline_id = _published_pipeline(session, spec.pipeline) if spec.pipeline else None
    destination, stored = destination_of(session, spec.destination, name, feed, folder)
    address = destination.address()
    if other := _other_feed_at(session, address, feed):
        raise UserError(f"The feed “{other.name}” already writes to {address}. Each feed needs a place of its own")
    if pipeline_id and destination.pipeline_refusal:
        raise UserError(f"Feed “{name}” cannot have a pipeline. {destination.pipeline_refusal.rstrip('.')}")
    columns: Document = spec.model_dump(include={"every_minutes", "max_age_days", "ai_budget", "duplicates"}) | {
        "name": name,
        "pipeline_id": pipeline_id,
        "filters": spec.filters.model_dump(exclude_defaults=True),
        "address": address,
        "destination_type": spec.destination.type,
        "destination": stored.sealed,
        "placeholders": stored.placeholders,
    }
    if not feed:
        return columns, sources
    columns = {name: value for name, value in columns.items() if value != getattr(feed, name)}
    if "address" in columns and feed.rebuild and feed.rebuild["stage"] != "discarding":
        raise UserError(f"The index of “{name}” is being rebuilt. Cancel that, or let it end, before moving the feed")
    if not columns.keys().isdisjoint(_RUNS_EVERY_JOB):
        columns["generation"] = feed.generation + 1
    if columns or not _has_sources(session, feed, sources):
        columns["revision"] = feed.revision + 1
    return columns, sources


def _has_sources(session: Session, feed: Feed, sources: list[SourceRow]) -> bool:
    """Exactly these, in this order."""
    return [each.id for each in catalog.sources_of(session, feed.id)] == [each.id for each in sources]


def destination_of(
    session: Session, spec: DestinationSpec, feed_name: str, feed: Feed | None, folder: Path | None = None
) -> tuple[Destination, StoredSettings]:
    owner = f"Feed “{feed_name}”, destination" if folder else "Destination"
    kind, settings = type_named(DESTINATION_TYPES, spec.type, owner), spec.settings
    stored = StoredSettings.of(feed) if feed and feed.destination_type == spec.type else StoredSettings()
    if feed and not folder and kind.has_search_fields():  # they have a dialog and a route of their own
        settings = SearchFields.of(feed.destination).given() | settings
    if kind.is_built_in and not settings.get("index"):
        settings["index"] = stored.sealed.get("index") or _free_index(session, kind, feed_name, feed)
    destination, new = stored.updated(kind, settings, owner, folder)
    is_same_folder = kind.writes_files and feed and destination.address() == feed.address  # an export spells it in full
    return destination, replace(new, sealed=stored.sealed) if is_same_folder else new


def _free_index(session: Session, kind: type[Destination], feed_name: str, feed: Feed | None) -> str:
    stem = slugify(feed_name)[:80] or "jobs"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(
        name for name in names if not _other_feed_at(session, kind.model_validate({"index": name}).address(), feed)
    )


def _published_pipeline(session: Session, name: str) -> int:
    pipeline = catalog.by_name(session, Pipeline, name)
    if not catalog.latest_version(session, pipeline.id):
        raise UserError(f"“{pipeline.name}” has never been published. Publish it in the editor first")
    return pipeline.id


def _other_feed_at(session: Session, address: str, feed: Feed | None) -> Feed | None:
    other = session.exec(select(Feed).where(Feed.address == address)).first()
    return None if other is feed else other
