"""Pages show a feed's jobs as they are now. A little catching up is done at once, and much of it in the background."""

import threading
from contextlib import suppress

from pipeline_studio.common.errors import AlreadySyncing, NotFound
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed
from pipeline_studio.sync.overlay import summaries
from pipeline_studio.sync.overlay.refresh import QUICK_JOBS, refresh, refresh_if_quick
from pipeline_studio.sync.plan import Plan

_threads: dict[int, threading.Thread] = {}
_starting = threading.Lock()


def fresh_plan(feed_id: int) -> Plan:
    with reading() as session:
        plan = Plan.of(session, catalog.by_id(session, Feed, feed_id))
    if is_catching_up(feed_id):
        return plan
    with reading() as session:
        missing = summaries.count_missing(session, plan.ledger.source_ids, QUICK_JOBS + 1)
    if 0 < missing <= QUICK_JOBS:
        with suppress(AlreadySyncing):
            summaries.update(plan.ledger.source_ids, wait_seconds=1)
    if missing > QUICK_JOBS or not refresh_if_quick(plan):
        with _starting:
            if not is_catching_up(feed_id):
                _threads[feed_id] = threading.Thread(target=_catch_up, args=(plan,), daemon=True)
                _threads[feed_id].start()
    return plan


def is_catching_up(feed_id: int) -> bool:
    """If so, lists may lack some jobs."""
    return feed_id in _threads and _threads[feed_id].is_alive()


def _catch_up(plan: Plan) -> None:
    with suppress(NotFound):
        summaries.update(plan.ledger.source_ids)
        refresh(plan)
