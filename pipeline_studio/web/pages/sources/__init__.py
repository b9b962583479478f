from dataclasses import dataclass
from typing import Any

import reflex as rx

from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.sources import source_setup
from pipeline_studio.services.wording import when
from pipeline_studio.web.pages.shared.components import tsx
from pipeline_studio.web.pages.shared.layout import (
    action,
    empty_state,
    frame,
    header,
    link_button,
    links,
    live,
    notice,
    row_action,
    row_link,
    table,
)
from pipeline_studio.web.pages.shared.state import Address, Link, PageState

_READ = "POST /sources/{source_id}/read"


@dataclass
class SourceLine:
    id: int
    name: str
    origin: str
    jobs: str
    read: str
    error: str
    feeds: list[Link]
    is_posted_to: bool
    is_unpriced: bool
    question: str


class SourcesState(PageState, rx.State):
    view: list[SourceLine] = []

    def _read(self, address: Address) -> list[SourceLine]:
        return [_line(view) for view in source_setup.list_sources()]


def _line(view: source_setup.SourceView) -> SourceLine:
    row, so_far = view.row, view.records_read
    failures = f"{counted(row.failed_count, 'record')} could not be used." if row.failed_count else ""
    return SourceLine(
        id=row.id,
        name=row.name,
        origin=f"{view.source.label}: {view.source.origin()}",
        jobs=f"{row.job_count:,}",
        read=when(row.fetched_at) if so_far is None else f"Reading: {counted(so_far, 'record')}",
        error=row.error or failures,
        feeds=[Link(feed.name, f"/feeds/{feed.id}") for feed in view.feeds],
        is_posted_to=view.source.is_told_of_deletions,
        is_unpriced=view.is_unpriced,
        question=view.question,
    )


def source_list() -> Any:
    advice = "Upload a file of job postings, or connect a URL, job boards, Jobo or your own system."
    sources = rx.cond(
        SourcesState.view,
        table(["Source", "Jobs", "Last read", "Read by", ""], rx.foreach(SourcesState.view, _row), numeric=("Jobs",)),
        empty_state(
            "database", "No sources yet", advice, link_button("Add your first source", "/sources?edit=new", "plus")
        ),
    )
    return frame(
        "/sources",
        header("Sources", "Where your job postings come from.", link_button("Add source", "/sources?edit=new", "plus")),
        live(SourcesState, sources),
        tsx("sources/SourceDialog", "SourceDialog"),
    )


def _row(line: SourceLine) -> Any:
    params = {"source_id": line.id}
    return rx.el.tr(
        rx.el.td(
            rx.el.div(line.name, class_name="row-title"),
            rx.el.div(line.origin, class_name="muted small clipped"),
            rx.el.div(line.error, class_name="small error-text"),
            _spending(line),
        ),
        rx.el.td(line.jobs, class_name="number"),
        rx.el.td(line.read, class_name="muted"),
        rx.el.td(links(line.feeds, "No feed")),
        rx.el.td(
            rx.el.div(
                rx.cond(
                    line.is_posted_to,
                    row_link("webhook", f"How to post to {line.name}", f"/sources?webhook={line.id}"),
                    row_action(
                        _READ, "refresh-cw", f"Read {line.name} now", params=params, working=f"Reading {line.name}"
                    ),
                ),
                row_link("pencil", f"Edit {line.name}", f"/sources?edit={line.id}"),
                row_action("DELETE /sources/{source_id}", "trash-2", f"Delete {line.name}", params=params),
                class_name="row-actions",
            )
        ),
        key=line.id,
    )


def _spending(line: SourceLine) -> Any:
    reading = {"params": {"source_id": line.id}, "working": f"Reading {line.name}", "look": "main"}
    approve = action(
        "POST /sources/{source_id}/approval", "Approve and read", body={"question": line.question}, **reading
    )
    estimate = notice(
        "indigo",
        "Jobo gives its estimate with a first job, which costs up to 3 credits. "
        "The scan then waits for your approval, unless it is within the source’s backfill limit.",
        action(_READ, "Get the estimate", **reading),
    )
    shown = rx.cond(line.question, notice("amber", f"{line.question}.", approve), estimate)
    return rx.cond(line.is_unpriced | (line.question != ""), rx.el.div(shown, margin_top="8px", max_width="480px"))
