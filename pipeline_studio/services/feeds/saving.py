"""Saving a feed. A person is first asked about an index that has documents, duplicates and AI calls."""

from typing import NamedTuple

from pipeline_studio.common.errors import StopSync, TryAgain, UserError
from pipeline_studio.common.text.wording import counted
from pipeline_studio.engine.graph import Graph
from pipeline_studio.services.consent import UNASKED, Answer, Consent, NeedsAnswer, Question
from pipeline_studio.services.feeds import takeover
from pipeline_studio.services.feeds.connections import DestinationError
from pipeline_studio.services.feeds.feed_specs import destination_of, planned, put_feed, spec_of
from pipeline_studio.services.feeds.syncing import request_sync
from pipeline_studio.services.preview.estimates import estimate
from pipeline_studio.services.preview.prices import price_question
from pipeline_studio.services.public.disclosure import ask_about_publishing
from pipeline_studio.services.specs import DestinationSpec, FeedSpec
from pipeline_studio.services.views import Summary
from pipeline_studio.store import catalog, spending
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.tables import Feed
from pipeline_studio.sync.overlay.refresh import preview_merging
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.requests import request_delivery

_KEEP = "keep"  # the other answer about a takeover is the consent to remove its leftovers


class Saved(NamedTuple):
    id: int
    message: str = ""  # what became of the leftovers


def get_spec(feed_id: int) -> FeedSpec:
    with reading() as session:
        return spec_of(session, catalog.by_id(session, Feed, feed_id))


def save_feed(feed_id: int | None, spec: FeedSpec, consent: Consent = UNASKED) -> Saved:
    if consent.answers is not None:
        _ask(feed_id, spec, consent)
        consent.require_not_cancelled()
    with writing() as session:
        feed = put_feed(session, spec, catalog.by_id(session, Feed, feed_id) if feed_id else None)
        if consent.answer("merge"):
            request_delivery(feed)
    if (answer := consent.answer("takeover")) in ("", _KEEP):
        return Saved(feed.id)
    try:
        removed = takeover.remove_leftovers(feed.id, answer)
    except UserError as error:
        return Saved(feed.id, f"The feed is saved, but its leftovers are not all gone. {error}.")
    request_sync(feed.id)
    return Saved(feed.id, f"Removed {counted(removed, 'document')}.")


def check_destination(feed_id: int | None, spec: DestinationSpec, feed_name: str) -> str:
    with reading() as session:
        feed = catalog.by_id(session, Feed, feed_id) if feed_id else None
        destination, _ = destination_of(session, spec, feed_name, feed)
    try:
        return destination.check()
    except (StopSync, TryAgain) as error:
        raise UserError(str(error)) from None


def _ask(feed_id: int | None, spec: FeedSpec, consent: Consent) -> None:
    with reading() as session:
        feed = catalog.by_id(session, Feed, feed_id) if feed_id else None
        before, plan = Plan.of(session, feed) if feed else None, planned(session, spec, feed)
        spent = feed.ai_budget - spending.budget_left(session.connection(), feed.id) if feed else 0
    if consent.is_open("takeover") and not (feed and feed.address == plan.feed.address):
        _ask_about_takeover(plan)
    if consent.is_open("merge") and feed and (feed.duplicates, spec.duplicates) == ("keep", "merge"):
        _ask_about_merging(plan, consent)
    ask_about_publishing(feed, plan, consent)
    if consent.is_open("pay") and plan.version and not (before and before.ledger == plan.ledger):
        graph = Graph.model_validate(plan.version.graph)
        cost = estimate(graph, plan.feed, plan.sources, spec.ai_budget - spent, plan.feed.fresh_after)
        if cost and (cost.calls or cost.has_unread_source):
            text = "This pipeline asks a model about each job. From the next sync on, that is billed to your key."
            consent.require(price_question(cost, "Run these jobs through AI?", text, Answer(label="Accept and save")))


def _ask_about_merging(plan: Plan, consent: Consent) -> None:
    if (found := preview_merging(plan)).documents:
        text = (
            f"This feed has {counted(found.duplicates, 'duplicate')}, so {counted(found.documents, 'live document')} "
            "would be removed. Each job stays once, with the places of its duplicates."
        )
        summary, answers = Summary(examples=found.examples), [Answer(label="Merge")]
        consent.require(
            Question(topic="merge", title="Merge the duplicates?", text=text, summary=summary, answers=answers)
        )


def _ask_about_takeover(plan: Plan) -> None:
    try:
        found = takeover.preview_if_filled(plan)
    except DestinationError as error:
        text = "The index could not be read. If it has documents, a sync replaces those that have a job's id."
        summary, answers = Summary(warnings=[f"{error}."]), [Answer(label="Save anyway", value=_KEEP)]
    else:
        if not found:
            return
        text, summary, answers = found.text(), found.summary(), [Answer(label="Take over", value=_KEEP)]
        if found.leftovers and not found.obstacle:
            label = f"Take over and remove {found.leftovers:,}"
            answers.insert(0, Answer(label=label, value=found.consent, is_destructive=True))
            summary.notes.append(
                "Removing cannot be undone. You can also do it later, with Leftovers on the feed's page."
            )
    raise NeedsAnswer(
        Question(topic="takeover", title="Take over this index?", text=text, summary=summary, answers=answers)
    )
