"""Asking for syncs, and deleting feeds."""

from contextlib import suppress
from typing import NamedTuple

from sqlmodel import Session

from pipeline_studio.common.errors import StopSync, TryAgain, UserError
from pipeline_studio.services.consent import UNASKED, Answer, Consent
from pipeline_studio.services.feeds import rebuilds
from pipeline_studio.services.feeds.controls import cancel_sync, sync_soon
from pipeline_studio.services.feeds.feed_status import get_feed, id_of
from pipeline_studio.store import catalog, pruning
from pipeline_studio.store.database import writing
from pipeline_studio.store.ledger import removals
from pipeline_studio.store.locks import feed_lock
from pipeline_studio.store.tables import Feed, Run, now
from pipeline_studio.sync.feed_sync import sync_feed
from pipeline_studio.sync.fetch import lost_fields
from pipeline_studio.sync.plan import Plan, configured_destination
from pipeline_studio.sync.report import Watcher
from pipeline_studio.sync.requests import request_delivery, request_full_resync, request_rerun

_SECONDS_TO_CANCEL = 15


def delete_feed(feed_id: int, consent: Consent = UNASKED) -> None:
    """Cancels its sync first."""
    view = get_feed(feed_id)
    consent.confirm_deletion(
        view.feed.name,
        "Its built-in index and push log go with it."
        if view.destination.is_built_in
        else "Its push log goes with it. The documents at the destination stay there.",
    )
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
    accept_lost_fields: bool | list[str] = False  # all, or those that the user was shown
    rerun: bool = False  # run every job, and send only the documents that change
    allow_ai_calls: bool = False  # for jobs that a change of their conversion made new to the model


def request_sync(feed_id: int, extra: ExtraWork | None = None, confirm_run: int | None = None) -> None:
    """At the user's request, have the scheduler sync this feed at once, or as soon as a running sync ends."""
    with writing() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        _add_work(session, feed, extra or ExtraWork())
        if confirm_run:
            removals.confirm(session, feed_id, confirm_run)
        if confirm_run or (extra and extra.rerun):  # what the user was shown was about the stored jobs
            request_delivery(feed)
        else:
            feed.next_run_at = now()


def start_sync(feed_id: int, extra: ExtraWork, confirm_run: int | None = None, consent: Consent = UNASKED) -> int:
    """A person sees the price first. The sync will be the first run with a higher id than the one returned."""
    view = get_feed(feed_id)
    if view.feed.is_paused_by_user:
        raise UserError(f"“{view.feed.name}” is paused. Resume it first")
    if consent.answers is not None:
        extra = _agreed_work(feed_id, extra, consent)
        consent.require_not_cancelled()
    request_sync(feed_id, extra, confirm_run)
    return view.runs[0].id if view.runs else 0


def _agreed_work(feed_id: int, extra: ExtraWork, consent: Consent) -> ExtraWork:
    from pipeline_studio.services.preview import estimates, prices  # the `sync` command starts faster without them

    answer = consent.answer("pay")
    if answer in ("yes", "fresh"):
        return extra._replace(fresh_answers=answer == "fresh")
    if answer == "quote-fresh" and (cost := estimates.estimate_feed(feed_id, fresh=True)):
        text = "Every job is run and written again. The saved answers are not reused."
        consent.require(
            prices.price_question(cost, "Pay for fresh answers?", text, Answer(label="Pay and resync", value="fresh"))
        )
    elif extra.full and (cost := estimates.estimate_feed(feed_id)):
        answers = Answer(label="Get fresh answers…", value="quote-fresh"), Answer(label="Resync")
        consent.require(
            prices.price_question(cost, "Full resync", "Every job is run and written again, in place.", *answers)
        )
    elif extra.rerun and (cost := estimates.estimate_feed(feed_id)) and not cost.is_free:
        text = "Every job is run again. Only the documents that change are sent."
        consent.require(prices.price_question(cost, "Rerun", text, Answer(label="Rerun")))
    elif extra.retry_failed and (cost := estimates.estimate_waiting(feed_id, with_failed=True)) and not cost.is_free:
        text = "The failed jobs are run again, along with any that are waiting."
        consent.require(prices.price_question(cost, "Retry failed", text, Answer(label="Retry")))
    elif extra.allow_ai_calls and (cost := estimates.estimate_waiting(feed_id)) and not cost.is_free:
        text = "These jobs are now converted differently, so their saved answers no longer fit."
        consent.require(prices.price_question(cost, "Pay for new answers?", text, Answer(label="Pay and sync")))
    return extra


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
        fields = None if extra.accept_lost_fields is True else extra.accept_lost_fields
        lost_fields.accept(session, Plan.of(session, feed).ledger.source_ids, fields)
    if extra.allow_ai_calls:
        feed.ai_needs_approval = False
    if extra.full or extra.fresh_answers:
        request_full_resync(feed)
    elif extra.rerun:
        request_rerun(feed)
    if extra.fresh_answers:
        feed.fresh_after = now()
    if extra.retry_failed:
        Plan.of(session, feed).ledger.retry_failed(session)
