from typing import Any

import reflex as rx

from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.services.pipelines.starters import Starter, starters
from pipeline_studio.web.components import DownloadButton, Editor, ImportButton
from pipeline_studio.web.graph_picture import graph_picture
from pipeline_studio.web.layout import (
    badge,
    delete_button,
    empty_state,
    frame,
    header,
    link_button,
    links,
    row_button,
    table,
)
from pipeline_studio.web.state.pipelines import PipelineLine, PipelinesState


def pipeline_list() -> Any:
    advice = "A pipeline filters and reshapes each job on its way to your index. Start from a template."
    return frame(
        "/pipelines",
        header(
            "Pipelines",
            "What happens to each job between its source and your index.",
            ImportButton.create(on_imported=PipelinesState.load),
            link_button("New pipeline", "/pipelines/new", "plus"),
        ),
        rx.cond(
            PipelinesState.lines,
            table(["Pipeline", "Status", "Attached to", "Edited", ""], rx.foreach(PipelinesState.lines, _row)),
            rx.cond(
                PipelinesState.is_loaded,
                empty_state("workflow", "No pipelines yet", advice, link_button("Choose a template", "/pipelines/new")),
            ),
        ),
    )


def _row(line: PipelineLine) -> Any:
    consequence = "Its draft and every published version go with it."
    return rx.el.tr(
        rx.el.td(
            rx.el.a(line.name, href=f"/pipelines/{line.id}", class_name="row-title"),
            rx.el.div(line.steps, class_name="muted small clipped"),
        ),
        rx.el.td(badge(line.status, line.color)),
        rx.el.td(links(line.feeds, "No feed")),
        rx.el.td(line.edited, class_name="muted"),
        rx.el.td(
            rx.el.div(
                row_button("copy", f"Duplicate {line.name}", on_click=PipelinesState.duplicate(line.id)),
                DownloadButton.create(path=f"/api/pipelines/{line.id}/export", icon_label=f"Export {line.name}"),
                delete_button(line.name, consequence, PipelinesState.remove(line.id), line.feeds),
                class_name="row-actions",
            )
        ),
    )


def template_picker() -> Any:
    return frame(
        "/pipelines",
        header("New pipeline", "Pick a start. You can change everything afterwards.", back=("Pipelines", "/pipelines")),
        rx.el.div(*(_template(key, starter) for key, starter in starters().items()), class_name="templates"),
    )


def _template(key: str, starter: Starter) -> Any:
    return rx.el.button(
        graph_picture(starter.graph),
        rx.el.strong(starter.name),
        rx.el.span(starter.description, class_name="muted"),
        on_click=PipelinesState.create(key),
        disabled=~rx.State.is_hydrated,
        class_name="card template",
    )


def editor() -> Any:
    kinds = sorted(NODE_TYPES.values(), key=lambda kind: kind.palette_order)
    return Editor.create(*(rx.icon(kind.icon, size=16) for kind in kinds))
