"""Finds a public index by its name, and limits each visitor's requests."""

import ipaddress
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import NamedTuple

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from sqlalchemy import Text, bindparam, cast, func, select
from sqlmodel import col

from pipeline_studio.common.documents import decode
from pipeline_studio.common.errors import NotFound, UserError
from pipeline_studio.destinations.builtin import BuiltinDestination
from pipeline_studio.destinations.builtin.index import BuiltinIndex
from pipeline_studio.store.database import engine
from pipeline_studio.store.overlay import ANY_SOURCE, overlay
from pipeline_studio.store.tables import Feed

_FEED = select(col(Feed.id), col(Feed.name), cast(Feed.destination, Text).label("settings")).where(
    col(Feed.address) == bindparam("address")
)
_HIDDEN = (
    select(overlay.key)
    .where(overlay.feed_id == bindparam("feed_id"), overlay.source_id == ANY_SOURCE)
    .order_by(overlay.key)
)
_HIDDEN_AS_TEXT = select(func.aggregate_strings(_HIDDEN.subquery().c.key, "\n"))
_SECONDS_PER_REQUEST = 0.02
_ANY_INDEX = BuiltinDestination.model_construct()  # copying is far quicker than constructing

_limiter = FixedWindowRateLimiter(MemoryStorage())
_parsed = lru_cache(maxsize=64)(BuiltinDestination.model_validate_json)


class RateLimited(UserError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many requests. Try again in {seconds} s")
        self.seconds = seconds


class PublicIndex(NamedTuple):
    feed_id: int
    title: str
    settings_json: str

    @property
    def settings(self) -> BuiltinDestination:
        return _parsed(self.settings_json)


class Hidden(NamedTuple):
    """The hidden and blocked jobs. A sync may not have removed them from the index yet."""

    keys: frozenset[str] = frozenset()
    text: str = ""  # the keys in one value, which is far quicker to read and compare than a row each


class OpenIndexes:
    """Lets one thread answer a run of requests without opening an index for each."""

    def __init__(self) -> None:
        self._by_name: dict[str, BuiltinIndex] = {}

    def get(self, settings: BuiltinDestination) -> BuiltinIndex:
        if any(each.is_erased() for each in self._by_name.values()):
            self.close()
        if settings.index not in self._by_name:
            self._by_name[settings.index] = settings.connect()
        return self._by_name[settings.index]

    def close(self) -> None:
        while self._by_name:
            self._by_name.popitem()[1].close()


_last_hidden: dict[int, Hidden] = {}  # by feed


def not_found() -> NotFound:
    return NotFound("Nothing is published at this address")


def find(name: str) -> PublicIndex:
    """A private index is refused exactly as a missing one is."""
    if not re.fullmatch(r"[\w-]+", name):
        raise not_found()
    address = _ANY_INDEX.model_copy(update={"index": name}).address()
    with engine().connect() as database:
        feed = database.execute(_FEED, {"address": address}).first()
    if not (feed and decode(feed.settings).get("public")):
        raise not_found()
    return PublicIndex(feed.id, feed.name, feed.settings)


def hidden_in(index: PublicIndex) -> Hidden:
    hidden, feed = _last_hidden.get(index.feed_id, Hidden()), {"feed_id": index.feed_id}
    with engine().connect() as database:
        if (database.scalar(_HIDDEN_AS_TEXT, feed) or "") != hidden.text:
            keys = database.scalars(_HIDDEN, feed).all()
            hidden = _last_hidden[index.feed_id] = Hidden(frozenset(keys), "\n".join(keys))
    return hidden


def visitor_at(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    with suppress(ValueError):
        if not (parsed := ipaddress.IPv6Address(address)).ipv4_mapped:
            return str(int(parsed) >> 64)
    return address


@contextmanager
def rate_limited(index: PublicIndex, visitor: str, cost: int) -> Iterator[None]:
    """A slow request counts as several, so that one visitor cannot keep the others waiting."""
    limit, who = RateLimitItemPerMinute(index.settings.requests_per_minute), (index.settings.index, visitor)
    if not _limiter.hit(limit, *who, cost=min(cost, limit.amount)):
        raise RateLimited(max(int(_limiter.get_window_stats(limit, *who).reset_time - time.time()), 0) + 1)
    started = time.thread_time()
    try:
        yield
    finally:
        if more := int((time.thread_time() - started) / _SECONDS_PER_REQUEST):
            _limiter.hit(limit, *who, cost=more)
