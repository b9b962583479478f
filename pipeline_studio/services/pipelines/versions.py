"""A pipeline's published versions, and how each differs from the one before."""

import difflib
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import col, select

from pipeline_studio.common.documents import pretty
from pipeline_studio.engine.graph import Graph, Node
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Version

_VERSIONS_SHOWN = 50


@dataclass(frozen=True)
class GraphChange:
    title: str
    lines: list[str]  # each starts with +, - or a space


@dataclass(frozen=True)
class PastVersion:
    number: int
    published_at: datetime
    graph: Graph
    changes: list[GraphChange]


def history(pipeline_id: int) -> list[PastVersion]:
    """The latest first."""
    latest = select(Version).where(Version.pipeline_id == pipeline_id).order_by(col(Version.number).desc())
    with reading() as session:
        versions = session.exec(latest.limit(_VERSIONS_SHOWN + 1)).all()
    graphs = [*(Graph.model_validate(version.graph) for version in versions), Graph(nodes=[])]
    return [
        PastVersion(version.number, version.published_at, graphs[at].laid_out(), changes(graphs[at + 1], graphs[at]))
        for at, version in enumerate(versions[:_VERSIONS_SHOWN])
    ]


def changes(before: Graph, after: Graph) -> list[GraphChange]:
    """Positions do not count."""
    old, new = ({node.id: node for node in graph.nodes} for graph in (before, after))
    found = []
    for node_id in new | old:
        verb = "added" if node_id not in old else "removed" if node_id not in new else "changed"
        if lines := _diff(_node_lines(old.get(node_id)), _node_lines(new.get(node_id))):
            found.append(GraphChange(f"Node “{node_id}” {verb}", lines))
    if lines := _diff(_edge_lines(before), _edge_lines(after), context=0):
        found.append(GraphChange("Edges", lines))
    return found


def _node_lines(node: Node | None) -> list[str]:
    if node is None:
        return []
    lines = [f"type: {node.type}"]
    for name, value in sorted(node.config.items()):
        text = value.splitlines() if isinstance(value, str) else pretty(value).splitlines()
        lines += [f"{name}: {text[0]}"] if len(text) == 1 else [f"{name}:", *(f"  {line}" for line in text)]
    return lines


def _edge_lines(graph: Graph) -> list[str]:
    return sorted(f"{edge.source} → {edge.target} {edge.target_handle or ''}".strip() for edge in graph.edges)


def _diff(before: list[str], after: list[str], context: int = 2) -> list[str]:
    lines = list(difflib.unified_diff(before, after, n=context, lineterm=""))[3:]
    return [" …" if line.startswith("@@") else line for line in lines if context or not line.startswith("@@")]
