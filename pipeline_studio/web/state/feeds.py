"""The feed list."""

from asyncio import to_thread
from dataclasses import dataclass
from typing import Any

import reflex as rx

from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.services.admin import demo
from pipeline_studio.services.feeds import feed_status
from pipeline_studio.sync.schedule.timing import is_paused
from pipeline_studio.web.wording import schedule_text, status_of, when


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


def feed_line(view: feed_status.FeedView) -> FeedLine:
    feed, run = view.feed, view.runs[0] if view.runs else None
    stops = [
        " + ".join(source.name for source in view.plan.sources),
        view.pipeline_name,
        DESTINATION_TYPES[feed.destination_type].label,
    ]
    status, color = ("Paused", "red") if is_paused(feed) else status_of(run)
    if feed.is_paused_by_user and not (run and run.status == "running"):
        status, color = "Paused", "gray"
    return FeedLine(
        feed.id,
        feed.name,
        " → ".join(filter(None, stops)),
        schedule_text(feed.every_minutes),
        status,
        color,
        when(run.started_at) if run else "",
        " ".join(feed.troubles.values()) or (run.message if run and run.status == "failed" else ""),
    )


class FeedsState(rx.State):
    lines: list[FeedLine] = []
    troubled: list[FeedLine] = []
    is_loaded: bool = False
    demo_feed: int = 0
    demo_pipeline: int = 0

    @rx.event
    async def load(self) -> None:
        views = await to_thread(feed_status.list_feeds)
        demo_feed = (await to_thread(demo.demo_ids)).get("feed")
        intact = [view.feed for view in views if view.feed.id == demo_feed and view.feed.destination_type == "builtin"]
        self.demo_feed, self.demo_pipeline = (intact[0].id, intact[0].pipeline_id or 0) if intact else (0, 0)
        self.lines, self.is_loaded = [feed_line(view) for view in views], True
        self.troubled = [line for line in self.lines if line.trouble]

    @rx.event
    async def remove_demo(self) -> Any:
        await to_thread(demo.delete_demo)
        return FeedsState.load
