"""What a running server does only once, the tests would do thousands of times."""

import os
import ssl
from contextlib import contextmanager
from unittest import mock

import certifi

from pipeline_studio.common import tuning
from tests.support import databases


@contextmanager
def all_taken():
    with databases.shortcuts(), _certificates_read_once(), mock.patch.object(tuning, "_MAX_REUSED_BYTES", 0):
        yield


def _certificates_read_once():
    """Each new HTTP client would spend 30 ms on the usual CA bundle. A test's own certificates are read every time."""
    create, usual = ssl.create_default_context, {"cafile": os.environ.get("SSL_CERT_FILE") or certifi.where()}
    shared = create(**usual)

    def default_context(*arguments, **options):
        return shared if not arguments and options == usual else create(*arguments, **options)

    return mock.patch("ssl.create_default_context", default_context)
