"""Figures for Prometheus. Syncs run in other processes, so all come from the database, and none from a row per job."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from prometheus_client.metrics_core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from pipeline_studio.store import catalog, spending
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed, Run, SourceRow

_STATUSES = ("succeeded", "partial", "held", "cancelled", "failed")
_OUTCOMES = ("read", "unchanged", "filtered", "written", "removed", "failed")

_Sample = tuple[tuple[str, ...], float | datetime | None]


class StoredMetrics(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        with reading() as session:
            feeds, sources = catalog.every(session, Feed), catalog.every(session, SourceRow)
            running = set(session.exec(select(Run.feed_id).where(Run.status == "running")))
            last = _latest_runs(session, col(Run.status) != "running")
            last_good = _latest_runs(session, col(Run.status).in_(("succeeded", "partial")))
            left = {feed.name: spending.budget_left(session.connection(), feed.id) for feed in feeds}

        def of_feeds(name: str, meaning: str, samples: Iterable[_Sample], *labels: str) -> GaugeMetricFamily:
            return _gauge(f"feed_{name}", meaning, samples, "feed", *labels)

        yield of_feeds("syncing", "1 while a sync runs", (((each.name,), each.id in running) for each in feeds))
        yield of_feeds("paused", "1 if a user paused it", (((each.name,), each.is_paused_by_user) for each in feeds))
        yield of_feeds(
            "troubles", "How many things need attention", (((each.name,), len(each.troubles)) for each in feeds)
        )
        yield of_feeds(
            "last_sync_status",
            "1 for the status of the last sync that ended",
            (((name, status), run.status == status) for name, run in last.items() for status in _STATUSES),
            "status",
        )
        yield of_feeds(
            "last_sync_jobs",
            "The counts of that sync",
            (((name, outcome), getattr(run, outcome)) for name, run in last.items() for outcome in _OUTCOMES),
            "outcome",
        )
        yield of_feeds(
            "last_sync_duration_seconds",
            "How long it took",
            (
                ((name,), (run.finished_at - run.started_at).total_seconds())
                for name, run in last.items()
                if run.finished_at
            ),
        )
        yield of_feeds(
            "last_success_timestamp_seconds",
            "When a sync last ended as succeeded or partial; 0 if none has",
            (((each.name,), last_good[each.name].finished_at if each.name in last_good else 0) for each in feeds),
        )
        yield of_feeds(
            "next_sync_timestamp_seconds", "When a sync is due", (((each.name,), each.next_run_at) for each in feeds)
        )
        yield of_feeds(
            "ai_spent_dollars",
            "This month's AI spend",
            (((each.name,), round(each.ai_budget - left[each.name], 10)) for each in feeds),
        )
        yield of_feeds("ai_budget_dollars", "The monthly AI budget", (((each.name,), each.ai_budget) for each in feeds))
        yield _gauge("source_jobs", "Jobs stored", (((each.name,), each.job_count) for each in sources), "source")
        yield _gauge(
            "source_failing",
            "1 if the last read failed",
            (((each.name,), bool(each.error)) for each in sources),
            "source",
        )


def _latest_runs(session: Session, condition: ColumnElement[bool]) -> dict[str, Run]:
    """By the feed's name."""
    newest = select(Run.id).where(Run.feed_id == Feed.id, condition).order_by(col(Run.id).desc()).limit(1)
    query = select(Feed.name, Run).join(Run, col(Run.id) == newest.correlate(Feed).scalar_subquery())
    return {name: run for name, run in session.exec(query)}  # noqa: C416  dict() would take the result for a mapping


def _gauge(name: str, meaning: str, samples: Iterable[_Sample], *labels: str) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"pipeline_studio_{name}", meaning, labels=labels)
    for values, value in samples:
        if value is not None:
            family.add_metric(values, value.timestamp() if isinstance(value, datetime) else value)
    return family
