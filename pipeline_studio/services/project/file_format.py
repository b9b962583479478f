"""The one file format, for import, export and git: YAML 1.2, and so JSON too."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.representer import RoundTripRepresenter

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.settings import Place, describe, explain
from pipeline_studio.engine.graph import Graph
from pipeline_studio.services.specs import Project

_MAX_VALUES = 1_000_000  # a few aliases can stand for billions


class _JsonConstructor(SafeConstructor):
    """Yields only what JSON has. YAML 1.2 has no dates, and JSON spells an emoji as two escapes."""

    def construct_text(self, node: Node) -> str:
        return str(node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


for _tag in ("str", "timestamp", "value"):
    _JsonConstructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _JsonConstructor.construct_text)


class _BlockTextRepresenter(RoundTripRepresenter):
    def represent_text(self, text: str) -> Node:
        is_block = "\n" in text and text.replace("\n", "").isprintable() and not text[0].isspace()
        return self.represent_scalar(
            "tag:yaml.org,2002:str", text, style="|" if is_block else None if text.isprintable() else '"'
        )

    def ignore_aliases(self, data: Any) -> bool:
        return True


_BlockTextRepresenter.add_representer(str, _BlockTextRepresenter.represent_text)


@dataclass(frozen=True)
class ProjectFile:
    name: str
    project: Project
    _tree: Node

    @contextmanager
    def locating_errors(self, *place: str | int) -> Iterator[None]:
        """Put this file's name and the place's line before any UserError raised inside."""
        try:
            yield
        except UserError as error:
            where = f"{self.name}, line {_line_of(self._tree, place)}"
            raise UserError("\n".join(f"{where}: {line}" for line in str(error).splitlines())) from None


def read_project(path: Path) -> ProjectFile:
    try:
        return parse_project(path.read_bytes(), path.name)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}") from None


def parse_project(content: bytes, name: str) -> ProjectFile:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _JsonConstructor
    try:
        tree = yaml.compose(content)
        if tree is None or _count_values(tree, {}) > _MAX_VALUES:
            raise UserError(f"{name} is empty" if tree is None else f"{name} has more than {_MAX_VALUES:,} values")
        return ProjectFile(name, Project.model_validate(yaml.constructor.construct_document(tree)), tree)
    except YAMLError as error:
        # The library's own message quotes the line, which may hold a secret.
        mark, problem = (
            getattr(error, "problem_mark", None),
            getattr(error, "problem", None) or getattr(error, "reason", ""),
        )
        where = f"{name}, line {mark.line + 1}" if mark else name
        raise UserError(f"{where}: not valid YAML: {problem.split(' with value')[0]}") from None
    except RecursionError:
        raise UserError(f"{name} is nested too deeply") from None
    except ValidationError as error:
        faults = (f"{name}, line {_line_of(tree, place)}: {describe(place, why)}" for place, why in explain(error))
        raise UserError("\n".join(faults)) from None


def write_project(data: dict[str, Any]) -> str:
    yaml = YAML()
    yaml.Representer = _BlockTextRepresenter
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 1_000_000
    yaml.dump(data, text := io.StringIO())
    return text.getvalue()


def pipeline_data(name: str, graph: Graph, pinned_jobs: list[dict[str, Any]]) -> dict[str, Any]:
    return {"name": name, **graph_data(graph)} | ({"pinned_jobs": pinned_jobs} if pinned_jobs else {})


def graph_data(graph: Graph) -> dict[str, Any]:
    """A graph as a diff reads best: a line for each position and edge, in an order that redrawing does not change."""
    data, places = graph.as_data(), positions(graph)
    order = {node.id: at for at, node in enumerate(graph.nodes)}
    for node in data["nodes"]:
        if place := places.get(node["id"]):
            node["position"] = _on_one_line(place)
    edges = sorted(
        data.get("edges", []),
        key=lambda edge: (order.get(edge["source"], -1), order.get(edge["target"], -1), edge.get("targetHandle", "")),
    )
    return data | {"edges": [_on_one_line(edge) for edge in edges]}


def positions(graph: Graph) -> dict[str, dict[str, int]]:
    """In whole pixels, by node."""
    return {
        node.id: {"x": round(node.position.x), "y": round(node.position.y)} for node in graph.nodes if node.position
    }


def _on_one_line(values: dict[str, Any]) -> CommentedMap:
    mapping = CommentedMap(values)
    mapping.fa.set_flow_style()
    return mapping


def _children(node: Node) -> dict[str | int, Node]:
    if isinstance(node, MappingNode):
        return {str(key.value): value for key, value in node.value}
    return dict(enumerate(node.value)) if isinstance(node, SequenceNode) else {}


def _count_values(node: Node, counted: dict[int, int]) -> int:
    if id(node) not in counted:
        counted[id(node)] = 1 + sum(_count_values(child, counted) for child in _children(node).values())
    return counted[id(node)]


def _line_of(node: Node, place: Place) -> int:
    if place and (child := _children(node).get(place[0])):
        return _line_of(child, place[1:])
    return int(node.start_mark.line) + 1
