"""What about a feed needs its owner's attention. The overview shows it, and the alert webhook is told."""

from typing import NamedTuple

from sqlalchemy import func, select
from sqlmodel import Session

from pipeline_studio.common.text.wording import counted
from pipeline_studio.store import catalog
from pipeline_studio.store.ledger import row
from pipeline_studio.store.tables import Feed, HoldKind, Run
from pipeline_studio.sync.schedule import timing

_SPIKE_JOBS, _SPIKE_SHARE = 10, 0.1
_READS_UNTIL_FAILING = 3
_PARTS_NAMED = 3


class Ending(NamedTuple):
    run: Run
    holds: dict[HoldKind, str]
    stop: str = ""  # an error that only the user can fix
    is_complete: bool = False  # else the run says nothing about the troubles that it did not get to


def note_troubles(session: Session, feed: Feed, ending: Ending) -> None:
    run = ending.run
    is_complete = ending.is_complete and run.scope != "edits"
    # A hold stays until a sync has looked at its cause again.
    kept = {
        kind: text for kind, text in feed.holds.items() if not is_complete or (kind, run.scope) == ("scan", "stored")
    }
    feed.holds = kept | ending.holds
    before = {} if is_complete else feed.troubles
    troubles = {
        "paused": f"It paused after its retries. {run.message}" if timing.is_paused(feed) else "",
        "stopped": ending.stop or before.get("stopped"),
        "held": " ".join(feed.holds.values()) or before.get("held"),
        "failures": _spike(session, feed, run, is_complete),
        "source": _failing_sources(session, feed),
    }
    feed.troubles = {kind: text for kind, text in troubles.items() if text}


def _spike(session: Session, feed: Feed, run: Run, is_complete: bool) -> str:
    """It begins with a run in which many jobs fail, and lasts until the feed is about back where it was."""
    is_spike = run.failed >= max(_SPIKE_JOBS, _SPIKE_SHARE * run.done)
    if not is_spike and feed.failed_before_spike is None:
        return ""
    query = select(func.count()).where(row.feed_id == feed.id, ~row.of_rebuild, row.state == "failed")
    failed = session.connection().scalar(query) or 0
    if feed.failed_before_spike is None:
        feed.failed_before_spike = max(failed - run.failed, 0)
    elif is_complete and not is_spike and failed < feed.failed_before_spike + _SPIKE_JOBS:
        feed.failed_before_spike = None
        return ""
    if not is_spike:
        return feed.troubles.get("failures", "")
    node, reason, _ = max(run.causes, key=lambda cause: cause[-1])
    return f"{counted(run.failed, 'job')} failed in one sync, most of them at “{node}”: {reason.rstrip('.')}."


def _failing_sources(session: Session, feed: Feed) -> str:
    failing = [
        _sentence(part or f"Source “{source.name}”", state["reads"], state["reason"])
        for source in catalog.sources_of(session, feed.id)
        for part, state in source.failing.items()
        if state["reads"] >= _READS_UNTIL_FAILING
    ]
    more = len(failing) - _PARTS_NAMED
    return " ".join(failing[:_PARTS_NAMED]) + (f" So have {more:,} more." if more > 0 else "")


def _sentence(name: str, reads: int, reason: str) -> str:
    return f"{name} has failed {reads:,} reads in a row: {reason.rstrip('.')}."
