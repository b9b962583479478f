from typing import Any

import reflex as rx

from pipeline_studio.web.components import SettingsForm
from pipeline_studio.web.layout import delete_button, empty_state, frame, header, links, row_button, table
from pipeline_studio.web.state.sources import SourceLine, SourcesState


def source_list() -> Any:
    advice = "Upload a file of job postings. You can then test pipelines on them and send them to an index."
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
        ),
        rx.el.td(line.jobs, class_name="number"),
        rx.el.td(line.read, class_name="muted"),
        rx.el.td(links(line.feeds, "No feed")),
        rx.el.td(
            rx.el.div(
                row_button(
                    "refresh-cw",
                    f"Read {line.name} now",
                    on_click=SourcesState.read(line.id),
                    loading=SourcesState.reading_id == line.id,
                ),
                row_button("pencil", f"Edit {line.name}", on_click=SourcesState.edit(line.id)),
                delete_button(line.name, consequence, SourcesState.remove(line.id), line.feeds),
                class_name="row-actions",
            )
        ),
    )


def _form_dialog() -> Any:
    return rx.dialog.root(
        rx.dialog.content(
            rx.dialog.title(rx.cond(SourcesState.edited_id, "Edit source", "Add source")),
            SettingsForm.create(
                rx.dialog.close(rx.button("Cancel", variant="soft", color_scheme="gray", type="button")),
                form=SourcesState.form,
                error=SourcesState.form_error,
                busy=SourcesState.is_saving,
                submit_label="Save source",
                on_save=SourcesState.save,
            ),
            max_width="560px",
            custom_attrs={"aria-describedby": rx.Var("undefined")},
        ),
        open=SourcesState.is_form_open,
        on_open_change=SourcesState.close_form,
    )
