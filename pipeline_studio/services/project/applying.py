"""`apply`: makes the set-up match a file, and tells what that changed. A dry run works on a copy."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from sqlmodel import Session

from pipeline_studio.common.differences import differences
from pipeline_studio.common.documents import Document
from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.feeds.feed_specs import put_feed
from pipeline_studio.services.pipelines import versions
from pipeline_studio.services.pipelines.drafts import put_pipeline
from pipeline_studio.services.pipelines.pins import pinned_jobs
from pipeline_studio.services.project.exporting import exported_feed, exported_source, live_graph
from pipeline_studio.services.project.file_format import positions, read_project
from pipeline_studio.services.sources.source_setup import put_source
from pipeline_studio.services.specs import FeedSpec, PipelineSpec, SourceSpec
from pipeline_studio.services.stored_settings import StoredSettings
from pipeline_studio.store import catalog
from pipeline_studio.store.database import writing
from pipeline_studio.store.tables import Feed, Pipeline, SourceRow, now


@dataclass(frozen=True)
class Applied:
    kind: str
    name: str
    outcome: Literal["created", "updated", "unchanged"]
    details: list[str] = field(default_factory=list)  # with no secret in them
    version: int | None = None


def apply(path: Path, dry_run: bool = False) -> list[Applied]:
    """Create or update everything in the file, or nothing."""
    file, folder, report = read_project(path), path.resolve().parent, []
    with catalog.scratch_copy() if dry_run else writing() as session:
        for section in ("sources", "pipelines", "feeds"):
            for index, spec in enumerate(getattr(file.project, section)):
                with file.locating_errors(section, index):
                    report.append(_apply_one(session, spec, folder))
    return report


def _apply_one(session: Session, spec: SourceSpec | PipelineSpec | FeedSpec, folder: Path) -> Applied:
    if isinstance(spec, PipelineSpec):
        return _apply_pipeline(session, spec)
    return _apply_feed(session, spec, folder) if isinstance(spec, FeedSpec) else _apply_source(session, spec, folder)


def _apply_source(session: Session, spec: SourceSpec, folder: Path) -> Applied:
    row = catalog.find(session, SourceRow, spec.name)
    before = (exported_source(row), StoredSettings.of(row).withheld()) if row else None
    row = put_source(session, spec, row, folder)
    if not before:
        return Applied("source", spec.name, "created")
    details = list(_changed_fields(*before, exported_source(row), StoredSettings.of(row).withheld()))
    return Applied("source", spec.name, "updated" if details else "unchanged", details)


def _apply_feed(session: Session, spec: FeedSpec, folder: Path) -> Applied:
    feed = catalog.find(session, Feed, spec.name)
    before = (exported_feed(session, feed), StoredSettings.of(feed).withheld()) if feed else None
    generation = feed.generation if feed else None
    feed = put_feed(session, spec, feed, folder)
    if not before:
        feed.next_run_at = now() if feed.every_minutes else None
        return Applied("feed", spec.name, "created")
    details = list(
        _changed_fields(*before, exported_feed(session, feed), StoredSettings.of(feed).withheld(), "destination.")
    )
    if feed.generation != generation:
        details.append("The next sync runs every job again")
    return Applied("feed", spec.name, "updated" if details else "unchanged", details)


def _apply_pipeline(session: Session, spec: PipelineSpec) -> Applied:
    pipeline = catalog.find(session, Pipeline, spec.name)
    if not pipeline:
        return Applied("pipeline", spec.name, "created", version=put_pipeline(session, spec).number)
    before, draft = live_graph(session, pipeline), pipeline.draft
    pinned = len(pinned_jobs(session, pipeline.id))
    number = put_pipeline(session, spec).number
    after = live_graph(session, pipeline) or spec
    details = [] if before else ["Published for the first time"]
    for change in versions.changes(before, after) if before else ():
        details += [change.title, *(f"  {line}" for line in change.lines)]
    if before and not details:
        if before.fingerprint() != after.fingerprint():
            details.append("Line endings in its settings changed")
        elif positions(before) != positions(after):
            details.append("Nodes moved")
    if added := len(pinned_jobs(session, pipeline.id)) - pinned:
        details.append(f"{counted(added, 'job')} pinned")
    if pipeline.draft != draft and (not before or draft != before.as_data()):
        details.append("Its draft had unpublished changes, which this replaces")
    return Applied("pipeline", spec.name, "updated" if details else "unchanged", details, number)


def _changed_fields(
    before: Document, withheld_before: Document, after: Document, withheld_after: Document, prefix: str = ""
) -> Iterator[str]:
    for path, old, new in differences(before, after):
        yield f"{path}: {old or 'not set'} → {new or 'not set'}"
    for name, value in withheld_after.items():
        if withheld_before.get(name, value) != value:
            yield f"{prefix}{name}: a new value, which is not shown"
