"""What the schemas of the forms share. frontend/form draws them."""

import inspect
from collections.abc import Mapping
from typing import Any

from pipeline_studio.common.documents import Document

NAME = {"type": "string", "title": "Name"}


def variants(types: Mapping[str, Any]) -> dict[str, Document]:
    return {
        name: kind.model_json_schema() | {"title": kind.label, "description": inspect.getdoc(kind)}
        for name, kind in types.items()
    }
