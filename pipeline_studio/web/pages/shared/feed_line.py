"""A feed and its runs in a few words."""

from dataclasses import dataclass

from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.feeds.feed_status import FeedView
from pipeline_studio.services.types import Run
from pipeline_studio.services.wording import schedule_text, when

_SOURCES_NAMED = 3
_STATUSES = {
    "running": ("Syncing", "indigo"),
    "succeeded": ("Succeeded", "green"),
    "partial": ("Some jobs failed", "amber"),
    "held": ("Held", "amber"),
    "cancelled": ("Cancelled", "gray"),
    "failed": ("Failed", "red"),
}


@dataclass
class FeedLine:
    id: int = 0
    name: str = ""
    route: str = ""
    schedule: str = ""
    status: str = ""
    color: str = "gray"
    last_sync: str = ""
    trouble: str = ""


def status_of(run: Run | None) -> tuple[str, str]:
    """As a label and a colour."""
    if run and run.status == "succeeded" and run.still_failed:
        return "Some jobs still fail", "amber"
    return _STATUSES[run.status] if run else ("Not synced yet", "gray")


def is_trouble_outdated(view: FeedView) -> bool:
    """Whether the last sync ran into an error or the budget, and the settings have changed since."""
    run = view.runs[0] if view.runs else None
    return bool(run and (run.status == "failed" or "budget" in run.holds) and view.plan.is_changed_since(run))


def feed_line(view: FeedView) -> FeedLine:
    feed, run, names = view.feed, view.runs[0] if view.runs else None, [each.name for each in view.plan.sources]
    sources = " + ".join(names) if len(names) <= _SOURCES_NAMED else counted(len(names), "source")
    status, color = ("Paused", "red") if view.is_out_of_retries else status_of(run)
    if feed.is_paused_by_user and not (run and run.status == "running"):
        status, color = "Paused", "gray"
    trouble = " ".join(feed.troubles.values()) or (run.message if run and run.status == "failed" else "")
    return FeedLine(
        feed.id,
        feed.name,
        " → ".join(filter(None, (sources, view.pipeline_name, view.destination.label))),
        schedule_text(feed.every_minutes),
        status,
        color,
        when(run.started_at) if run else "",
        "Its settings have changed since its last sync, which did not succeed."
        if is_trouble_outdated(view)
        else trouble,
    )
