"""A small drawing of a graph, for the template picker."""

from typing import Any

import reflex as rx

from pipeline_studio.services.pipelines.node_types import node_types
from pipeline_studio.services.types import Graph

_WIDTH, _HEIGHT = 196, 64
_MIN_SPAN = 950


def graph_picture(graph: Graph) -> Any:
    places = {node.id: (node.position.x, node.position.y) for node in graph.nodes if node.position}
    right = max(x for x, _ in places.values()) + _WIDTH
    bottom = max(y for _, y in places.values()) + _HEIGHT
    span = max(right, _MIN_SPAN) + 40
    shapes: list[Any] = [rx.el.path(d=_curve(places[edge.source], places[edge.target])) for edge in graph.edges]
    for node in graph.nodes:
        x, y = places[node.id]
        box = rx.el.rect(x=int(x), y=int(y), width=str(_WIDTH), height=str(_HEIGHT), rx="14")
        label = rx.el.svg.text(node_types()[node.type].label, x=int(x + _WIDTH / 2), y=int(y + _HEIGHT / 2 + 10))
        shapes.append(rx.el.svg.g(box, label, data_node_type=node.type))
    return rx.el.svg(
        *shapes,
        view_box=f"{(right - span) / 2} -20 {span} {bottom + 40}",
        class_name="graph-picture",
        aria_hidden="true",
    )


def _curve(source: tuple[float, float], target: tuple[float, float]) -> str:
    x1, y1, x2, y2 = source[0] + _WIDTH, source[1] + _HEIGHT / 2, target[0], target[1] + _HEIGHT / 2
    return f"M{x1},{y1} C{(x1 + x2) / 2},{y1} {(x1 + x2) / 2},{y2} {x2},{y2}"
