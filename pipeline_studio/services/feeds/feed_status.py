"""How a feed stands: what the dashboard and the commands report."""

from dataclasses import dataclass

from sqlalchemy import true
from sqlmodel import Session, col, select

from pipeline_studio.common.errors import NotFound
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.destinations.base import Destination
from pipeline_studio.services.views import FailedJob, FailureGroup
from pipeline_studio.store import catalog, fill_rates, spending
from pipeline_studio.store.database import reading
from pipeline_studio.store.ledger import counts
from pipeline_studio.store.tables import Failure, Feed, FillRate, Pipeline, Run, Spent
from pipeline_studio.sync.overlay.refresh import refresh_if_quick
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.schedule import timing


@dataclass(frozen=True)
class FeedView:
    plan: Plan
    pipeline_name: str | None
    runs: list[Run]  # the latest first

    @property
    def feed(self) -> Feed:
        return self.plan.feed

    @property
    def destination(self) -> type[Destination]:
        return DESTINATION_TYPES[self.feed.destination_type]

    @property
    def is_due(self) -> bool:
        return timing.due_scope(self.feed) is not None

    @property
    def is_out_of_retries(self) -> bool:
        return timing.is_paused(self.feed)

    def spending(self) -> dict[str, Spent]:
        """This month's, by node."""
        return spending.by_node(self.feed.id)

    @property
    def still_to_run(self) -> int | None:
        """What a running sync has left to do, once it knows."""
        run = self.runs[0] if self.runs else None
        return run.to_run - run.done if run and run.status == "running" and run.to_run else None

    def losses(self) -> list[FillRate]:
        """Of its sources and boards, those that have lost a field."""
        with reading() as session:
            return fill_rates.with_losses(session, self.plan.ledger.source_ids)

    def standing(self) -> tuple[counts.Standing, int]:
        """The ledger's counts, and how many jobs wait. This reads the whole ledger."""
        ledger, waiting = self.plan.ledger, self.still_to_run
        if not (self.runs and self.runs[0].status == "running"):
            refresh_if_quick(self.plan)
        return counts.standing(ledger, self.plan.version_id), ledger.count_pending() if waiting is None else waiting

    def ledger_counts(self) -> tuple[counts.Totals, counts.Standing, list[str]]:
        """With examples of the removals that are held. This reads the whole ledger."""
        ledger = self.plan.ledger
        standing = counts.standing(ledger, self.plan.version_id)
        return counts.totals(ledger), standing, counts.held_examples(ledger) if standing.held else []


def list_feeds() -> list[FeedView]:
    with reading() as session:
        return [_view(session, feed, runs=1) for feed in catalog.every(session, Feed)]


def id_of(name: str) -> int:
    with reading() as session:
        return catalog.by_name(session, Feed, name).id


def get_feed(feed_id: int, runs: int = 1) -> FeedView:
    with reading() as session:
        return _view(session, catalog.by_id(session, Feed, feed_id), runs)


def _view(session: Session, feed: Feed, runs: int) -> FeedView:
    pipeline = session.get(Pipeline, feed.pipeline_id) if feed.pipeline_id else None
    latest = session.exec(select(Run).where(Run.feed_id == feed.id).order_by(col(Run.id).desc()).limit(runs))
    return FeedView(Plan.of(session, feed), pipeline.name if pipeline else None, list(latest))


def failures_of(run_id: int, limit: int, offset: int = 0, cause: int | None = None) -> list[FailedJob]:
    query = select(Failure).where(Failure.run_id == run_id, true() if cause is None else Failure.cause == cause)
    with reading() as session:
        return [
            *map(FailedJob.model_validate, session.exec(query.order_by(col(Failure.id)).offset(offset).limit(limit)))
        ]


def failure_groups(run_id: int, jobs_each: int) -> list[FailureGroup]:
    """A run's failures by node and cause, the most common first."""
    with reading() as session:
        run = session.get(Run, run_id)
    if not run:
        raise NotFound("This run is no longer in the push log")
    groups = (
        FailureGroup(node=node, reason=reason, count=count, jobs=failures_of(run_id, jobs_each, cause=place))
        for place, (node, reason, count) in enumerate(run.causes)
    )
    return sorted(groups, key=lambda group: -group.count)
