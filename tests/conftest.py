import uuid

import pytest
from hypothesis import HealthCheck, settings

from tests.support.servers import Meilisearch, OpenSearch, PostgreSQL
from tests.support.studio import Studio

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    for name in ("PIPELINE_STUDIO_DATABASE_URL", "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIPELINE_STUDIO_HOME", str(tmp_path / "home"))


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)


@pytest.fixture(scope="session")
def meilisearch(tmp_path_factory):
    server = Meilisearch(tmp_path_factory.mktemp("meilisearch"))
    with server.running():
        yield server


@pytest.fixture(scope="session")
def opensearch():
    server = OpenSearch()
    with server.running():
        yield server


@pytest.fixture(scope="session")
def postgresql():
    server = PostgreSQL()
    with server.running():
        yield server


@pytest.fixture
def index():
    """A name that no other test's index or table has."""
    return f"jobs_{uuid.uuid4().hex[:12]}"
