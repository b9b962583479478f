from contextlib import ExitStack

import pytest

from pipeline_studio.destinations import DESTINATION_TYPES
from tests.destinations.targets import TARGETS
from tests.support.destination_stand_ins import Algolia, Receiver


@pytest.fixture(autouse=True)
def _no_pauses(pauses):
    pass


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def algolia(stack):
    return stack.enter_context(Algolia().running())


@pytest.fixture
def receiver(stack):
    return stack.enter_context(Receiver().running())


@pytest.fixture(params=list(DESTINATION_TYPES))
def target(request):
    return TARGETS[request.param](request.getfixturevalue)
