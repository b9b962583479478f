"""The editor keeps its draft in the browser, and asks these routes to save, check and run it."""

import inspect
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel

from pipeline_studio.engine.ai.questions import Exchange
from pipeline_studio.engine.documents import Document, encode, pretty
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.engine.paths import paths_in
from pipeline_studio.engine.runner import NodeReport
from pipeline_studio.errors import UserError
from pipeline_studio.operations import estimates, feeds, pipelines, trial
from pipeline_studio.web.api import models
from pipeline_studio.web.estimate_wording import describe_estimate
from pipeline_studio.web.wording import dollars

router = APIRouter()
router.include_router(models.router)
_PATHS_OFFERED = 300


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


def _status(view: pipelines.PipelineView) -> Document:
    return {
        "name": view.name,
        "revision": view.revision,
        "version": view.version,
        "hasUnpublishedChanges": view.has_unpublished_changes,
        "feeds": [{"id": feed.id, "name": feed.name} for feed in view.feeds],
    }


@router.get("/pipelines/{pipeline_id}")
def open_pipeline(pipeline_id: int) -> Document:
    view = pipelines.get_pipeline(pipeline_id)
    return {
        "status": _status(view),
        "graph": view.draft.laid_out().as_data(),
        "nodeTypes": node_types(),
        "scopes": [asdict(scope) for scope in trial.job_scopes(pipeline_id)],
    }


class Draft(BaseModel):
    graph: Graph
    revision: int


@router.put("/pipelines/{pipeline_id}/draft")
def save_draft(pipeline_id: int, draft: Draft) -> Document:
    return _status(pipelines.save_draft(pipeline_id, draft.graph, draft.revision))


class NewName(BaseModel):
    name: str


@router.put("/pipelines/{pipeline_id}/name")
def rename(pipeline_id: int, new: NewName) -> Document:
    pipelines.rename_pipeline(pipeline_id, new.name)
    return {"name": pipelines.get_pipeline(pipeline_id).name}


class Publication(BaseModel):
    revision: int
    resync: bool = False


@router.post("/pipelines/{pipeline_id}/publish")
def publish(pipeline_id: int, publication: Publication) -> Document:
    view = pipelines.publish(pipeline_id, publication.revision)
    for feed in view.feeds if publication.resync else ():
        feeds.request_sync(feed.id, feeds.ExtraWork(full=True))
    return _status(view)


@router.get("/pipelines/{pipeline_id}/preview")
def preview_publishing(pipeline_id: int) -> list[Document]:
    view = pipelines.get_pipeline(pipeline_id)
    found = ((feed, estimates.estimate_feed(feed.id, view.draft)) for feed in view.feeds)
    return [{"feed": feed.name, "estimate": estimate and describe_estimate(estimate)} for feed, estimate in found]


@router.get("/jobs")
def find_jobs(source: Annotated[list[int], Query()], text: str = "") -> list[Document]:
    return [job._asdict() for job in trial.find_jobs(source, text)]


class TrialRequest(BaseModel):
    graph: Graph
    job: int | None = None
    pasted: str | None = None
    pay: bool = False


@router.post("/trial")
def try_draft(request: TrialRequest) -> Document:
    job, job_error = None, None
    try:
        job = trial.job_to_try(request.job, request.pasted)
    except UserError as error:
        job_error = str(error)
    result = trial.try_draft(request.graph, job, request.pay)
    return {
        "problems": [asdict(problem) for problem in result.problems],
        "summaries": result.summaries,
        "reports": {node: _report(report) for node, report in result.trace.items()},
        "exchanges": {node: _exchange(exchange) for node, exchange in result.exchanges.items()},
        "lacksKey": result.lacks_key,
        "jobError": job_error,
    }


def _exchange(exchange: Exchange) -> Document:
    question, facts = exchange.question, []
    if usage := exchange.usage:
        facts = [f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out", dollars(usage.cost)]
        facts.append(
            "saved answer, not paid again" if exchange.was_reused else "saved" if exchange.answer_id else "not saved"
        )
    prompt = f"[system]\n{question.system}\n\n[user]\n{question.user}"
    return {"prompt": prompt, "raw": exchange.raw, "facts": " · ".join(facts), "isUnasked": not usage}


def _report(report: NodeReport) -> dict[str, Any]:
    succeeded = report.status == "success"
    return {
        "status": report.status,
        "reason": report.reason,
        "milliseconds": report.seconds * 1000,
        "output": pretty(report.output) if succeeded else None,
        "bytes": len(encode(report.output)) if succeeded else None,
        "paths": paths_in(report.output)[:_PATHS_OFFERED],
    }
