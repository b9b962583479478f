import gc
import os
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from pipeline_studio.common import retrying
from tests.support import databases, shortcuts
from tests.support.demo import DemoFolder
from tests.support.preloaded import one_for_all_workers, shared_preloader
from tests.support.receiver import Gatekeeper
from tests.support.servers import Meilisearch, OpenSearch, PostgreSQL
from tests.support.studio import DATA, Studio

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        exits = ExitStack()
        exits.enter_context(one_for_all_workers())
        config.add_cleanup(exits.close)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs_data"):
        for path in marker.args or [DATA]:
            if not path.exists():
                stop = pytest.fail if os.environ.get("CI") else pytest.skip
                stop(f"{path} is missing. Set PIPELINE_STUDIO_TEST_DATA to the folder of real postings")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """OpenSearch is slow to start, so pytest-xdist gives all its tests to one worker."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if "opensearch" in item.fixturenames or parameters.get("target") == "elasticsearch":
            item.add_marker(pytest.mark.xdist_group("opensearch"))


def pytest_collection_finish():
    gc.freeze()  # so that the collector does not keep walking all the imported modules


@pytest.fixture(scope="session", autouse=True)
def _shortcuts():
    with shortcuts.all_taken():
        yield


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    for name in ("PIPELINE_STUDIO_DATABASE_URL", "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIPELINE_STUDIO_HOME", str(tmp_path / "home"))
    yield
    databases.close_connections()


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
    # The tests commit and log in very often.
    with server.running(fsync="off", synchronous_commit="off", autovacuum="off", jit="off", scram_iterations=1):
        yield server


@pytest.fixture(scope="session")
def preloader():
    return shared_preloader()


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    return DemoFolder(tmp_path_factory.mktemp("demo"))


@pytest.fixture
def gatekeeper():
    with Gatekeeper().running() as server:
        yield server
        server.release()


@pytest.fixture
def index():
    """A name that no other test's index or table has."""
    return f"jobs_{uuid.uuid4().hex[:12]}"


@pytest.fixture(params=["sqlite", "postgresql"])
def new_database(request):
    """A function that points the product at an empty database. SQLite's is in the data folder."""

    def point_at_one(patch):
        if request.param == "postgresql":
            patch.setenv("PIPELINE_STUDIO_DATABASE_URL", databases.emptied(request.getfixturevalue("postgresql")))

    return point_at_one


@pytest.fixture
def database(new_database, own_data_folder, monkeypatch):
    new_database(monkeypatch)


@pytest.fixture
def screenshot(request):
    """For a look at the page in the middle of a browser test."""

    def take(name):
        if folder := os.environ.get("PIPELINE_STUDIO_TEST_SCREENSHOTS"):
            request.getfixturevalue("page").screenshot(
                path=Path(folder) / f"{name}.png", full_page=True, animations="disabled"
            )

    return take


@pytest.fixture
def pauses(monkeypatch):
    """The seconds of each pause before a retry, which take no time here."""
    seconds = []
    monkeypatch.setattr(retrying, "pause", seconds.append)
    return seconds
