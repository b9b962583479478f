"""A feed's jobs in figures."""

from pydantic import Field

from pipeline_studio.services.jobs import freshness
from pipeline_studio.services.views import View
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading
from pipeline_studio.store.ledger import changes, counts
from pipeline_studio.store.tables import Feed
from pipeline_studio.sync.overlay.refresh import preview_merging
from pipeline_studio.sync.plan import Plan


class JobsOverview(View):
    name: str
    sources: dict[int, str]
    totals: dict[str, int]
    merges: bool
    is_live: bool = Field(description="It has synced, so that edits are delivered at once")
    is_paused: bool
    is_catching_up: bool


class Duplicates(View):
    merges: bool = Field(description="Whether the feed merges them now")
    duplicates: int = Field(description="The stored jobs that merging takes, or would take, into another")
    examples: list[str] = Field(description="Titles, if the feed does not merge")


_mergeable: dict[int, tuple[object, Duplicates]] = {}


def overview(feed_id: int) -> JobsOverview:
    plan = freshness.fresh_plan(feed_id)
    return JobsOverview(
        name=plan.feed.name,
        sources={each.id: each.name for each in plan.sources},
        totals=counts.totals(plan.ledger)._asdict(),
        merges=plan.feed.duplicates == "merge",
        is_live=plan.feed.ledger_address == plan.feed.address,
        is_paused=plan.feed.is_paused_by_user,
        is_catching_up=freshness.is_catching_up(feed_id),
    )


def duplicates(feed_id: int) -> Duplicates:
    with reading() as session:
        plan = Plan.of(session, catalog.by_id(session, Feed, feed_id))
        latest_change = changes.latest(session)
    if plan.feed.duplicates == "merge":
        return Duplicates(merges=True, duplicates=counts.count_merged(plan.ledger), examples=[])
    state = (plan.feed.address, plan.feed.revision, latest_change)
    if feed_id not in _mergeable or _mergeable[feed_id][0] != state:  # finding them takes as long as merging them
        found = preview_merging(plan)
        _mergeable[feed_id] = state, Duplicates(merges=False, duplicates=found.duplicates, examples=found.examples)
    return _mergeable[feed_id][1]
