"""The pipeline list and the template picker."""

from asyncio import to_thread
from dataclasses import dataclass
from typing import Any

import reflex as rx

from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.services.pipelines import drafts, files
from pipeline_studio.services.pipelines.starters import starters
from pipeline_studio.web.state.base import Link, feed_links
from pipeline_studio.web.wording import when


@dataclass
class PipelineLine:
    id: int
    name: str
    steps: str
    status: str
    color: str
    edited: str
    feeds: list[Link]


def _line(view: drafts.PipelineView) -> PipelineLine:
    steps = " → ".join(NODE_TYPES[node.type].label for node in view.draft.in_order() if node.type in NODE_TYPES)
    status, color = "Draft", "gray"
    if view.version:
        status, color = f"Version {view.version}", "green"
        if view.has_unpublished_changes:
            status, color = f"{status}, with unpublished changes", "amber"
    return PipelineLine(view.id, view.name, steps, status, color, when(view.edited_at), feed_links(view.feeds))


class PipelinesState(rx.State):
    lines: list[PipelineLine] = []
    is_loaded: bool = False

    @rx.event
    async def load(self) -> None:
        self.lines, self.is_loaded = [_line(view) for view in await to_thread(drafts.list_pipelines)], True

    @rx.event
    async def create(self, starter_key: str) -> Any:
        starter = starters()[starter_key]
        name = "My pipeline" if starter_key == "blank" else starter.name
        return rx.redirect(f"/pipelines/{await to_thread(drafts.create_pipeline, name, starter.graph)}")

    @rx.event
    async def duplicate(self, pipeline_id: int) -> Any:
        await to_thread(files.duplicate, pipeline_id)
        return PipelinesState.load

    @rx.event
    async def remove(self, pipeline_id: int) -> Any:
        await to_thread(drafts.delete_pipeline, pipeline_id)
        return PipelinesState.load
