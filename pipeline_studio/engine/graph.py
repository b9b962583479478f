"""A pipeline as it is drawn and stored. A draft may be invalid; validation.py says how."""

from collections import Counter, deque
from typing import Any

from pydantic import ConfigDict, Field, JsonValue, field_validator

from pipeline_studio.common.documents import content_hash
from pipeline_studio.common.limits import MAX_NODES
from pipeline_studio.common.settings import Settings

INPUT, OUTPUT = "input", "output"  # the node types at a pipeline's two ends
_WRAPPED_COLUMNS = 4


class Position(Settings):
    x: int | float
    y: int | float


class Node(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(min_length=1, max_length=100)
    type: str
    config: dict[str, JsonValue] = {}
    position: Position | None = None

    @field_validator("config", mode="before")
    @classmethod
    def _null_is_empty(cls, config: Any) -> Any:
        return {} if config is None else config


class Edge(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    source: str
    target: str
    target_handle: str | None = Field(None, alias="targetHandle")


class Graph(Settings):
    nodes: list[Node] = Field(max_length=MAX_NODES)
    edges: list[Edge] = Field([], max_length=4 * MAX_NODES)

    @property
    def input(self) -> Node | None:
        return next((node for node in self.nodes if node.type == INPUT), None)

    @property
    def output(self) -> Node | None:
        return next((node for node in self.nodes if node.type == OUTPUT), None)

    def up_to(self, node_id: str) -> Graph:
        """The node, and those that lead to it."""
        kept = {node_id, *self.ancestors(node_id)}
        nodes, edges = (
            [each for each in self.nodes if each.id in kept],
            [each for each in self.edges if each.target in kept],
        )
        return self.model_copy(update={"nodes": nodes, "edges": edges})

    def as_data(self) -> dict[str, Any]:
        return self.model_dump(include={"nodes", "edges"}, exclude_defaults=True)

    def fingerprint(self) -> bytes:
        """Equal for graphs that differ only in layout."""
        nodes = {node.id: (node.type, node.config) for node in self.nodes}
        return content_hash(
            [nodes, sorted((edge.source, edge.target, edge.target_handle or "") for edge in self.edges)]
        )

    def parents(self, node_id: str) -> list[str]:
        return [edge.source for edge in self.edges if edge.target == node_id]

    def children(self, node_id: str) -> list[str]:
        return [edge.target for edge in self.edges if edge.source == node_id]

    def descendants(self, node_id: str) -> set[str]:
        return _reachable(node_id, [(edge.source, edge.target) for edge in self.edges])

    def ancestors(self, node_id: str) -> set[str]:
        return _reachable(node_id, [(edge.target, edge.source) for edge in self.edges])

    def in_order(self) -> list[Node]:
        """Kahn's order. Nodes on or after a cycle are left out."""
        nodes = {node.id: node for node in self.nodes}
        waiting_for = {node_id: sum(parent in nodes for parent in self.parents(node_id)) for node_id in nodes}
        ready = deque(node_id for node_id, count in waiting_for.items() if not count)
        order = []
        while ready:
            node_id = ready.popleft()
            order.append(nodes[node_id])
            for child in filter(nodes.__contains__, self.children(node_id)):
                waiting_for[child] -= 1
                if not waiting_for[child]:
                    ready.append(child)
        return order

    def laid_out(self, afresh: bool = False, wraps: bool = True) -> Graph:
        """The same graph with a position for every node that lacks one, or for all."""
        column: dict[str, int] = {}
        for node in self.in_order():
            column[node.id] = max((column.get(parent, 0) + 1 for parent in self.parents(node.id)), default=0)
        spans = [(column.get(edge.source, 0), column.get(edge.target, 0)) for edge in self.edges]
        # A row stays free for each node whose edge passes over a column.
        next_row = Counter(passed for start, end in dict(sorted(spans)).items() for passed in range(start + 1, end))
        cells = {}
        for node in self.nodes:
            at = column.get(node.id, 0)
            cells[node.id] = at, next_row[at]
            next_row[at] += 1
        # A long pipeline wraps, like lines of text.
        columns = max(next_row, default=0) + 1
        width = _WRAPPED_COLUMNS if wraps and columns > _WRAPPED_COLUMNS + 1 else columns
        heights = [max(next_row[at] for at in range(start, start + width)) for start in range(0, columns, width)]
        nodes = []
        for node in self.nodes:
            at, row = cells[node.id]
            placed = Position(x=at % width * 260, y=(sum(heights[: at // width]) + row) * 120)
            nodes.append(
                node.model_copy(update={"position": node.position if node.position and not afresh else placed})
            )
        return self.model_copy(update={"nodes": nodes})


def _reachable(start: str, steps: list[tuple[str, str]]) -> set[str]:
    found: set[str] = set()
    frontier = {start}
    while frontier:
        frontier = {to for origin, to in steps if origin in frontier} - found
        found |= frontier
    return found
