import asyncio
import re

import httpx
import pytest

from pipeline_studio.web.server.routes import make_routes
from tests.support.servers import PASSWORD, Dashboard


def pytest_itemcollected(item):
    """Schemathesis puts the operation in a test's name, which pytest leaves out of its id."""
    if (operation := item.name.partition("[")[2].removesuffix("]")) and "[" not in item.nodeid:
        item._id = item.id.with_params(operation)


@pytest.fixture
def server(tmp_path, preloader, demo_folder):
    demo_folder.copy_to(tmp_path / "home")
    server = Dashboard(tmp_path, preloader=preloader)
    with server.running():
        yield server
    assert not re.search("Traceback|ERROR", server.log.read_text())
    assert PASSWORD not in server.log.read_text()


@pytest.fixture
def api():
    transport = httpx.ASGITransport(make_routes())

    async def answer(request):
        reply = await transport.handle_async_request(request)
        return httpx.Response(reply.status_code, headers=reply.headers, content=await reply.aread())

    in_process = httpx.MockTransport(lambda request: asyncio.run(answer(request)))
    return httpx.Client(transport=in_process, base_url="http://localhost/api/v1")
