"""A run's failed jobs, by node and cause. The dialog is open while the address has `failures=RUN`."""

from dataclasses import dataclass
from typing import Any

import reflex as rx

from pipeline_studio.common.errors import NotFound
from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.feeds import feed_status, run_history
from pipeline_studio.services.jobs import lookup
from pipeline_studio.web.pages.shared.components import UrlDialog, UrlLink
from pipeline_studio.web.pages.shared.layout import live
from pipeline_studio.web.pages.shared.state import Address, PageState

_JOBS_AT_FIRST, _MAX_JOBS = 5, 1_000


@dataclass
class FailedLine:
    key: str
    title: str
    reason: str  # if it differs from the group's
    editor: str


@dataclass
class Group:
    heading: str
    reason: str
    jobs: list[FailedLine]
    more: str
    more_link: str


class FailuresState(PageState, rx.State):
    view: list[Group] = []

    def _read(self, address: Address) -> list[Group]:
        if not (run_id := address.number("failures")):
            return []
        view, groups, is_whole = feed_status.get_feed(address.id), [], address.number("whole") == run_id
        if run_history.get_run(run_id).feed_id != view.feed.id:
            raise NotFound("This run is not in the push log")
        for group in feed_status.failure_groups(run_id, _MAX_JOBS if is_whole else _JOBS_AT_FIRST):
            job_ids = lookup.stored_ids(view.plan, [each.key for each in group.jobs])
            jobs = [
                FailedLine(
                    key=each.key,
                    title=each.title or "Job with no title",
                    reason="" if each.reason == group.reason else each.reason,
                    editor=lookup.editor_link(view.feed, job_ids.get(each.key)),
                )
                for each in group.jobs
            ]
            heading = counted(group.count, "job") + (f" at “{group.node}”" if group.node else "")
            more = f"{group.count - len(jobs):,} more" if jobs and group.count > len(jobs) else ""
            groups.append(Group(heading, group.reason, jobs, more, "" if is_whole else address.changed(whole=run_id)))
        return groups


def failures_dialog() -> Any:
    groups = rx.el.div(rx.foreach(FailuresState.view, _group), class_name="stack")
    return UrlDialog.create(
        live(FailuresState, groups, milliseconds=0, is_exact=True),
        param="failures",
        heading="Failed jobs",
        description="A failed job keeps its earlier document. It runs again when it changes, or on Retry failed.",
    )


def _group(group: Group) -> Any:
    more = rx.cond(
        group.more_link,
        UrlLink.create(f"Show {group.more}", href=group.more_link),
        rx.el.p(f"Find {group.more} on the Jobs page.", class_name="muted small"),
    )
    return rx.el.section(
        rx.el.h2(group.heading),
        rx.el.p(group.reason, class_name="error-text small"),
        rx.el.ul(rx.foreach(group.jobs, _failed_job), class_name="job-list"),
        rx.cond(group.more, more),
        class_name="failure-group",
    )


def _failed_job(job: FailedLine) -> Any:
    name = rx.el.div(rx.el.bdi(job.title), " ", rx.el.span(job.key, class_name="muted small"), class_name="clipped")
    link = rx.el.a("Open in the editor", href=job.editor, class_name="text-button small")
    return rx.el.li(
        rx.el.div(name, rx.cond(job.editor, link), class_name="spread"),
        rx.cond(job.reason, rx.el.p(job.reason, class_name="muted small")),
    )
