"""Creating, changing and deleting feeds, and asking for their syncs."""

from contextlib import suppress
from typing import NamedTuple

from sqlmodel import Session, col, delete, select

from pipeline_studio.common.errors import StopSync, TryAgain, UserError
from pipeline_studio.common.text.slugs import slugify
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.destinations.base import Destination
from pipeline_studio.destinations.builtin import BuiltinDestination
from pipeline_studio.services import adapters
from pipeline_studio.services.feeds import rebuilds
from pipeline_studio.services.feeds.controls import cancel_sync, sync_soon
from pipeline_studio.services.feeds.feed_status import id_of
from pipeline_studio.services.names import available_name
from pipeline_studio.services.specs import FeedSpec
from pipeline_studio.store import catalog, pruning
from pipeline_studio.store.database import writing
from pipeline_studio.store.ledger import removals
from pipeline_studio.store.locks import feed_lock
from pipeline_studio.store.secrets import sealed
from pipeline_studio.store.tables import Feed, FeedSource, Pipeline, Run, SourceRow, now
from pipeline_studio.sync.deliver.rebuild import drop_state
from pipeline_studio.sync.feed_sync import sync_feed
from pipeline_studio.sync.fetch import lost_fields
from pipeline_studio.sync.plan import Plan, configured_destination
from pipeline_studio.sync.report import Watcher
from pipeline_studio.sync.schedule import timing

_SECONDS_TO_CANCEL = 15


def put_feed(session: Session, spec: FeedSpec, placeholders: dict[str, str], feed: Feed | None) -> Feed:
    """Create a feed, or update the given one."""
    name = available_name(session, Feed, spec.name, feed.id if feed else None)
    sources = [catalog.by_name(session, SourceRow, each) for each in dict.fromkeys(spec.source)]
    pipeline_id = _attachable(session, spec.pipeline) if spec.pipeline else None
    destination = destination_of(session, spec, feed)
    address, filters = destination.address(), spec.filters.model_dump(exclude_defaults=True)
    _require_unclaimed(session, address, feed)
    if pipeline_id and destination.pipeline_refusal:
        raise UserError(f"Feed “{name}” cannot have a pipeline. {destination.pipeline_refusal.rstrip('.')}")
    if feed and feed.rebuild and feed.address != address:
        if feed.rebuild["stage"] != "discarding":
            raise UserError(
                f"The index of “{name}” is being rebuilt. Cancel that, or let it end, before moving the feed"
            )
        drop_state(session, feed)

    if feed is None:
        feed = Feed(name=name, destination_type=spec.destination.type, destination={}, address=address)
    elif (feed.pipeline_id, feed.filters, feed.max_age_days, feed.address) != (
        pipeline_id,
        filters,
        spec.max_age_days,
        address,
    ):
        feed.generation += 1
    if feed.every_minutes != spec.every_minutes:
        feed.every_minutes = spec.every_minutes
        feed.next_run_at = timing.next_regular_run(feed)
    feed.ai_budget, feed.max_age_days = spec.ai_budget, spec.max_age_days
    feed.name, feed.pipeline_id, feed.filters, feed.address = name, pipeline_id, filters, address
    feed.destination_type, feed.destination = spec.destination.type, sealed(destination)
    feed.placeholders = adapters.storable_placeholders(placeholders, feed.destination)
    session.add(feed)
    session.flush()
    session.exec(delete(FeedSource).where(col(FeedSource.feed_id) == feed.id))
    session.add_all(FeedSource(feed_id=feed.id, source_id=each.id, position=at) for at, each in enumerate(sources))
    return feed


def _attachable(session: Session, pipeline_name: str) -> int:
    pipeline = catalog.by_name(session, Pipeline, pipeline_name)
    if not catalog.latest_version(session, pipeline.id):
        raise UserError(f"“{pipeline.name}” has never been published. Publish it in the editor first")
    return pipeline.id


