"""A run's failed jobs, by node and cause."""

from asyncio import to_thread
from dataclasses import dataclass

import reflex as rx

from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.feeds import feed_status
from pipeline_studio.services.jobs import lookup
from pipeline_studio.store.tables import Feed
from pipeline_studio.sync.report import FAILURES_KEPT
from pipeline_studio.web.state.base import id_in_path

_JOBS_AT_FIRST = 5


@dataclass
class FailedJob:
    key: str
    title: str
    reason: str  # if it is not the group's, word for word
    editor: str


@dataclass
class Group:
    heading: str
    reason: str
    jobs: list[FailedJob]
    more: str


def editor_link(feed: Feed, job_id: int | None) -> str:
    return f"/pipelines/{feed.pipeline_id}?scope=feed-{feed.id}&job={job_id}" if feed.pipeline_id and job_id else ""


def _groups(feed_id: int, run_id: int, jobs_each: int) -> list[Group]:
    view, groups = feed_status.get_feed(feed_id), []
    for group in feed_status.failure_groups(run_id, jobs_each):
        job_ids = lookup.stored_ids(view.plan, [each.key for each in group.jobs])
        jobs = [
            FailedJob(
                key=each.key,
                title=each.title or "Job with no title",
                reason="" if each.reason == group.reason else each.reason,
                editor=editor_link(view.feed, job_ids.get(each.key)),
            )
            for each in group.jobs
        ]
        heading = counted(group.count, "job") + (f" at “{group.node}”" if group.node else "")
        more = group.count - len(jobs)
        groups.append(Group(heading, group.reason, jobs, f"{more:,} more" if more and jobs else ""))
    return groups


class FailuresState(rx.State):
    groups: list[Group] = []
    is_whole: bool = False
    _run_id: int = 0

    @rx.event
    async def show(self, run_id: int) -> None:
        self._run_id, self.is_whole = run_id, False
        self.groups = await to_thread(_groups, id_in_path(self), run_id, _JOBS_AT_FIRST)

    @rx.event
    async def show_all(self) -> None:
        self.groups, self.is_whole = await to_thread(_groups, id_in_path(self), self._run_id, FAILURES_KEPT), True

    @rx.event
    def close(self) -> None:
        self.groups = []
