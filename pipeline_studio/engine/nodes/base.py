"""What every node type declares."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import AfterValidator

from pipeline_studio.common.documents import Document, kind_of
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.paths import Path, parse_path
from pipeline_studio.common.settings import Settings
from pipeline_studio.engine.graph import Graph

ABSENT: Any = object()  # stands in for an optional input whose branch was filtered or failed
_MAX_LIST_INDEX = 999


def _one_place(to: str) -> str:
    path = parse_path(to)
    indexes = [segment for segment in path if not isinstance(segment, str)]
    if not isinstance(path[0], str) or any(index not in range(_MAX_LIST_INDEX + 1) for index in indexes):
        raise ValueError(f"“{to}” is not one place in a document. Write a name such as place.city")
    return to


TargetPath = Annotated[str, AfterValidator(_one_place)]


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
    is_optional: bool = False  # then jobs without it are no mistake


class NodeType(Settings):
    """A node's settings and behaviour. The subclass's docstring is its help text."""

    label: ClassVar[str]
    icon: ClassVar[str]
    palette_order: ClassVar[int]
    example: ClassVar[dict[str, Any]] = {}  # also the config of a newly added node
    handles: ClassVar[tuple[str | None, ...]] = (None,)
    passes_job_on: ClassVar[bool] = False  # then its output is its input, plus the fields that it `writes`
    makes_fields: ClassVar[bool] = True  # else the fields that its settings name are ones that it only reads
    is_beyond_liquid: ClassVar[bool] = False  # then it does not count towards the hint about long pipelines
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

    def writes(self) -> Iterable[str]:
        """The top-level fields that it adds, if it `passes_job_on`."""
        return ()

    def hints(self, inputs: Sequence[Any]) -> Iterable[str]:
        """Likely mistakes that only a sample of its inputs shows."""
        return ()

    def explain(self, value: Any) -> str:
        """For the test panel: why this input gave the output that it did."""
        return ""


def require_object(value: object) -> Document:
    if not isinstance(value, dict):
        raise JobError(f"this node needs a JSON object, but {kind_of(value)} arrived")
    return value
