"""A pipeline's versions, pins, and its way in and out as a file."""

from dataclasses import asdict

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from pipeline_studio.common.documents import Document, encode
from pipeline_studio.common.errors import UserError
from pipeline_studio.services.pipelines import files, versions
from pipeline_studio.services.preview import publishing, samples
from pipeline_studio.services.preview.samples import JobChoice
from pipeline_studio.web.api.bodies import TooLarge, body_within
from pipeline_studio.web.estimate_wording import describe_estimate
from pipeline_studio.web.wording import when

router = APIRouter(prefix="/pipelines")
_LARGEST_FILE = 2_000_000


@router.get("/{pipeline_id}/preview")
def preview_publishing(pipeline_id: int) -> Document:
    feeds, pins = publishing.preview(pipeline_id)
    return {"feeds": [_feed_preview(each) for each in feeds], "pins": [asdict(each) for each in pins]}


def _feed_preview(preview: publishing.FeedPreview) -> Document:
    examples = [
        vars(each) | {"differences": [change._asdict() for change in each.differences]} for each in preview.examples
    ]
    estimate = preview.estimate and describe_estimate(preview.estimate)
    return vars(preview) | {
        "examples": examples,
        "estimate": estimate,
        "isSample": preview.stored > publishing.SAMPLE,
    }


@router.get("/{pipeline_id}/versions")
def list_versions(pipeline_id: int) -> Response:
    listed = [
        {
            "number": each.number,
            "published": when(each.published_at),
            "graph": each.graph.laid_out().as_data(),
            "changes": each.changes,
        }
        for each in versions.history(pipeline_id)
    ]
    return Response(encode(listed), media_type="application/json")


@router.get("/{pipeline_id}/pins")
def list_pins(pipeline_id: int) -> list[Document]:
    return [{"id": pin.id, "title": pin.title} for pin in samples.pins(pipeline_id)]


@router.post("/{pipeline_id}/pins")
def pin(pipeline_id: int, choice: JobChoice) -> list[Document]:
    samples.pin(pipeline_id, choice)
    return list_pins(pipeline_id)


@router.delete("/{pipeline_id}/pins/{pin_id}")
def unpin(pipeline_id: int, pin_id: int) -> list[Document]:
    samples.unpin(pipeline_id, pin_id)
    return list_pins(pipeline_id)


@router.get("/{pipeline_id}/export")
def export(pipeline_id: int) -> Response:
    file_name, text = files.export_draft(pipeline_id)
    return Response(
        text, headers={"Content-Disposition": f'attachment; filename="{file_name}"'}, media_type="application/yaml"
    )


@router.post("/import")
async def import_file(name: str, request: Request) -> list[int]:
    try:
        content = await body_within(request, _LARGEST_FILE)
    except TooLarge:
        raise UserError(f"{name} is larger than the {_LARGEST_FILE // 10**6} MB that a pipeline file may be") from None
    return await run_in_threadpool(files.import_drafts, content, name)
