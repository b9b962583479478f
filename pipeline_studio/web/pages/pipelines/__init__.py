from dataclasses import dataclass
from typing import Any

import reflex as rx

from pipeline_studio.services.pipelines import drafts
from pipeline_studio.services.pipelines.node_types import node_types
from pipeline_studio.services.pipelines.starters import Starter, starters
from pipeline_studio.services.wording import when
from pipeline_studio.web.pages.pipelines.graph_picture import graph_picture
from pipeline_studio.web.pages.shared.components import DownloadButton, tsx
from pipeline_studio.web.pages.shared.layout import (
    action,
    badge,
    empty_state,
    frame,
    header,
    link_button,
    links,
    live,
    row_action,
    table,
)
from pipeline_studio.web.pages.shared.state import Address, Link, PageState


@dataclass
class PipelineLine:
    id: int
    name: str
    steps: str
    status: str
    color: str
    edited: str
    feeds: list[Link]


class PipelinesState(PageState, rx.State):
    view: list[PipelineLine] = []

    def _read(self, address: Address) -> list[PipelineLine]:
        return [_line(view) for view in drafts.list_pipelines()]


def _line(view: drafts.PipelineView) -> PipelineLine:
    steps = " → ".join(node_types()[node.type].label for node in view.draft.in_order() if node.type in node_types())
    status, color = "Draft", "gray"
    if view.version:
        status, color = f"Version {view.version}", "green"
        if view.has_unpublished_changes:
            status, color = f"{status}, with unpublished changes", "amber"
    feeds = [Link(feed.name, f"/feeds/{feed.id}") for feed in view.feeds]
    return PipelineLine(view.id, view.name, steps, status, color, when(view.edited_at), feeds)


def pipeline_list() -> Any:
    advice = "A pipeline filters and reshapes each job on its way to your index. Start from a template."
    pipelines = rx.cond(
        PipelinesState.view,
        table(["Pipeline", "Status", "Attached to", "Edited", ""], rx.foreach(PipelinesState.view, _row)),
        empty_state("workflow", "No pipelines yet", advice, link_button("Choose a template", "/pipelines/new")),
    )
    return frame(
        "/pipelines",
        header(
            "Pipelines",
            "What happens to each job between its source and your index.",
            tsx("page/files", "ImportButton"),
            link_button("New pipeline", "/pipelines/new", "plus"),
        ),
        live(PipelinesState, pipelines),
    )


def _row(line: PipelineLine) -> Any:
    params = {"pipeline_id": line.id}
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
                row_action("POST /pipelines/{pipeline_id}/duplicate", "copy", f"Duplicate {line.name}", params=params),
                DownloadButton.create(path=f"/pipelines/{line.id}/export", label=f"Export {line.name}"),
                row_action("DELETE /pipelines/{pipeline_id}", "trash-2", f"Delete {line.name}", params=params),
                class_name="row-actions",
            )
        ),
        key=line.id,
    )


def template_picker() -> Any:
    return frame(
        "/pipelines",
        header(
            "New pipeline", "Pick a template. You can change everything afterwards.", back=("Pipelines", "/pipelines")
        ),
        rx.el.div(*(_template(key, starter) for key, starter in starters().items()), class_name="templates"),
    )


def _template(key: str, starter: Starter) -> Any:
    return action(
        "POST /starters/{key}",
        graph_picture(starter.graph.laid_out(afresh=True, wraps=False)),
        rx.el.strong(starter.name),
        rx.el.span(starter.pattern, class_name="small pattern"),
        rx.el.span(starter.description, class_name="muted"),
        params={"key": key},
        go_to="/pipelines/{id}",
        look="card",
    )


def editor() -> Any:
    """Its children are the node types' icons, in palette order."""
    icons = (rx.icon(kind.icon, size=16) for kind in node_types().values())
    return rx.fragment(tsx("editor/Editor", "Editor", *icons), tsx("page/QuestionDialog", "QuestionDialog"))
