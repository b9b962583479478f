"""Schemathesis against the OpenAPI document. PIPELINE_STUDIO_TEST_EXAMPLES sets the length of the run."""

import os
import socket

import pytest
import schemathesis
from hypothesis import Phase, settings
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from pipeline_studio.web.api import make_api
from tests.support.studio import chain, jobs, liquid

CHECKS = [
    schemathesis.checks.not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
schema = schemathesis.openapi.from_asgi("/openapi.json", make_api(), config=schemathesis.Config(seed=1))


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """The app runs in this process, with no scheduler. Should a request still reach for a host, it fails here."""
    attempts = []

    def refuse(*arguments, **options):
        attempts.append(arguments)
        raise OSError("this test has no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert attempts == []


@pytest.fixture
def filled(studio):
    studio.set_up([*jobs(3, n=1), *jobs(1, start=3, n=0)], chain(liquid('{"n": {{ 1 | divided_by: data.n }} }')))
    studio.sync()


def kept_at_home(case):
    """No folder outside the test's, and no AI call. Every other value of an id is one that exists."""
    if isinstance(case.body, dict):
        case.body.pop("pay", None)
        if isinstance(destination := case.body.get("destination"), dict):
            destination["type"] = "builtin"
            case.body["source"] = ["jobs"]
    for name, value in (case.path_parameters or {}).items():
        if isinstance(value, int) and value % 2:
            case.path_parameters[name] = 1
    return case


@schema.parametrize()
@settings(
    max_examples=int(os.environ.get("PIPELINE_STUDIO_TEST_EXAMPLES", 10)), phases=[Phase.explicit, Phase.generate]
)
def test_every_reply_is_as_documented(case, filled):
    kept_at_home(case).call_and_validate(checks=CHECKS)
