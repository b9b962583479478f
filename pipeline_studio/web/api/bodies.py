"""Request bodies, read with a bound."""

from fastapi import Request

from pipeline_studio.common.errors import UserError


class TooLarge(UserError):
    pass


async def body_within(request: Request, max_bytes: int) -> bytes:
    body = bytearray()
    async for block in request.stream():
        body += block
        if len(body) > max_bytes:
            raise TooLarge(f"The body is larger than the limit of {max_bytes / 10**6:g} MB. Split it")
    return bytes(body)
