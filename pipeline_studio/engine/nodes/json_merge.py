from collections.abc import Callable
from typing import Literal

from pydantic import Field

from pipeline_studio.common.documents import Document, kind_of
from pipeline_studio.common.errors import JobError
from pipeline_studio.engine.nodes.base import ABSENT, NodeType


class JsonMerge(NodeType):
    """Adds the fields of one branch (patch) to those of another (base)."""

    label = "JSON Merge"
    icon = "merge"
    palette_order = 50
    handles = ("base", "patch")

    strategy: Literal["Deep", "Shallow"] = Field(
        "Deep", title="Strategy", description="Deep also merges objects inside objects. Lists are never merged."
    )
    conflict_resolution: Literal["PatchWins", "BaseWins"] = Field(
        "PatchWins",
        alias="conflictResolution",
        title="On a conflict",
        description="Whose value is taken, whole, when both have the field. Null counts as a value.",
    )
    optional_patch: bool = Field(
        False,
        alias="optionalPatch",
        title="Patch is optional",
        description="Let the base go on alone when the patch was filtered or failed. After a failure the job "
        "is still listed for retry, and an earlier document is not replaced.",
    )

    def is_optional(self, handle: str | None) -> bool:
        return self.optional_patch and handle == "patch"

    def compile(self) -> Callable[[object, object], object]:
        deep, patch_wins = self.strategy == "Deep", self.conflict_resolution == "PatchWins"

        def merge(base: Document, patch: Document) -> Document:
            merged = base | patch
            for key in patch.keys() & base.keys():
                if deep and isinstance(base[key], dict) and isinstance(patch[key], dict):
                    merged[key] = merge(base[key], patch[key])
                elif not patch_wins:
                    merged[key] = base[key]
            return merged

        return lambda base, patch: base if patch is ABSENT else merge(_object(base, "base"), _object(patch, "patch"))

    def summary(self) -> str:
        return f"{self.strategy}, {'patch' if self.conflict_resolution == 'PatchWins' else 'base'} wins"


def _object(value: object, handle: str) -> Document:
    if not isinstance(value, dict):
        raise JobError(f"only objects can be merged, but the {handle} is {kind_of(value)}")
    return value
