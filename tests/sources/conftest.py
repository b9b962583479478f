import pytest

from tests.support.source_servers import Boards, Jobo, Website


@pytest.fixture(autouse=True)
def _no_pauses(pauses):
    pass


@pytest.fixture
def site():
    with Website() as server:
        yield server


@pytest.fixture
def boards():
    with Boards() as server:
        yield server


@pytest.fixture
def jobo():
    with Jobo() as server:
        yield server
