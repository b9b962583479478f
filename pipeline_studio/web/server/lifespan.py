"""What runs beside the pages. It starts with the server and never at import, which happens in several processes."""

import asyncio
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass

from reflex.config import get_config

from pipeline_studio.common import logs
from pipeline_studio.common.home import home_folder
from pipeline_studio.services.admin import access
from pipeline_studio.services.admin.demo import create_demo_once
from pipeline_studio.services.admin.server import scheduling
from pipeline_studio.web.server.addresses import public_origin


@dataclass
class Greeting:
    """`serve` fills it in. `reflex run` announces its own address."""

    address: str = ""
    opens_browser: bool = False

    def give(self, set_up_code: str | None) -> None:
        # `reflex run` announces 127.0.0.1, which a cookie of localhost would not reach.
        link = address = public_origin() or self.address or get_config().api_url.replace("localhost", "127.0.0.1")
        if self.address:
            print(f"Pipeline Studio is at {address} (data in {home_folder()}). Stop it with Ctrl-C.", flush=True)
        if set_up_code:
            link = f"{address}/set-up?code={set_up_code}"
            print(f"Choose its password with this link, which works once:\n\n  {link}\n", flush=True)
        if self.opens_browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()


greeting = Greeting()


@asynccontextmanager
async def background_work() -> AsyncIterator[None]:
    logs.set_up()
    await asyncio.to_thread(create_demo_once)
    greeting.give(await asyncio.to_thread(access.prepare_login))
    with ExitStack() as running:
        running.enter_context(scheduling())
        try:
            yield
        finally:
            await asyncio.to_thread(running.close)  # it waits for AI calls in flight
