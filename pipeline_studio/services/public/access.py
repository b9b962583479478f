"""Finds a public index by its name, and limits each visitor's requests."""

import ipaddress
import re
import time
from contextlib import suppress
from typing import NamedTuple

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from sqlalchemy import bindparam, select
from sqlmodel import col

from pipeline_studio.common.errors import NotFound, UserError
from pipeline_studio.destinations.builtin import BuiltinDestination
from pipeline_studio.store.database import reading
from pipeline_studio.store.overlay import ANY_SOURCE, overlay
from pipeline_studio.store.tables import Feed

_FEED = select(col(Feed.id), col(Feed.name), col(Feed.destination)).where(col(Feed.address) == bindparam("address"))
_HIDDEN = (
    select(overlay.key)
    .where(overlay.feed_id == bindparam("feed_id"), overlay.source_id == ANY_SOURCE)
    .order_by(overlay.key)
)

_limiter = FixedWindowRateLimiter(MemoryStorage())


class RateLimited(UserError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many requests. Try again in {seconds} s")
        self.seconds = seconds


class PublicIndex(NamedTuple):
    title: str
    settings: BuiltinDestination
    hidden: tuple[str, ...]  # a sync may not have removed them yet


def not_found() -> NotFound:
    return NotFound("Nothing is published at this address")


def find(name: str) -> PublicIndex:
    """A private index is refused exactly as a missing one is."""
    if not re.fullmatch(r"[\w-]+", name):
        raise not_found()
    with reading() as session:
        run = session.connection().execute
        feed = run(_FEED, {"address": BuiltinDestination.model_construct(index=name).address()}).first()
        if not (feed and feed.destination.get("public")):
            raise not_found()
        hidden = tuple(run(_HIDDEN, {"feed_id": feed.id}).scalars())
    if not (settings := BuiltinDestination.model_validate(feed.destination)).public:
        raise not_found()
    return PublicIndex(feed.name, settings, hidden)


def count_request(index: PublicIndex, visitor: str, cost: int) -> None:
    with suppress(ValueError):  # one IPv6 subscriber has a whole /64
        if not (address := ipaddress.IPv6Address(visitor)).ipv4_mapped:
            visitor = str(int(address) >> 64)
    limit, who = RateLimitItemPerMinute(index.settings.requests_per_minute), (index.settings.index, visitor)
    if not _limiter.hit(limit, *who, cost=min(cost, limit.amount)):
        raise RateLimited(max(int(_limiter.get_window_stats(limit, *who).reset_time - time.time()), 0) + 1)
