"""Routes that run a pipeline can be slow, so their requests take turns and never hold all of the server's threads."""

from collections.abc import AsyncIterator
from typing import Any

import anyio
from fastapi import Depends, Request

from pipeline_studio.services.consent import Cancelled

_AT_ONCE = 3


def few_at_once() -> Any:
    """A dependency for one route. A request whose sender has gone by its turn is dropped."""
    turns = anyio.Semaphore(_AT_ONCE)

    async def take_turn(request: Request) -> AsyncIterator[None]:
        async with turns:
            if await request.is_disconnected():
                raise Cancelled
            yield

    return Depends(take_turn)
