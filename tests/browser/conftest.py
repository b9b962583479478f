import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.install import system_chromium
from tests.support.openrouter import OpenRouter
from tests.support.servers import Dashboard

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=system_chromium())


@pytest.fixture(autouse=True)
def openrouter(own_data_folder, monkeypatch):
    with OpenRouter().running() as server:
        monkeypatch.setenv("OPENROUTER_BASE_URL", server.url)
        yield server


@pytest.fixture
def dashboard(tmp_path, openrouter, preloader, request):
    server = Dashboard(tmp_path, preloader=preloader, **getattr(request, "param", {}))
    with server.running():
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def page(browser, dashboard, request):
    """Fails the test if the page throws or logs an error, other than a request that was refused on purpose."""
    context = browser.new_context(base_url=dashboard.url, viewport={"width": 1360, "height": 860})
    if dashboard.password:
        dashboard.log_in(context)
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    context.set_default_timeout(20_000)
    errors = []
    context.on("weberror", lambda thrown: errors.append(str(thrown.error)))
    context.on("console", lambda line: errors.append(line.text) if line.type == "error" else None)
    page = context.new_page()
    yield page
    if folder := os.environ.get("PIPELINE_STUDIO_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{request.node.name}.png")
    context.close()
    assert [each for each in errors if "Failed to load resource" not in each and "WebSocket" not in each] == []
