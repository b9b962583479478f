"""Starting, allowing and cancelling the rebuild of a feed's index. Syncs do the work."""

import secrets

from pipeline_studio.common.errors import StopSync, TryAgain, UserError
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.services.consent import Answer, Consent, NeedsAnswer, Question
from pipeline_studio.services.feeds.feed_status import get_feed
from pipeline_studio.services.views import Summary
from pipeline_studio.store import catalog
from pipeline_studio.store.database import writing
from pipeline_studio.store.ledger import counts
from pipeline_studio.store.tables import Feed
from pipeline_studio.sync.deliver.rebuild import Loss, RebuildState, change_state, rebuild_state
from pipeline_studio.sync.plan import configured_destination


def foreign_documents(feed_id: int) -> int:
    """How many documents of the live index the feed did not write. A rebuild drops them."""
    view = get_feed(feed_id)
    try:
        live = configured_destination(view.feed).rebuild("count").live_count()
    except (StopSync, TryAgain) as error:
        raise UserError(str(error)) from None
    return max(live - counts.standing(view.plan.ledger, None).documents, 0)


def ask_about_rebuild(feed_id: int, consent: Consent) -> int:
    """Returns how many documents of others the person agreed to drop."""
    from pipeline_studio.services.preview import estimates, prices  # the `sync` command starts faster without them

    if (answer := consent.answer("rebuild")).isdecimal():
        return int(answer)
    foreign, cost = foreign_documents(feed_id), estimates.estimate_feed(feed_id)
    raise NeedsAnswer(
        Question(
            topic="rebuild",
            title="Rebuild the index?",
            text="Every job goes into a fresh index with this one's settings, which then takes its place with no "
            f"downtime. Documents that this feed did not write are dropped: there are {foreign:,}.",
            summary=prices.summary_of(cost) if cost else Summary(),
            answers=[Answer(label="Rebuild", value=str(foreign), is_destructive=bool(foreign))],
        )
    )


def start_rebuild(feed_id: int, allowed_foreign: int = 0) -> None:
    """One that is under way goes on."""
    with writing() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        if not DESTINATION_TYPES[feed.destination_type].can_rebuild:
            raise UserError("Only a search engine's index can be rebuilt. Use Full resync")
        if feed.rebuild.get("stage") == "discarding":
            raise UserError("The last rebuild's index has still to be dropped. Sync once, then try again")
        new = RebuildState(tag=secrets.token_hex(4), allowed=Loss(foreign=allowed_foreign))
        feed.rebuild = feed.rebuild or new.model_dump()


def allow_switch(feed_id: int) -> bool:
    """Consent to the losses that the last sync showed, and no others. False if none were shown."""
    with writing() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        state = rebuild_state(feed)
        if state and state.shown:
            change_state(feed, allowed=state.shown, shown=None)
        return bool(state and state.shown)


def cancel_rebuild(feed_id: int) -> None:
    with writing() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        if feed.rebuild.get("stage") == "switching":
            raise UserError("The switch has begun, so the rebuild can no longer be cancelled")
        change_state(feed, stage="discarding", shown=None)
