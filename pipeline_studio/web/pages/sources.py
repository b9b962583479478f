from typing import Any

import reflex as rx

from pipeline_studio.web.layout import delete_button, empty_state, frame, header, links, notice, row_button, table
from pipeline_studio.web.source_components import SourceForm, WebhookGuide
from pipeline_studio.web.state.sources import SourceLine, SourcesState


def source_list() -> Any:
    advice = "Upload a file of job postings, or connect a URL, job boards, Jobo or your own system."
    return frame(
        "/sources",
        header("Sources", "Where your job postings come from.", _add_button("Add source")),
        rx.cond(
            SourcesState.lines,
            table(
                ["Source", "Jobs", "Last read", "Read by", ""], rx.foreach(SourcesState.lines, _row), numeric=("Jobs",)
            ),
            rx.cond(
                SourcesState.is_loaded,
                empty_state("database", "No sources yet", advice, _add_button("Add your first source")),
            ),
        ),
        _form_dialog(),
        _webhook_dialog(),
    )


def _add_button(label: str) -> Any:
    return rx.button(rx.icon("plus", size=16), label, on_click=SourcesState.edit(0), disabled=~SourcesState.is_loaded)


def _row(line: SourceLine) -> Any:
    consequence = "Its stored jobs and its uploaded file go with it."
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
                    line.is_webhook,
                    row_button("webhook", f"How to post to {line.name}", on_click=SourcesState.show_webhook(line.name)),
                    row_button("refresh-cw", f"Read {line.name} now", **_reading(line)),
                ),
                row_button("pencil", f"Edit {line.name}", on_click=SourcesState.edit(line.id)),
                delete_button(line.name, consequence, SourcesState.remove(line.id), line.feeds),
                class_name="row-actions",
            )
        ),
    )


def _reading(line: SourceLine) -> dict[str, Any]:
    return {"on_click": SourcesState.read(line.id), "loading": SourcesState.reading_id == line.id}


def _spending(line: SourceLine) -> Any:
    approval = notice(
        "amber",
        f"{line.question}.",
        rx.button("Approve and read", size="1", on_click=SourcesState.approve(line.id, line.question)),
    )
    estimate = notice(
        "indigo",
        "Jobo gives its estimate with a first job, which costs up to 3 credits. "
        "The scan then waits for your approval, unless it is within the source’s backfill limit.",
        rx.button("Get the estimate", size="1", **_reading(line)),
    )
    shown = rx.el.div(rx.cond(line.question, approval, estimate), margin_top="8px", max_width="480px")
    return rx.cond(line.is_unpriced | (line.question != ""), shown)


def _form_dialog() -> Any:
    return rx.dialog.root(
        rx.dialog.content(
            rx.dialog.title(rx.cond(SourcesState.edited_id, "Edit source", "Add source")),
            SourceForm.create(
                rx.dialog.close(rx.button("Cancel", variant="soft", color_scheme="gray", type="button")),
                form=SourcesState.form,
                error=SourcesState.form_error,
                busy=SourcesState.is_saving,
                source_id=SourcesState.edited_id,
                on_save=SourcesState.save,
            ),
            max_width="680px",
            custom_attrs={"aria-describedby": rx.Var("undefined")},
        ),
        open=SourcesState.is_form_open,
        on_open_change=SourcesState.close_form,
    )


def _webhook_dialog() -> Any:
    return rx.dialog.root(
        rx.dialog.content(
            rx.dialog.title("Post jobs to this source"),
            WebhookGuide.create(path=SourcesState.webhook_path, secret=SourcesState.new_secret),
            rx.el.div(rx.dialog.close(rx.button("Done")), class_name="dialog-actions"),
            max_width="680px",
            custom_attrs={"aria-describedby": rx.Var("undefined")},
        ),
        open=SourcesState.webhook_path != "",
        on_open_change=SourcesState.close_webhook,
    )
