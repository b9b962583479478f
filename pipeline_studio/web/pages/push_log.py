from typing import Any

import reflex as rx

from pipeline_studio.web.layout import badge, empty_state, table
from pipeline_studio.web.run_lines import CHARTED_COUNTS, RUN_COUNTS, Bar, RunLine
from pipeline_studio.web.state.failures import FailedJob, FailuresState, Group
from pipeline_studio.web.state.feed import FeedState


def push_log() -> Any:
    counts = tuple(name.title() for name in RUN_COUNTS)
    older = rx.button("Show older syncs", on_click=FeedState.show_older_runs, variant="soft", color_scheme="gray")
    return rx.el.section(
        rx.el.h2("Push log"),
        rx.cond(FeedState.runs.length() > 1, _chart()),
        rx.cond(
            FeedState.runs,
            table(["Sync", *counts], rx.foreach(FeedState.runs, _run), numeric=counts),
            empty_state("history", "Nothing has been pushed yet", "Press Sync now to send the first jobs."),
        ),
        rx.cond(FeedState.has_older_runs, older),
        _failures_dialog(),
        class_name="stack tight push-log",
        aria_label="Push log",
    )


def _chart() -> Any:
    legend = (rx.el.span(rx.el.i(data_count=name), name.title()) for name in CHARTED_COUNTS)
    return rx.el.div(
        rx.el.div(
            rx.el.span(f"Jobs in each sync, up to {FeedState.chart.tallest}"),
            rx.el.div(*legend, class_name="legend"),
            class_name="spread muted small",
        ),
        rx.el.div(
            rx.foreach(FeedState.chart.bars, _bar),
            class_name="bars",
            role="img",
            aria_label="Jobs written, removed and failed in each of the latest syncs",
        ),
        class_name="card chart",
    )


def _bar(bar: Bar) -> Any:
    parts = (rx.el.i(data_count=name, style={"height": bar.heights[at]}) for at, name in enumerate(CHARTED_COUNTS))
    return rx.el.div(*parts, title=bar.label, data_status=bar.status)


def see_failures(run_id: Any) -> Any:
    return rx.el.button("See the failed jobs", on_click=FailuresState.show(run_id), class_name="text-button")


def _run(run: RunLine) -> Any:
    return rx.fragment(
        rx.el.tr(
            rx.el.td(
                badge(run.status, run.color),
                rx.el.div(f"{run.started} · {run.took}", title=run.exact_start, class_name="muted small"),
            ),
            rx.foreach(
                run.counts, lambda count: rx.el.td(count, class_name=rx.cond(count == "0", "number muted", "number"))
            ),
        ),
        rx.cond(
            run.message,
            rx.el.tr(
                rx.el.td(run.message, " ", rx.cond(run.failed, see_failures(run.id)), col_span=len(RUN_COUNTS) + 1),
                class_name="remark",
            ),
        ),
    )


def _failures_dialog() -> Any:
    return rx.dialog.root(
        rx.dialog.content(
            rx.dialog.title("Failed jobs"),
            rx.dialog.description(
                "A failed job keeps its earlier document. It runs again when it changes, or on Retry failed.",
                size="2",
                margin_bottom="16px",
            ),
            rx.el.div(rx.foreach(FailuresState.groups, _group), class_name="stack"),
            rx.el.div(
                rx.dialog.close(rx.button("Close", variant="soft", color_scheme="gray")), class_name="dialog-actions"
            ),
            max_width="760px",
        ),
        open=FailuresState.groups.length() > 0,
        on_open_change=FailuresState.close,
    )


def _group(group: Group) -> Any:
    more = rx.cond(
        FailuresState.is_whole,
        rx.el.p(f"Find {group.more} under “Where is this job?”.", class_name="muted small"),
        rx.el.button(f"Show {group.more}", on_click=FailuresState.show_all, class_name="text-button small"),
    )
    return rx.el.section(
        rx.el.h2(group.heading),
        rx.el.p(group.reason, class_name="error-text small"),
        rx.el.ul(rx.foreach(group.jobs, _failed_job), class_name="job-list"),
        rx.cond(group.more, more),
        class_name="failure-group",
    )


def _failed_job(job: FailedJob) -> Any:
    name = rx.el.div(rx.el.bdi(job.title), " ", rx.el.span(job.key, class_name="muted small"), class_name="clipped")
    link = rx.el.a("Open in the editor", href=job.editor, on_click=FailuresState.close, class_name="text-button small")
    return rx.el.li(
        rx.el.div(name, rx.cond(job.editor, link), class_name="spread"),
        rx.cond(job.reason, rx.el.p(job.reason, class_name="muted small")),
    )
