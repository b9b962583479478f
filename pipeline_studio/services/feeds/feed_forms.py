"""The dashboard's feed form, which has the shape of a feed in a file. A feed id of 0 stands for a new feed."""

from sqlmodel import Session

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import StopSync, TryAgain, UserError
from pipeline_studio.common.settings import parse_settings
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.destinations.shared.search_fields import ROLES, SearchFields
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes.output import Output
from pipeline_studio.services import adapters
from pipeline_studio.services.feeds import takeover
from pipeline_studio.services.feeds.feed_setup import destination_of, put_feed
from pipeline_studio.services.names import available_name
from pipeline_studio.services.preview.estimates import Estimate, estimate
from pipeline_studio.services.project.exporting import feed_settings
from pipeline_studio.services.specs import FeedSpec
from pipeline_studio.store import catalog, spending
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.tables import Feed, Pipeline, SourceRow
from pipeline_studio.sync.plan import Plan


def feed_form(feed_id: int) -> Document:
    """The feed as it stands, with no secret in it. Its search fields have a dialog of their own."""
    with reading() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        settings = {name: value for name, value in adapters.for_form(feed.destination).items() if name not in ROLES}
        destination = {"type": feed.destination_type} | settings
        sources = [source.name for source in catalog.sources_of(session, feed_id)]
        return feed_settings(session, feed) | {"source": sources, "destination": destination}


def new_feed_form(pipeline_id: int | None) -> Document:
    """The likeliest values; those of the pipeline's Input and Output nodes, if one is given."""
    with reading() as session:
        sources = catalog.every(session, SourceRow)
        form: Document = {"every_minutes": 15, "destination": {"type": "builtin"}}
        if pipeline_id and (version := catalog.latest_version(session, pipeline_id)):
            configs = {node.type: node.config for node in Graph.model_validate(version.graph).nodes}
            output = Output.model_validate(configs["output"])
            kind = output.destination if output.destination in DESTINATION_TYPES else "builtin"
            form["pipeline"] = catalog.by_id(session, Pipeline, pipeline_id).name
            form["destination"] = {"type": kind} | output.config
            sources = [each for each in sources if each.type == configs["input"].get("source")] or sources
    return form | {"source": [max(sources, key=lambda source: source.id).name] if sources else []}


def save_feed(feed_id: int, values: Document) -> int:
    with writing() as session:
        return _put(session, feed_id, values).id


def estimate_form(feed_id: int, values: Document) -> Estimate | None:
    """What saving would cost. None if it sets no job to run through an AI node."""
    with writing() as session:
        before = Plan.of(session, catalog.by_id(session, Feed, feed_id)).ledger if feed_id else None
        plan = Plan.of(session, _put(session, feed_id, values))
        left = spending.budget_left(session.connection(), plan.feed.id)
        session.expunge_all()
        session.rollback()
    if not plan.version or plan.ledger == before:
        return None
    return estimate(Graph.model_validate(plan.version.graph), plan.feed, plan.sources, left, plan.feed.fresh_after)


def takeover_of_form(feed_id: int, values: Document) -> takeover.Takeover | None:
    """What saving would do to the documents at a new address. None if there are none. Nothing is saved."""
    with writing() as session:
        before = catalog.by_id(session, Feed, feed_id).address if feed_id else None
        plan = Plan.of(session, _put(session, feed_id, values))
        session.expunge_all()
        session.rollback()
    return None if plan.feed.address == before else takeover.preview_if_filled(plan)


def check_destination(feed_id: int, values: Document) -> str:
    with reading() as session:
        feed = catalog.by_id(session, Feed, feed_id) if feed_id else None
        named = {"name": values.get("name") or "new", "source": "any", "destination": values["destination"]}
        destination = destination_of(session, _spec(feed, named), feed)
    try:
        return destination.check()
    except (StopSync, TryAgain) as error:
        raise UserError(str(error)) from None


def _put(session: Session, feed_id: int, values: Document) -> Feed:
    feed = catalog.by_id(session, Feed, feed_id) if feed_id else None
    available_name(session, Feed, values.get("name", ""), feed_id)
    if not values.get("source"):
        raise UserError("Choose at least one source")
    placeholders = adapters.still_true(feed.placeholders, _stored(feed, values), values["destination"]) if feed else {}
    return put_feed(session, _spec(feed, values), placeholders, feed)


def _stored(feed: Feed | None, values: Document) -> Document:
    return feed.destination if feed and feed.destination_type == values["destination"].get("type") else {}


def _spec(feed: Feed | None, values: Document) -> FeedSpec:
    stored = _stored(feed, values)
    destination = SearchFields.of(stored).given() | adapters.from_form(values["destination"], stored)
    return parse_settings(FeedSpec, values | {"destination": destination}, f"Feed “{values['name']}”")
