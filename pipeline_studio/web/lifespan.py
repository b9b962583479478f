"""What runs beside the pages. It starts with the server and never at import, which happens in several processes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pipeline_studio.operations.demo import create_demo_once
from pipeline_studio.sync.scheduler import Scheduler


@asynccontextmanager
async def background_work() -> AsyncIterator[None]:
    await asyncio.to_thread(create_demo_once)
    scheduler = Scheduler()
    scheduler.start()
    try:
        yield
    finally:
        await asyncio.to_thread(scheduler.stop)
