"""Removes the documents of jobs that are gone or filtered, unless so many would go that the user must agree."""

from contextlib import closing

from pipeline_studio.destinations.base import Connection, Destination, Limits
from pipeline_studio.store import catalog
from pipeline_studio.store.database import writing
from pipeline_studio.store.ledger import Ledger
from pipeline_studio.store.removals import Removals
from pipeline_studio.store.tables import Feed
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.report import Report

_ALWAYS_FINE = 10


def remove(plan: Plan, connection: Connection, limits: Limits, report: Report, allow_all: bool) -> int:
    """Returns how many removals were held back."""
    removals, run = Removals(plan.ledger), report.run
    removals.tidy()
    # Documents written by held or interrupted runs must not water the share down, so it is
    # also measured against what the feed had when it last got through its removals.
    shares = (removals.share(up_to_run) for up_to_run in {run.id - 1, plan.feed.settled_run} - {0})
    held = removals.hold(run.id) if not allow_all and any(is_drastic(*share) for share in shares) else 0
    make_removals(removals, connection, limits, report, only_allowed=bool(held))
    if not held:
        with writing() as session:
            catalog.by_id(session, Feed, plan.feed.id).settled_run = run.id
    return held


def make_removals(
    removals: Removals, connection: Connection, limits: Limits, report: Report, only_allowed: bool
) -> None:
    for keys in removals.due(limits.batch_documents, only_allowed):
        connection.remove(keys)
        removals.removed(keys)
        report.run.removed += len(keys)
        report.progress()


def pull_hidden(ledger: Ledger, destination: Destination, pulled: set[str]) -> int:
    """Remove the hidden jobs' documents, which wait for no guard, and add their identities to `pulled`."""
    removals, count = Removals(ledger), 0
    for keys in removals.hidden(destination.limits.batch_documents):
        pulled.update(keys)
        with closing(destination.connect()) as connection:
            connection.remove(keys)
        removals.removed(keys)
        count += len(keys)
    return count


def is_drastic(removals: int, documents: int) -> bool:
    return 0 < removals == documents or removals > max(documents / 2, _ALWAYS_FINE)
