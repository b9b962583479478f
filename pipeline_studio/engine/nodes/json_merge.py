from collections.abc import Callable
from typing import Literal

from pydantic import Field

from pipeline_studio.common.documents import Document, kind_of
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.values import is_empty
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
    conflict_resolution: Literal["PatchWins", "BaseWins", "FillEmpty"] = Field(
        "PatchWins",
        alias="conflictResolution",
        title="On a conflict",
        description="Whose value is taken, whole, when both have the field. Null counts as a value, "
        "but FillEmpty takes the patch's wherever the base's is empty.",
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
        fills_empty = self.conflict_resolution == "FillEmpty"

        def merge(base: Document, patch: Document) -> Document:
            merged = base | patch
            for key in patch.keys() & base.keys():
                if deep and isinstance(base[key], dict) and isinstance(patch[key], dict):
                    merged[key] = merge(base[key], patch[key])
                elif not patch_wins and not (fills_empty and is_empty(base[key])):
                    merged[key] = base[key]
            return merged

        return lambda base, patch: base if patch is ABSENT else merge(_object(base, "base"), _object(patch, "patch"))

    def summary(self) -> str:
        rule = {"PatchWins": "patch wins", "BaseWins": "base wins", "FillEmpty": "fills empty fields"}
        return f"{self.strategy}, {rule[self.conflict_resolution]}"


def _object(value: object, handle: str) -> Document:
    if not isinstance(value, dict):
        raise JobError(f"only objects can be merged, but the {handle} is {kind_of(value)}")
    return value
