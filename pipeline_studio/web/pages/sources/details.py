"""One source's page."""

from typing import Any

import reflex as rx

from pipeline_studio.services.sources.source_details import FieldRate
from pipeline_studio.web.pages.shared.components import UrlChoice, UrlDialog, UrlLink, UrlSearchBox, tsx
from pipeline_studio.web.pages.shared.layout import (
    action,
    empty_state,
    frame,
    header,
    link_button,
    links,
    live,
    notice,
    table,
)
from pipeline_studio.web.pages.sources.line import READ, spending
from pipeline_studio.web.pages.sources.state import TABS, FailureLine, JobLine, ReadLine, SourceState, StoredJobState

view = SourceState.view
line = view.line
_COUNTS = ("Records", "Failed", "Jobs after")


def source_page() -> Any:
    back = link_button("Go to the sources", "/sources")
    tabs = UrlChoice.create(param="tab", label="Show", options=TABS, as_tabs=True)
    content = rx.match(view.tab, ("fields", _fields()), ("failed", _failures()), ("reads", _reads()), _jobs())
    return frame(
        "/sources",
        live(
            SourceState,
            header(line.name, line.origin, *_buttons(), back=("Sources", "/sources")),
            _summary(),
            rx.el.div(tabs, rx.cond(view.tab == "", _search()), class_name="actions"),
            content,
            milliseconds=rx.cond(view.is_reading, 1000, 5000),
            missing=empty_state("database", "This source no longer exists", "It may have been deleted.", back),
        ),
        UrlDialog.create(
            live(StoredJobState, _json(), milliseconds=0, is_exact=True),
            param="job",
            heading="Stored job",
            description="As the source gave it, before any edit or pipeline.",
        ),
        tsx("sources/SourceDialog", "SourceDialog"),
    )


def _json() -> Any:
    return rx.el.pre(StoredJobState.view, class_name="stored-job", tab_index=0)


def _buttons() -> list[Any]:
    params, page = {"source_id": line.id}, f"/sources/{line.id}"
    read = action(READ, rx.icon("refresh-cw", size=15), "Read now", params=params, working="Reading", look="main")
    return [
        rx.cond(line.can_be_read, read),
        rx.cond(line.is_posted_to, link_button("How to post", f"{page}?webhook={line.id}", "webhook")),
        link_button("Edit", f"{page}?edit={line.id}", "pencil", variant="soft"),
        action("DELETE /sources/{source_id}", "Delete source", params=params, look="gray", go_to="/sources"),
    ]


def _summary() -> Any:
    figures = {
        "Jobs": line.jobs,
        "Failed records": view.failed,
        "Last read": line.read,
        "Read by": links(line.feeds, "No feed"),
    }
    mapping = link_button("Open the mapping", f"/sources/{line.id}?edit={line.id}&map=1")
    return rx.el.section(
        rx.el.dl(*(rx.el.div(rx.el.dt(name), rx.el.dd(each)) for name, each in figures.items()), class_name="figures"),
        rx.cond(line.error, notice("red", line.error)),
        rx.cond(view.questions, notice("amber", rx.foreach(view.questions, lambda each: rx.el.p(each)), mapping)),
        rx.cond(view.lost_fields, notice("amber", f"It has changed, so its feeds are held: {view.lost_fields}.")),
        spending(line),
        class_name="card padded stack tight source-summary",
        aria_label="Summary",
    )


def _search() -> Any:
    return UrlSearchBox.create(param="q", label="Find a job", placeholder="Find a job by title or id")


def _note() -> Any:
    return rx.cond(view.note, rx.el.p(view.note, class_name="muted"))


def _jobs() -> Any:
    def row(job: JobLine) -> Any:
        return rx.el.tr(
            rx.el.td(
                rx.el.div(UrlLink.create(job.title, href=job.link), class_name="job-link", dir="auto"),
                rx.el.div(job.key, class_name="muted small clipped"),
            ),
            rx.el.td(job.company, dir="auto"),
            rx.el.td(job.place, dir="auto"),
            rx.el.td(job.date, class_name="muted"),
        )

    return rx.el.section(
        rx.cond(view.jobs, table(["Job", "Company", "Location", "Published"], rx.foreach(view.jobs, row))),
        _note(),
        rx.cond(view.more_link, UrlLink.create("Show more jobs", href=view.more_link)),
        class_name="stack tight source-rows",
        aria_label="Jobs",
    )


def _fields() -> Any:
    def row(field: FieldRate) -> Any:
        bar = rx.el.i(style={"width": f"{field.percent}%"})
        return rx.el.tr(
            rx.el.td(rx.el.code(field.path)),
            rx.el.td(rx.el.div(rx.el.span(bar), f"{field.percent}%", class_name="fill-rate")),
            rx.el.td(rx.el.div(field.sample, class_name="muted small clipped", dir="auto"), class_name="field-sample"),
        )

    rows = table(["Field", "Filled", "Example"], rx.foreach(view.fields, row))
    return rx.el.section(_note(), rx.cond(view.fields, rows), class_name="stack tight source-rows", aria_label="Fields")


def _failures() -> Any:
    def row(failure: FailureLine) -> Any:
        return rx.el.tr(
            rx.el.td(
                rx.el.div(failure.title, class_name="row-title", dir="auto"),
                rx.el.div(failure.place, class_name="muted small"),
            ),
            rx.el.td(failure.reason),
        )

    rows = rx.cond(view.failures, table(["What failed", "Why"], rx.foreach(view.failures, row)))
    return rx.el.section(_note(), rows, class_name="stack tight source-rows", aria_label="Failed")


def _reads() -> Any:
    def bar(read: ReadLine) -> Any:
        parts = (
            rx.el.i(data_count=name, style={"height": read.heights[at]})
            for at, name in enumerate(("written", "failed"))
        )
        return rx.el.div(*parts, title=read.exact, data_status=read.status)

    def row(read: ReadLine) -> Any:
        counts = rx.foreach(read.counts, lambda count: rx.el.td(count, class_name="number"))
        remark = rx.el.tr(rx.el.td(read.message, col_span=len(_COUNTS) + 1), class_name="remark")
        return rx.fragment(rx.el.tr(rx.el.td(read.when, title=read.exact), counts), rx.cond(read.message, remark))

    chart = rx.el.div(
        rx.el.span(view.note, class_name="muted small"),
        rx.el.div(rx.foreach(view.bars, bar), class_name="bars", role="img", aria_label="Records in each read"),
        class_name="card chart",
    )
    rows = table(["Read", *_COUNTS], rx.foreach(view.reads, row), numeric=_COUNTS)
    return rx.el.section(
        rx.cond(view.reads, rx.fragment(chart, rows), _note()), class_name="stack tight source-rows", aria_label="Reads"
    )
