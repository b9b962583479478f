"""“Where is this job?” Its search, tab and open document are in the page's address."""

from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from pipeline_studio.common.documents import pretty
from pipeline_studio.services.feeds.feed_status import get_feed
from pipeline_studio.services.jobs import lookup
from pipeline_studio.services.jobs.lookup import JobStatus, Listed
from pipeline_studio.services.types import Feed
from pipeline_studio.services.wording import when
from pipeline_studio.web.pages.feed.card import card
from pipeline_studio.web.pages.shared.components import UrlChoice, UrlLink, UrlSearchBox
from pipeline_studio.web.pages.shared.layout import action, badge, live
from pipeline_studio.web.pages.shared.state import Address, PageState

_LISTS: dict[str, Listed] = {"failed": "failed", "filtered": "filtered", "hidden": "hidden"}
_PAGE = 20
_MAX_JSON_LENGTH = 50_000
_COLORS = {"written": "green", "failed": "red", "waiting": "indigo", "hidden": "amber"}
_CANNOT_BE_SHOWN = (
    "Running the job again gives another document, as when a template reads the clock. Look it up at the destination."
)


@dataclass
class JobLine:
    key: str
    title: str
    state: str
    color: str
    explanation: str
    editor: str
    document_link: str
    document: str


@dataclass
class Lookup:
    jobs: list[JobLine] = field(default_factory=list)
    remark: str = ""
    previous_page: str = ""
    next_page: str = ""


class LookupState(PageState, rx.State):
    view: Lookup = Lookup()

    def _read(self, address: Address) -> Lookup:
        text, only, page = address.text("q").strip(), _LISTS.get(address.text("list")), address.number("page")
        if not text and not only:
            return Lookup()
        feed, found = get_feed(address.id).feed, lookup.find(address.id, text, _PAGE + 1, only, page * _PAGE)
        nothing = f"No {only} job found." if only else "No source of this feed has had such a job lately."
        return Lookup(
            [_line(job, feed, address) for job in found[:_PAGE]],
            "" if found else nothing,
            address.changed(page=page - 1) if page else "",
            address.changed(page=page + 1) if len(found) > _PAGE else "",
        )


def editor_link(feed: Feed, job_id: int | None) -> str:
    return f"/pipelines/{feed.pipeline_id}?scope=feed-{feed.id}&job={job_id}" if feed.pipeline_id and job_id else ""


def _line(job: JobStatus, feed: Feed, address: Address) -> JobLine:
    is_open, text = job.state == "written" and address.text("document") == job.key, ""
    if is_open:
        document = lookup.written_document(feed.id, job.key)
        text = _CANNOT_BE_SHOWN if document is None else pretty(document)[:_MAX_JSON_LENGTH]
    return JobLine(
        key=job.key,
        title=job.title or "Job with no title",
        state=job.state.title(),
        color=_COLORS.get(job.state, "gray"),
        explanation=_explanation(job),
        editor=editor_link(feed, job.job_id),
        document_link=address.changed(document="" if is_open else job.key) if job.state == "written" else "",
        document=text,
    )


def _explanation(job: JobStatus) -> str:
    text = {
        "written": "It is at the destination" + (f", as version {job.version} built it" if job.version else ""),
        "filtered": f"“{job.node}” left it out: {job.reason}",
        "failed": f"It failed at “{job.node}”: {job.reason}",
        "removed": f"Its document was removed {when(job.since)}, as {job.reason}",
        "hidden": f"It was hidden {when(job.since)}, and stays out until you unhide it",
    }.get(job.state, job.reason[:1].upper() + job.reason[1:])
    is_still_there = job.has_document and job.state != "written"
    return text.rstrip(".") + (". A document of it is still at the destination." if is_still_there else ".")


def job_lookup() -> Any:
    view = LookupState.view
    tabs = {"": "All"} | {name: name.title() for name in _LISTS}
    pages = rx.el.div(
        rx.cond(view.previous_page, UrlLink.create("Previous jobs", href=view.previous_page)),
        rx.cond(view.next_page, UrlLink.create("Next jobs", href=view.next_page)),
        class_name="job-actions",
    )
    return rx.el.section(
        rx.el.h2("Where is this job?"),
        rx.el.div(
            UrlSearchBox.create(param="q", label="Id or title", placeholder="An id, or words of a title"),
            UrlChoice.create(param="list", label="Which jobs", options=tabs, as_tabs=True),
            class_name="actions",
        ),
        live(
            LookupState,
            rx.cond(view.jobs, rx.fragment(rx.el.ul(rx.foreach(view.jobs, _job), class_name="job-list"), pages)),
            rx.cond(view.remark, rx.el.p(view.remark, class_name="muted small", role="status")),
            milliseconds=0,
            refresh_key=card.changes,
        ),
        class_name="card padded stack tight",
        aria_label="Where is this job?",
    )


def _job(job: JobLine) -> Any:
    hiding = {"params": {"feed_id": card.line.id, "key": job.key}, "look": "link"}
    name = rx.el.div(rx.el.bdi(job.title, class_name="row-title"), rx.el.div(job.key, class_name="muted small clipped"))
    return rx.el.li(
        rx.el.div(name, badge(job.state, job.color), class_name="spread"),
        rx.el.p(job.explanation, class_name="small"),
        rx.el.div(
            rx.cond(job.document_link, UrlLink.create("Document", href=job.document_link)),
            rx.cond(job.editor, rx.el.a("Open in the editor", href=job.editor, class_name="text-button")),
            rx.match(
                job.state,
                ("Hidden", action("DELETE /feeds/{feed_id}/hidden", "Unhide", **hiding)),
                ("Removed", rx.fragment()),
                action("PUT /feeds/{feed_id}/hidden", "Hide", **hiding),
            ),
            class_name="job-actions small",
        ),
        rx.cond(job.document, rx.el.pre(job.document, tab_index=0)),
        key=job.key,
    )
