"""The editor keeps its draft in the browser, and asks these routes to open, save and publish it."""

import inspect
from dataclasses import asdict
from functools import cache

from fastapi import APIRouter
from pydantic import BaseModel

from pipeline_studio.common.documents import Document
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.liquid.environment import StudioEnvironment
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.services.pipelines import drafts
from pipeline_studio.services.preview import samples
from pipeline_studio.web.api import models, pipeline_routes, trials

router = APIRouter()
for part in (models, pipeline_routes, trials):
    router.include_router(part.router)


@cache
def node_types() -> list[Document]:
    """What the palette and the forms are made from."""
    kinds = sorted(NODE_TYPES.items(), key=lambda named: named[1].palette_order)
    return [
        {
            "type": name,
            "label": kind.label,
            "help": inspect.getdoc(kind),
            "handles": kind.handles,
            "example": kind.example,
            "schema": kind.model_json_schema(),
        }
        for name, kind in kinds
    ]


def _status(view: drafts.PipelineView) -> Document:
    return {
        "name": view.name,
        "revision": view.revision,
        "version": view.version,
        "hasUnpublishedChanges": view.has_unpublished_changes,
        "feeds": [{"id": feed.id, "name": feed.name} for feed in view.feeds],
    }


@router.get("/pipelines/{pipeline_id}")
def open_pipeline(pipeline_id: int) -> Document:
    view = drafts.get_pipeline(pipeline_id)
    scopes = samples.scopes(pipeline_id, view.draft)
    first_jobs = samples.find_jobs(scopes[0].key, "") if scopes else []
    return {
        "status": _status(view),
        "graph": view.draft.laid_out().as_data(),
        "nodeTypes": node_types(),
        "scopes": [asdict(scope) for scope in scopes],
        "firstJob": first_jobs[0].id if first_jobs else None,
        "sizeLimit": drafts.size_limit(view),
        "liquidFilters": sorted(StudioEnvironment().filters),
    }


class Draft(BaseModel):
    graph: Graph
    revision: int


@router.put("/pipelines/{pipeline_id}/draft")
def save_draft(pipeline_id: int, draft: Draft) -> Document:
    return _status(drafts.save_draft(pipeline_id, draft.graph, draft.revision))


class NewName(BaseModel):
    name: str


@router.put("/pipelines/{pipeline_id}/name")
def rename(pipeline_id: int, new: NewName) -> Document:
    drafts.rename_pipeline(pipeline_id, new.name)
    return {"name": drafts.get_pipeline(pipeline_id).name}


class Publication(BaseModel):
    revision: int
    resync: bool = False


@router.post("/pipelines/{pipeline_id}/publish")
def publish(pipeline_id: int, publication: Publication) -> Document:
    return _status(drafts.publish(pipeline_id, publication.revision, publication.resync))


@router.post("/layout")
def lay_out(graph: Graph) -> Document:
    return graph.laid_out(afresh=True).as_data()
