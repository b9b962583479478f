"""What is wrong with a graph. Each problem names its node and the fix."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import ValidationError

from pipeline_studio.common.errors import SettingError, UserError
from pipeline_studio.common.settings import describe, errors_by_place, labelled, message_of, suggestion
from pipeline_studio.engine.graph import INPUT, OUTPUT, Graph, Node
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.engine.nodes.base import NodeType

_MAX_READABLE_NODES = 10


@dataclass(frozen=True)
class Problem:
    node: str | None
    message: str
    blocks: bool = True  # false for a hint, which does not stop a run or a publish
    line: int | None = None
    token: str | None = None

    def __str__(self) -> str:
        return f"Node “{self.node}”: {self.message}" if self.node else self.message


def find_problems(graph: Graph) -> list[Problem]:
    # Wiring means little while ids are ambiguous or types unknown.
    problems = list(_naming_problems(graph))
    if problems:
        return problems
    problems = list(_ends_problems(graph))
    for node in graph.nodes:
        problems += _input_problems(graph, node)
    problems += _flow_problems(graph)
    for node in graph.nodes:
        problems += _config_problems(graph, node)
    if sum(not NODE_TYPES[node.type].is_beyond_liquid for node in graph.nodes) > _MAX_READABLE_NODES:
        hint = (
            f"Past {_MAX_READABLE_NODES} nodes a pipeline is hard to follow. One Liquid node can often replace several"
        )
        problems.append(Problem(None, hint, blocks=False))
    return problems


def require_drawable(graph: Graph) -> None:
    """The least that the editor needs of a draft."""
    if problems := list(_naming_problems(graph)):
        raise UserError("\n".join(map(str, problems)))


def require_valid(graph: Graph, name: str = "") -> None:
    if problems := [problem for problem in find_problems(graph) if problem.blocks]:
        prefix = f"Pipeline “{name}”: " if name else ""
        raise UserError("\n".join(f"{prefix}{problem}" for problem in problems))


def runnable_part(graph: Graph) -> Graph:
    """The nodes of a draft that can be run already: correctly configured, and fed by others that are."""
    runnable: dict[str, Node] = {}
    for node in [] if any(_naming_problems(graph)) else graph.in_order():
        problems = [*_input_problems(graph, node), *_config_problems(graph, node)]
        if not any(problem.blocks for problem in problems) and runnable.keys() >= set(graph.parents(node.id)):
            runnable[node.id] = node
    return Graph(nodes=list(runnable.values()), edges=[edge for edge in graph.edges if edge.target in runnable])


def configured(node: Node) -> NodeType:
    return NODE_TYPES[node.type].model_validate(node.config)


def _naming_problems(graph: Graph) -> Iterator[Problem]:
    ids = Counter(node.id for node in graph.nodes)
    for node_id, count in ids.items():
        if count > 1:
            yield Problem(node_id, f"{count} nodes have this id. Give each its own")
    for node in graph.nodes:
        if node.type not in NODE_TYPES:
            yield Problem(node.id, f"there is no node type “{node.type}”. {suggestion(node.type, NODE_TYPES)}")
    for edge in graph.edges:
        for end in {edge.source, edge.target} - ids.keys():
            yield Problem(
                None,
                f"The edge from “{edge.source}” to “{edge.target}” names “{end}”, which is not a node. "
                + suggestion(end, ids),
            )


def _ends_problems(graph: Graph) -> Iterator[Problem]:
    for end in (INPUT, OUTPUT):
        label = NODE_TYPES[end].label
        nodes = [node for node in graph.nodes if node.type == end]
        if not nodes:
            yield Problem(None, f"The pipeline has no {label} node. Add one")
        for extra in nodes[1:]:
            yield Problem(extra.id, f"a pipeline has one {label}, and “{nodes[0].id}” is it. Delete this one")


def _input_problems(graph: Graph, node: Node) -> Iterator[Problem]:
    kind = NODE_TYPES[node.type]
    edges = [edge for edge in graph.edges if edge.target == node.id]
    for edge in edges:
        if edge.target_handle not in kind.handles:
            yield Problem(node.id, f"the edge from “{edge.source}” fits no input. {_handle_advice(kind)}")
    for handle in kind.handles:
        where = f"its “{handle}” input" if handle else "its input"
        sources = [f"“{edge.source}”" for edge in edges if edge.target_handle == handle]
        if not sources:
            yield Problem(node.id, f"nothing is connected to {where}. Draw an edge to it")
        elif len(sources) > 1:
            yield Problem(
                node.id, f"{' and '.join(sources)} both lead to {where}. Keep one, or join them with a JSON Merge"
            )


def _handle_advice(kind: type[NodeType]) -> str:
    if not kind.handles:
        return f"{kind.label} takes no edge, so remove it"
    if kind.handles == (None,):
        return "Remove the edge's targetHandle"
    return f"Set the edge's targetHandle to {' or '.join(map(str, kind.handles))}"


def _flow_problems(graph: Graph) -> Iterator[Problem]:
    # With every input fed, no cycle and no dead end, each node lies between Input and Output.
    ordered = {node.id for node in graph.in_order()}
    for node in graph.nodes:
        children = graph.children(node.id)
        if node.id not in ordered and node.id in graph.descendants(node.id):
            yield Problem(node.id, "it is on a cycle. Remove the edge that leads back")
        if node.type == OUTPUT and children:
            yield Problem(node.id, f"nothing can follow Output. Remove its edge to “{children[0]}”")
        if node.type != OUTPUT and not children:
            yield Problem(node.id, "its result goes nowhere. Connect it on the way to Output, or delete it")


def _config_problems(graph: Graph, node: Node) -> Iterator[Problem]:
    try:
        kind = configured(node)
    except ValidationError as error:
        for place, detail in errors_by_place(error).items():
            cause = detail.get("ctx", {}).get("error")
            position = (cause.line, cause.token) if isinstance(cause, SettingError) else (None, None)
            yield Problem(
                node.id, describe(labelled(NODE_TYPES[node.type], place), message_of(detail)), True, *position
            )
    else:
        yield from (Problem(node.id, *remark) for remark in kind.remarks(graph, node.id))
