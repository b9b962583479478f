"""What the palette and the nodes' forms are made from."""

import inspect
from functools import cache
from typing import Any

from pipeline_studio.engine.liquid.environment import StudioEnvironment
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.services.views import View


class NodeTypeView(View):
    type: str
    label: str
    icon: str
    help: str
    handles: list[str | None]
    example: dict[str, Any]
    layout: dict[str, Any]
    calls_model: bool
    proposes_mappings: bool


@cache
def node_types() -> dict[str, NodeTypeView]:
    """In the order of the palette."""
    return {
        name: NodeTypeView(
            type=name,
            label=kind.label,
            icon=kind.icon,
            help=inspect.getdoc(kind) or "",
            handles=list(kind.handles),
            example=kind.example,
            layout=kind.model_json_schema(),
            calls_model=kind.calls_model,
            proposes_mappings=kind.proposes_mappings,
        )
        for name, kind in sorted(NODE_TYPES.items(), key=lambda named: named[1].palette_order)
    }


def liquid_filters() -> list[str]:
    return sorted(StudioEnvironment().filters)
