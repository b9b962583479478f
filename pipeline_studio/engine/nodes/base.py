"""What every node type declares."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple

from pipeline_studio.common.paths import Path
from pipeline_studio.common.settings import Settings
from pipeline_studio.engine.graph import Graph

ABSENT: Any = object()  # stands in for an optional input whose branch was filtered or failed


class Filtered(NamedTuple):
    reason: str


class Remark(NamedTuple):
    message: str
    blocks: bool = False  # else it is a hint
    line: int | None = None  # in a template
    token: str | None = None  # the text on that line to underline


class Read(NamedTuple):
    """A field of its input that a node reads."""

    text: str
    path: Path
    prefix: str = ""
    line: int | None = None


class NodeType(Settings):
    """A node's settings and behaviour. The subclass's docstring is its help text."""

    label: ClassVar[str]
    icon: ClassVar[str]
    palette_order: ClassVar[int]
    example: ClassVar[dict[str, Any]] = {}  # also the config of a newly added node
    handles: ClassVar[tuple[str | None, ...]] = (None,)
    calls_model: ClassVar[bool] = False
    proposes_mappings: ClassVar[bool] = False  # then the editor offers to fill in its mappings from sample jobs

    def compile(self) -> Callable[..., Any]:
        """The function that takes one value a handle and never changes them.

        It returns the node's output or `Filtered`, or raises `JobError`. If the node `calls_model`, it also
        takes the node's id, and may return a `Question`, whose answer becomes the output.
        """
        raise NotImplementedError

    def summary(self) -> str:
        """The settings in one line, for the canvas."""
        raise NotImplementedError

    def is_optional(self, handle: str | None) -> bool:
        return False

    def reads_clock(self) -> bool:
        """Then the same job may give another result tomorrow."""
        return False

    def remarks(self, graph: Graph, node_id: str) -> Iterable[Remark]:
        """What is wrong, or likely a mistake, with this node at its place in the graph."""
        return ()

    def reads(self) -> Iterable[Read]:
        return ()