def destination_of(session: Session, spec: FeedSpec, feed: Feed | None) -> Destination:
    owner = f"Feed “{spec.name}”, destination"
    destination = adapters.parse_adapter(DESTINATION_TYPES, spec.destination.type, spec.destination.settings, owner)
    if not isinstance(destination, BuiltinDestination) or destination.index:
        return destination
    if feed and feed.destination_type == "builtin":
        return destination.model_copy(update={"index": feed.destination["index"]})
    stem, number = slugify(spec.name)[:80] or "jobs", 1
    destination = destination.model_copy(update={"index": stem})
    while _claimant(session, destination.address(), feed):
        number += 1
        destination = destination.model_copy(update={"index": f"{stem}-{number}"})
    return destination


def _claimant(session: Session, address: str, besides: Feed | None) -> Feed | None:
    claimant = session.exec(select(Feed).where(Feed.address == address)).first()
    return None if claimant is besides else claimant


def _require_unclaimed(session: Session, address: str, feed: Feed | None) -> None:
    if other := _claimant(session, address, feed):
        raise UserError(f"The feed “{other.name}” already writes to {address}. Each feed needs a place of its own")


def delete_feed(feed_id: int) -> None:
    """Cancels its sync first. Documents at another service stay there; a built-in index goes with its feed."""
    cancel_sync(feed_id)
    with feed_lock(feed_id, _SECONDS_TO_CANCEL):
        with writing() as session:
            feed = catalog.by_id(session, Feed, feed_id)
            session.delete(feed)
        if feed.rebuild and feed.rebuild["stage"] != "switching":
            with suppress(StopSync, TryAgain, UserError):  # a server that is gone must not keep its feed alive
                configured_destination(feed).rebuild(feed.rebuild["tag"]).discard()
    pruning.after_deleting()


class ExtraWork(NamedTuple):
    """What a sync can be asked to do beyond the new and changed jobs."""

    full: bool = False
    fresh_answers: bool = False  # a full resync that reuses no AI answer from before now
    retry_failed: bool = False
    accept_lost_fields: bool = False


def request_sync(feed_id: int, extra: ExtraWork | None = None, confirm_run: int | None = None) -> None:
    """At the user's request, have the scheduler sync this feed at once, or as soon as a running sync ends."""
    with writing() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        _add_work(session, feed, extra or ExtraWork())
        if confirm_run:
            removals.confirm(session, feed_id, confirm_run)
        feed.next_run_at = now()


def sync_now(name: str, extra: ExtraWork, rebuild: bool, allow_removals: bool, watcher: Watcher | None) -> Run:
    """One sync, in this process."""
    feed_id = id_of(name)
    with feed_lock(feed_id), writing() as session:
        _add_work(session, catalog.by_id(session, Feed, feed_id), extra)
    if rebuild:
        rebuilds.start_rebuild(feed_id)
    if allow_removals and rebuilds.allow_switch(feed_id):
        allow_removals = False  # the consent was for the switch
    return sync_feed(feed_id, allow_removals=allow_removals, watcher=watcher)


def accept_lost_fields(feed_id: int, fields: list[str]) -> None:
    """Those that the user was shown, and no others."""
    with writing() as session:
        lost_fields.accept(session, [each.id for each in catalog.sources_of(session, feed_id)], fields)
    sync_soon(feed_id)


def _add_work(session: Session, feed: Feed, extra: ExtraWork) -> None:
    if feed.ai_history:  # a model that was given up on gets another try
        feed.ai_history = feed.ai_history | {"wasted": {}}
    if extra.accept_lost_fields:
        lost_fields.accept(session, Plan.of(session, feed).ledger.source_ids)
    if extra.full or extra.fresh_answers:
        feed.generation += 1
    if extra.fresh_answers:
        feed.fresh_after = now()
    if extra.retry_failed:
        Plan.of(session, feed).ledger.retry_failed(session)
