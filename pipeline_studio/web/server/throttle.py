"""Bounds the guessing of passwords."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from fastapi import Request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from pipeline_studio.common.errors import UserError
from pipeline_studio.services.admin.access import WrongPassword

_MINUTES = 15
_FROM_ONE_ADDRESS = RateLimitItemPerMinute(10, _MINUTES)
_FROM_ALL = RateLimitItemPerMinute(100, _MINUTES)

log = logging.getLogger(__name__)


class Throttled(UserError):
    pass


class Throttle:
    def __init__(self) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    @contextmanager
    def attempt(self, address: str) -> Iterator[None]:
        """Counted before the check, so that guesses sent side by side count too."""
        if not (self._limiter.hit(_FROM_ONE_ADDRESS, address) and self._limiter.hit(_FROM_ALL)):
            raise Throttled(f"There were too many attempts. Try again in {_MINUTES} minutes")
        try:
            yield
        except WrongPassword:
            log.warning("A wrong password came from %s", address)
            raise
        self._limiter.clear(_FROM_ONE_ADDRESS, address)
        log.info("A session began from %s", address)


def password_attempt(request: Request) -> AbstractContextManager[None]:
    throttle: Throttle = request.app.state.throttle
    return throttle.attempt(request.client.host if request.client else "")
