from typing import Any

import reflex as rx

from pipeline_studio.web.layout import badge
from pipeline_studio.web.state.job_lookup import LISTS, Found, LookupState


def job_lookup() -> Any:
    box = rx.input(
        rx.input.slot(rx.icon("search", size=15)),
        placeholder="An id, or words of a title",
        aria_label="Id or title",
        on_change=LookupState.search.debounce(250),
        flex="1",
    )
    lists = rx.segmented_control.root(
        *(rx.segmented_control.item(name, value=name) for name in LISTS),
        value=LookupState.listed,
        on_change=LookupState.choose_list,
        aria_label="Which jobs",
    )
    return rx.el.section(
        rx.el.h2("Where is this job?"),
        rx.el.div(box, lists, class_name="actions"),
        rx.cond(LookupState.found, rx.el.ul(rx.foreach(LookupState.found, _found), class_name="job-list")),
        rx.cond(LookupState.remark, rx.el.p(LookupState.remark, class_name="muted small", role="status")),
        class_name="card padded stack tight",
        aria_label="Where is this job?",
        on_unmount=LookupState.clear,
    )


def _found(job: Found) -> Any:
    def action(label: str, on_click: Any) -> Any:
        return rx.el.button(label, on_click=on_click, class_name="text-button")

    return rx.el.li(
        rx.el.div(
            rx.el.div(
                rx.el.bdi(job.title, class_name="row-title"), rx.el.div(job.key, class_name="muted small clipped")
            ),
            badge(job.state, job.color),
            class_name="spread",
        ),
        rx.el.p(job.story, class_name="small"),
        rx.el.div(
            rx.cond(job.state == "Written", action("Document", LookupState.toggle_document(job.key))),
            rx.cond(job.editor, rx.el.a("Open in the editor", href=job.editor, class_name="text-button")),
            rx.match(
                job.state,
                ("Hidden", action("Unhide", LookupState.set_hidden(job.key, False))),
                ("Removed", rx.fragment()),
                action("Hide", LookupState.set_hidden(job.key, True)),
            ),
            class_name="job-actions small",
        ),
        rx.cond(LookupState.document_of == job.key, rx.el.pre(LookupState.document, tab_index=0)),
        key=job.key,
    )
