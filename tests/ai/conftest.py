import pytest
from tenacity import wait_fixed

from pipeline_studio.engine.ai import service
from tests.support.openrouter import KEY, OpenRouter


@pytest.fixture(autouse=True)
def openrouter(own_data_folder, monkeypatch):
    with OpenRouter().running() as server:
        monkeypatch.setenv("OPENROUTER_BASE_URL", server.url)
        monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
        monkeypatch.setattr(service, "_backoff", wait_fixed(0.02))
        monkeypatch.setattr("pipeline_studio.engine.ai.endpoint._catalogues", {})
        yield server
