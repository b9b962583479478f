import re

import pytest

from tests.support.servers import PASSWORD, Dashboard


@pytest.fixture
def server(tmp_path, preloader):
    server = Dashboard(tmp_path, preloader=preloader)
    with server.running():
        yield server
    assert not re.search("Traceback|ERROR", server.log.read_text())
    assert PASSWORD not in server.log.read_text()
