"""The list of sources."""

from typing import Any

import reflex as rx

from pipeline_studio.services.sources import source_setup
from pipeline_studio.web.pages.shared.components import tsx
from pipeline_studio.web.pages.shared.layout import (
    empty_state,
    frame,
    header,
    link_button,
    links,
    live,
    row_action,
    row_link,
    table,
)
from pipeline_studio.web.pages.shared.state import Address, PageState
from pipeline_studio.web.pages.sources.line import READ, SourceLine, line_of, spending


class SourcesState(PageState, rx.State):
    view: list[SourceLine] = []

    def _read(self, address: Address) -> list[SourceLine]:
        return [line_of(view) for view in source_setup.list_sources()]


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
            rx.el.a(line.name, href=f"/sources/{line.id}", class_name="row-title"),
            rx.el.div(line.origin, class_name="muted small clipped"),
            rx.el.div(line.error, class_name="small error-text"),
            rx.cond(
                line.failures,
                rx.el.a(line.failures, href=f"/sources/{line.id}?tab=failed", class_name="small text-button"),
            ),
            spending(line),
        ),
        rx.el.td(line.jobs, class_name="number"),
        rx.el.td(line.read, class_name="muted"),
        rx.el.td(links(line.feeds, "No feed")),
        rx.el.td(
            rx.el.div(
                rx.cond(
                    line.is_posted_to,
                    row_link("webhook", f"How to post to {line.name}", f"/sources?webhook={line.id}"),
                ),
                rx.cond(
                    line.can_be_read,
                    row_action(
                        READ, "refresh-cw", f"Read {line.name} now", params=params, working=f"Reading {line.name}"
                    ),
                ),
                row_link("pencil", f"Edit {line.name}", f"/sources?edit={line.id}"),
                row_action("DELETE /sources/{source_id}", "trash-2", f"Delete {line.name}", params=params),
                class_name="row-actions",
            )
        ),
        key=line.id,
    )
