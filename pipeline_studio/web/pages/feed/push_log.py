"""A feed's runs: a line each, and a bar each."""

from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.feeds.run_history import runs_of
from pipeline_studio.services.types import Run, now
from pipeline_studio.services.wording import ai_text, duration_text, when
from pipeline_studio.web.pages.feed.card import card, is_busy
from pipeline_studio.web.pages.shared.components import UrlLink
from pipeline_studio.web.pages.shared.feed_line import status_of
from pipeline_studio.web.pages.shared.layout import badge, empty_state, live, table
from pipeline_studio.web.pages.shared.state import Address, PageState

_COLUMNS = ("Jobs", "Written", "Unchanged", "Filtered", "Failed", "Removed")
_CHARTED_COUNTS = ("written", "removed", "failed")
_RUNS_CHARTED, _RUNS_AT_FIRST, _MORE_RUNS = 48, 10, 50


@dataclass
class RunLine:
    started: str
    exact_start: str
    status: str
    color: str
    counts: list[str]
    message: str
    failures_link: str


@dataclass
class Bar:
    label: str
    status: str
    heights: list[str]  # of the charted counts


@dataclass
class PushLog:
    runs: list[RunLine] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    tallest: str = ""
    older_link: str = ""


class PushLogState(PageState, rx.State):
    view: PushLog = PushLog()

    def _read(self, address: Address) -> PushLog:
        shown = address.number("runs") or _RUNS_AT_FIRST
        runs = runs_of(address.id, max(shown + 1, _RUNS_CHARTED), 0)
        charted = runs[:_RUNS_CHARTED][::-1]
        tallest = max((run.written + run.removed + run.failed for run in charted), default=0)
        return PushLog(
            [_line(run, address) for run in runs[:shown]],
            [_bar_of(run, tallest) for run in charted],
            f"{tallest:,}",
            address.changed(runs=shown + _MORE_RUNS) if len(runs) > shown else "",
        )


def _line(run: Run, address: Address) -> RunLine:
    end = run.finished_at or (now() if run.status == "running" else None)
    started = when(run.started_at) + (f" · {duration_text((end - run.started_at).total_seconds())}" if end else "")
    counts = (
        run.jobs or run.read,
        run.written,
        run.unchanged,
        run.filtered,
        run.failed + run.still_failed,
        run.removed,
    )
    merged = f"{counted(run.merged, 'duplicate')} merged." if run.merged else ""
    message = " ".join(filter(None, (run.message, merged, ai_text(run.spent))))
    link = address.changed(failures=run.id) if run.failed else ""
    return RunLine(started, _start(run), *status_of(run), [f"{count:,}" for count in counts], message, link)


def _bar_of(run: Run, tallest: int) -> Bar:
    counts = {name: getattr(run, name) for name in _CHARTED_COUNTS}
    text = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    heights = [f"max(3px, {count / tallest:.1%})" if count else "0" for count in counts.values()]
    return Bar(f"{_start(run)}. {status_of(run)[0]}: {text}", run.status, heights)


def _start(run: Run) -> str:
    return f"{run.started_at:%Y-%m-%d %H:%M:%S} UTC"


view = PushLogState.view


def push_log() -> Any:
    content = rx.el.section(
        rx.el.h2("Push log"),
        rx.cond(view.runs.length() > 1, _chart()),
        rx.cond(
            view.runs,
            table(["Sync", *_COLUMNS], rx.foreach(view.runs, _run), numeric=_COLUMNS),
            empty_state("history", "Nothing has been pushed yet", "Press Sync now to send the first jobs."),
        ),
        rx.cond(view.older_link, UrlLink.create("Show older syncs", href=view.older_link)),
        class_name="stack tight push-log",
        aria_label="Push log",
    )
    return live(PushLogState, content, milliseconds=rx.cond(is_busy, 1000, 30_000), refresh_key=card.changes)


def _chart() -> Any:
    legend = (rx.el.span(rx.el.i(data_count=name), name.title()) for name in _CHARTED_COUNTS)
    return rx.el.div(
        rx.el.div(
            rx.el.span(f"Jobs in each sync, up to {view.tallest}"),
            rx.el.div(*legend, class_name="legend"),
            class_name="spread muted small",
        ),
        rx.el.div(
            rx.foreach(view.bars, _bar),
            class_name="bars",
            role="img",
            aria_label="Jobs written, removed and failed in each of the latest syncs",
        ),
        class_name="card chart",
    )


def _bar(bar: Bar) -> Any:
    parts = (rx.el.i(data_count=name, style={"height": bar.heights[at]}) for at, name in enumerate(_CHARTED_COUNTS))
    return rx.el.div(*parts, title=bar.label, data_status=bar.status)


def _run(run: RunLine) -> Any:
    return rx.fragment(
        rx.el.tr(
            rx.el.td(
                badge(run.status, run.color),
                rx.el.div(run.started, title=run.exact_start, class_name="muted small"),
            ),
            rx.foreach(
                run.counts, lambda count: rx.el.td(count, class_name=rx.cond(count == "0", "number muted", "number"))
            ),
        ),
        rx.cond(
            run.message,
            rx.el.tr(
                rx.el.td(
                    run.message,
                    " ",
                    rx.cond(run.failures_link, UrlLink.create("See the failed jobs", href=run.failures_link)),
                    col_span=len(_COLUMNS) + 1,
                ),
                class_name="remark",
            ),
        ),
    )
