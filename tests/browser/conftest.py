import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.install import system_chromium
from tests.support.openrouter import OpenRouter
from tests.support.servers import Dashboard, free_port

_PATIENCE_MS = 60_000  # on a busy machine, Meilisearch can take 20 s over one batch
expect.set_options(timeout=_PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=system_chromium(), args=["--js-flags=--no-maglev --no-turbofan", "--process-per-site"]
        )


@pytest.fixture(scope="package")
def port():
    return free_port()


@pytest.fixture(scope="package")
def context(browser, port):
    """The tests share one address and one cache, so that the pages' scripts are not fetched and compiled for each."""
    context = browser.new_context(
        base_url=f"http://127.0.0.1:{port}",
        viewport={"width": 1360, "height": 860},
        reduced_motion="reduce",
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.set_default_timeout(_PATIENCE_MS)
    return context


@pytest.fixture(scope="package")
def devtools(context):
    """Of an empty tab at that address. As it stays open, so does the process that renders the tests' tabs."""
    tab = context.new_page()
    tab.route("**/*", lambda route: route.fulfill(content_type="text/html"))
    tab.goto("/")
    tab.unroute_all()
    return context.new_cdp_session(tab)


@pytest.fixture(autouse=True)
def openrouter(own_data_folder, monkeypatch):
    with OpenRouter().running() as server:
        monkeypatch.setenv("OPENROUTER_BASE_URL", server.url)
        yield server


@pytest.fixture
def dashboard(tmp_path, openrouter, preloader, port, demo_folder, request):
    demo_folder.copy_to(tmp_path / "home")
    server = Dashboard(tmp_path, preloader=preloader, port=port, **getattr(request, "param", {}))
    with server.running():
        yield server
    assert not re.search("Traceback|WARNING reflex_base.session", server.log.read_text())


@pytest.fixture
def page(context, devtools, dashboard, request):
    """Fails the test if the page throws or logs an error, other than a request that was refused on purpose."""
    if dashboard.password:
        dashboard.log_in(context)
    errors = []
    listeners = {
        "weberror": lambda thrown: errors.append(str(thrown.error)),
        "console": lambda line: errors.append(line.text) if line.type == "error" else None,
    }
    for event, listener in listeners.items():
        context.on(event, listener)
    page = context.new_page()
    yield page
    if folder := os.environ.get("PIPELINE_STUDIO_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{request.node.name}.png")
    _reset(context, devtools, dashboard.url)
    for event, listener in listeners.items():
        context.remove_listener(event, listener)
    assert [each for each in errors if "Failed to load resource" not in each and "WebSocket" not in each] == []


def _reset(context, devtools, origin):
    """Only the cache stays."""
    for page in context.pages[1:]:
        page.close()
    context.unroute_all(behavior="ignoreErrors")
    context.clear_cookies()
    devtools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "local_storage"})
