"""Creating, saving, publishing and deleting pipelines."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.orm.attributes import flag_modified
from sqlmodel import Session

from pipeline_studio.common.documents import content_hash
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.text.wording import listed
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.validation import Problem, find_problems, require_drawable, require_valid
from pipeline_studio.services.consent import UNASKED, Consent
from pipeline_studio.services.feeds.syncing import ExtraWork, request_sync
from pipeline_studio.services.names import available_name, fresh_name
from pipeline_studio.services.pipelines.pins import add_pins
from pipeline_studio.services.project.file_format import positions
from pipeline_studio.services.specs import PipelineSpec, require_revision
from pipeline_studio.services.stored_settings import StoredSettings
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.tables import Feed, Pipeline, Version, now


@dataclass(frozen=True)
class PipelineView:
    id: int
    name: str
    draft: Graph
    revision: int
    edited_at: datetime
    version: int | None
    has_unpublished_changes: bool
    feeds: list[Feed]

    @property
    def problems(self) -> list[Problem]:
        return find_problems(self.draft)


def list_pipelines() -> list[PipelineView]:
    with reading() as session:
        return [_view(session, pipeline) for pipeline in catalog.every(session, Pipeline)]


def get_pipeline(pipeline_id: int) -> PipelineView:
    with reading() as session:
        return _view(session, catalog.by_id(session, Pipeline, pipeline_id))


def _view(session: Session, pipeline: Pipeline) -> PipelineView:
    draft, version = Graph.model_validate(pipeline.draft), catalog.latest_version(session, pipeline.id)
    return PipelineView(
        id=pipeline.id,
        name=pipeline.name,
        draft=draft,
        revision=pipeline.revision,
        edited_at=pipeline.edited_at,
        version=version.number if version else None,
        has_unpublished_changes=not _is_published(draft, version),
        feeds=catalog.feeds_running(session, pipeline.id),
    )


def size_limit(view: PipelineView) -> tuple[str, int] | None:
    """The strictest destination's label and largest document: of its feeds, else of the `type` that Output names."""
    settings = [(feed.destination_type, StoredSettings.of(feed).masked()) for feed in view.feeds]
    presets = [view.draft.output.config.get("config")] if view.draft.output else []
    settings = settings or [(str(each.get("type")), each) for each in presets if isinstance(each, dict)]
    destinations = (
        DESTINATION_TYPES[kind].model_construct(**values) for kind, values in settings if kind in DESTINATION_TYPES
    )
    limits = [(each.label, limit) for each in destinations if isinstance(limit := each.document_limit(), int)]
    return min(limits, key=lambda limit: limit[1], default=None)


def create_pipeline(spec: PipelineSpec) -> int:
    """As a draft. A name that is taken gets a number."""
    require_drawable(spec)
    with writing() as session:
        pipeline = Pipeline(name=fresh_name(session, Pipeline, spec.name), draft=spec.as_data())
        session.add(pipeline)
        session.flush()
        add_pins(session, pipeline.id, spec.pinned_jobs)
    return pipeline.id


def rename_pipeline(pipeline_id: int, name: str) -> None:
    with writing() as session:
        catalog.by_id(session, Pipeline, pipeline_id).name = available_name(session, Pipeline, name, pipeline_id)


def save_draft(pipeline_id: int, graph: Graph, based_on_revision: int) -> PipelineView:
    """Saves even an invalid draft, but never over one that the caller has not seen."""
    require_drawable(graph)
    with writing() as session:
        pipeline = catalog.by_id(session, Pipeline, pipeline_id)
        if not _is_draft(pipeline, graph):  # it is, when a save is repeated because its reply was lost
            require_revision(based_on_revision, pipeline.revision, "pipeline")
        _set_draft(pipeline, graph)
        return _view(session, pipeline)


def publish(pipeline_id: int, revision: int, then: ExtraWork | None = None) -> PipelineView:
    """`then` is asked of each of its feeds."""
    with writing() as session:
        pipeline = catalog.by_id(session, Pipeline, pipeline_id)
        require_revision(revision, pipeline.revision, "pipeline")
        _publish(session, pipeline)
        view = _view(session, pipeline)
    for feed in view.feeds if then else ():
        request_sync(feed.id, then)
    return view


def put_pipeline(session: Session, spec: PipelineSpec) -> Version:
    """Create or update by name, and publish."""
    pipeline = catalog.find(session, Pipeline, spec.name) or Pipeline(name=spec.name, draft=spec.as_data())
    session.add(pipeline)
    session.flush()
    add_pins(session, pipeline.id, spec.pinned_jobs)
    # Applying what is already live leaves a draft in progress alone.
    version = catalog.latest_version(session, pipeline.id)
    if version and _is_published(spec, version):
        draft = Graph.model_validate(pipeline.draft)
        if _is_published(draft, version) and positions(spec) not in ({}, positions(draft)):
            _set_draft(pipeline, spec)
        return version
    _set_draft(pipeline, spec)
    return _publish(session, pipeline)


def delete_pipeline(pipeline_id: int, consent: Consent = UNASKED) -> None:
    with writing() as session:
        pipeline = catalog.by_id(session, Pipeline, pipeline_id)
        if feeds := [feed.name for feed in catalog.feeds_running(session, pipeline_id)]:
            raise UserError(f"“{pipeline.name}” is attached to {listed(feeds)}. Detach it in the feed's settings first")
        consent.confirm_deletion(pipeline.name, "Its draft and every published version go with it.")
        session.delete(pipeline)


def _set_draft(pipeline: Pipeline, graph: Graph) -> None:
    if not _is_draft(pipeline, graph):
        pipeline.draft, pipeline.revision, pipeline.edited_at = graph.as_data(), pipeline.revision + 1, now()
        flag_modified(pipeline, "draft")  # SQLAlchemy would miss a change from 1 to true


def _is_draft(pipeline: Pipeline, graph: Graph) -> bool:
    return content_hash(pipeline.draft) == content_hash(graph.as_data())


def _publish(session: Session, pipeline: Pipeline) -> Version:
    graph, latest = Graph.model_validate(pipeline.draft), catalog.latest_version(session, pipeline.id)
    require_valid(graph, pipeline.name)
    if latest and _is_published(graph, latest):
        return latest
    version = Version(pipeline_id=pipeline.id, number=latest.number + 1 if latest else 1, graph=graph.as_data())
    session.add(version)
    return version


def _is_published(graph: Graph, version: Version | None) -> bool:
    return version is not None and Graph.model_validate(version.graph).fingerprint() == graph.fingerprint()
