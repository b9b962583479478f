from collections.abc import Callable, Iterator
from typing import Literal

from pydantic import Field, JsonValue, field_validator

from pipeline_studio.common.documents import Document, is_deeper, kind_of
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.limits import MAX_DOCUMENT_NESTING
from pipeline_studio.common.settings import widget
from pipeline_studio.common.url_secrets import URL_SETTINGS, url_secrets
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes.base import NodeType, Remark

_SECRET_ENDINGS = ("api_key", "secret", "password", "token")


class Output(NodeType):
    """What arrives here is the document that the destination gets."""

    label = "Output"
    icon = "log-out"
    palette_order = 100

    destination: Literal["database", "webhook", "file"] = Field(
        "database",
        title="Meant for",
        description="Presets a feed created from this pipeline; database means any index. "
        "In a sync the feed's own destination decides.",
    )
    config: dict[str, JsonValue] = Field(
        {},
        title="Destination settings",
        description="That destination's settings, other than secrets.",
        json_schema_extra=widget("json"),
    )

    @field_validator("config")
    @classmethod
    def _holds_no_secret(cls, config: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in config:
            if name.lower().endswith(_SECRET_ENDINGS):
                raise ValueError(f"“{name}” is a secret, and pipelines are exported in clear. Enter it on the feed")
        return config

    def compile(self) -> Callable[[object], Document]:
        return _as_document

    def remarks(self, graph: Graph, node_id: str) -> Iterator[Remark]:
        if any(url_secrets(str(self.config.get(name, ""))) for name in URL_SETTINGS):
            yield Remark(
                "a URL's query values and password are secrets, and pipelines are exported in clear. "
                "Enter them on the feed",
                blocks=True,
            )

    def summary(self) -> str:
        return {"database": "To an index", "webhook": "To a webhook", "file": "To files"}[self.destination]


def _as_document(value: object) -> Document:
    if not isinstance(value, dict):
        raise JobError(f"a document must be a JSON object, but {kind_of(value)} arrived. Wrap it in {{ }} with a name")
    if is_deeper(value, MAX_DOCUMENT_NESTING):
        raise JobError(f"the document is nested deeper than the limit of {MAX_DOCUMENT_NESTING} levels")
    return value
