"""Removes the documents of jobs that are gone or filtered, unless so many would go that the user must agree."""

from pipeline_studio.destinations.base import Connection, Limits
from pipeline_studio.store import catalog
from pipeline_studio.store.database import writing
from pipeline_studio.store.ledger import Ledger
from pipeline_studio.store.tables import Feed
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.report import Report

_ALWAYS_FINE = 10


def remove(plan: Plan, connection: Connection, limits: Limits, report: Report, allow_all: bool) -> int:
    """Returns how many removals were held back."""
    ledger, run = plan.ledger, report.run
    ledger.tidy()
    # Documents written by held or interrupted runs must not water the share down, so it is
    # also measured against what the feed had when it last got through its removals.
    shares = (ledger.removal_share(up_to_run) for up_to_run in {run.id - 1, plan.feed.settled_run} - {0})
    held = ledger.hold_removals(run.id) if not allow_all and any(is_drastic(*share) for share in shares) else 0
    make_removals(ledger, connection, limits, report, only_confirmed=bool(held))
    if not held:
        with writing() as session:
            catalog.by_id(session, Feed, plan.feed.id).settled_run = run.id
    return held


def make_removals(ledger: Ledger, connection: Connection, limits: Limits, report: Report, only_confirmed: bool) -> None:
    for keys in ledger.removals(limits.batch_documents, only_confirmed):
        connection.remove(keys)
        ledger.removed(keys)
        report.run.removed += len(keys)
        report.progress()


def is_drastic(removals: int, documents: int) -> bool:
    return 0 < removals == documents or removals > max(documents / 2, _ALWAYS_FINE)
