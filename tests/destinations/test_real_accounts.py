"""The core of the contracts, against accounts named by environment variables. docs/destinations.md lists them.

Each test also runs against the local server or stand-in, so that it is known to work.
"""

import json
import os
from contextlib import closing

import pytest

from pipeline_studio.destinations.base import Delivery
from tests.destinations.targets import TARGETS, configured
from tests.support.servers import wait_until
from tests.support.studio import jobs

PREFIX = "PIPELINE_STUDIO_TEST_"


@pytest.fixture
def _no_pauses():
    """A real service's requests to wait are obeyed."""


def variable(name):
    return os.environ.get(PREFIX + name) or pytest.skip(f"set {PREFIX}{name} to test a real account")


def delete_index(kind, destination):
    with closing(destination.connect()) as index:
        if kind == "algolia":
            index.api.run_task(destination.index, lambda: index.api.client.delete_index(destination.index))
        elif kind == "meilisearch":
            index._api.run_task(lambda: index._api.http.delete(f"indexes/{destination.index}"), "index_not_found")
        else:
            for name in index._api.client.indices.get(index=destination.index, ignore_unavailable=True):
                index._api.client.indices.delete(index=name)


@pytest.mark.parametrize("is_real", [False, True], ids=["local", "real"])
@pytest.mark.parametrize(
    "kind", ["algolia", pytest.param("elasticsearch", marks=pytest.mark.xdist_group("opensearch")), "meilisearch"]
)
def test_a_search_engine(request, studio, index, stack, kind, is_real):
    if is_real:
        settings = json.loads(variable(kind.upper())) | {"type": kind, "index": index}
    else:
        request.getfixturevalue("pauses")
        settings = TARGETS[kind](request.getfixturevalue).settings
    settings |= {"searchable": ["title"], "filterable": ["pay"]}
    destination = configured(settings)
    assert "does not exist yet" in destination.check()
    stack.callback(delete_index, kind, destination)
    connection = stack.enter_context(closing(destination.connect()))

    def read(key):
        return connection.document(connection.id_of(key))

    studio.set_up([*jobs(40, pay=90000, team="Ops"), {"id": "req/42 é", "pay": 22.75}], destination=settings)
    assert studio.sync().pick("status", "written") == ("succeeded", 41)
    assert (read("req/42 é")["pay"], connection.search_fields().searchable) == (22.75, ["title"])
    studio.write_jobs([*jobs(1, pay=1), *jobs(39, start=1, pay=1, team="Ops")])
    assert studio.sync().pick("status", "written", "removed") == ("succeeded", 40, 1)
    assert ("team" in read("j0"), read("req/42 é")) == (False, None)
    assert connection.write([Delivery("j0", b'{"title":"Edited by hand"}')]) == {}
    wait_until(lambda: destination.rebuild("t").live_count() == 40)
    assert studio.sync("--rebuild")["message"] == "The index was rebuilt."
    assert (read("j0")["title"], connection.search_fields().searchable) == ("Job 0", ["title"])
    assert len({each for page in connection.ids() for each in page}) == 40
