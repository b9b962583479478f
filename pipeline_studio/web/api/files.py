"""Files in and out, streamed so that their size does not matter."""

import asyncio

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from pipeline_studio.common.errors import UserError
from pipeline_studio.services.jobs import builtin_search
from pipeline_studio.services.sources import uploads

router = APIRouter()
_TOO_LARGE = f"The file is larger than the limit of {uploads.MAX_UPLOAD_BYTES // 10**9} GB. Gzip it first"


@router.put("/uploads")
async def upload(name: str, request: Request) -> dict[str, str]:
    if int(request.headers.get("content-length", 0)) > uploads.MAX_UPLOAD_BYTES:
        raise UserError(_TOO_LARGE)
    token, path = uploads.new_upload(name)
    try:
        with path.open("wb") as file:
            async for block in request.stream():
                await asyncio.to_thread(file.write, block)
                if file.tell() > uploads.MAX_UPLOAD_BYTES:
                    raise UserError(_TOO_LARGE)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return {"token": token}


@router.get("/feeds/{feed_id}/documents.ndjson")
def download(feed_id: int) -> StreamingResponse:
    headers = {"Content-Disposition": 'attachment; filename="documents.ndjson"'}
    return StreamingResponse(builtin_search.download(feed_id), media_type="application/x-ndjson", headers=headers)
