"""Removes the documents of jobs that are gone or filtered, unless so many would go that the user must agree."""

from collections.abc import Sequence
from contextlib import closing

from pipeline_studio.common.text.wording import counted
from pipeline_studio.destinations.base import Connection, Destination, Limits
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.store import catalog
from pipeline_studio.store.database import writing
from pipeline_studio.store.ledger import Ledger
from pipeline_studio.store.ledger.removals import Removals
from pipeline_studio.store.tables import Feed
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.report import Report

_SMALL_REMOVAL = 10


def remove(plan: Plan, connection: Connection, limits: Limits, report: Report, allow_all: bool) -> str:
    """Returns what is held back, if anything is."""
    removals, run = Removals(plan.ledger), report.run
    removals.tidy()
    held, held_sources = 0, None
    if removals.is_any_due():  # this spares a first sync several passes over its ledger
        for source in plan.sources:
            if SOURCE_TYPES[source.type].is_told_of_deletions:
                removals.allow_if_few(source.id, _SMALL_REMOVAL)
        held_sources = [] if allow_all else _sources_to_hold(removals, plan, run.id)
        held = 0 if held_sources == [] else removals.hold(run.id, held_sources)
        make_removals(removals, connection, limits, report, held_sources)
    if not held:
        if run.scope != "edits":
            with writing() as session:
                catalog.by_id(session, Feed, plan.feed.id).settled_run = run.id
        return ""
    names = " and ".join(f"“{source.name}”" for source in plan.sources if source.id in (held_sources or ()))
    why = f", most of those from {names}" if names else ""
    return f"This sync would remove {counted(held, 'document')}{why}, so it waits for you to allow that"


def _sources_to_hold(removals: Removals, plan: Plan, run_id: int) -> list[int] | None:
    """None if all of the feed's removals must wait."""
    # Documents written by held or interrupted runs must not water the share down, so it is
    # also measured against what the feed had when it last got through its removals.
    runs = {run_id - 1, plan.feed.settled_run or run_id - 1}
    if any(is_drastic(*removals.share(each)) for each in runs):
        return None
    losing = removals.sources_losing(_SMALL_REMOVAL)
    return [source for source in losing if any(_is_majority(*removals.share(each, source)) for each in runs)]


def make_removals(
    removals: Removals, connection: Connection, limits: Limits, report: Report, held_sources: Sequence[int] | None = ()
) -> None:
    for keys in removals.due(limits.batch_documents, held_sources):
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
    return 0 < removals == documents or _is_majority(removals, documents)


def _is_majority(removals: int, documents: int) -> bool:
    return removals > max(documents / 2, _SMALL_REMOVAL)
