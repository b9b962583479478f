"""Fills the settings tables of docs/ from the config models: `python -m tests.support.reference`."""

import inspect
import json
import re
from pathlib import Path

from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.engine.ai.endpoint import Endpoint
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.jobs.filters import JobFilters
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.sources.base import Source

DOCS = Path(__file__).parents[2] / "docs"
REGISTRIES = {"node": NODE_TYPES, "source": SOURCE_TYPES, "destination": DESTINATION_TYPES}
_BLOCK = re.compile(r"(<!-- settings: (\w+) ?(\w*) -->\n).*?(<!-- end -->)", re.DOTALL)


def _rows(schema, definitions, prefix="", skip=()):
    for name, field in schema.get("properties", {}).items():
        if name in skip:
            continue
        choices = next((each["enum"] for each in (field, *field.get("anyOf", ())) if "enum" in each), ())
        meaning = field.get("description", f"{field.get('title')}.")
        if 0 < len(choices) < 10:
            meaning += f" One of {', '.join(f'`{each}`' for each in choices)}."
        default = field.get("default")
        shown = "" if default in (None, "", [], {}) or "$ref" in field else f"`{json.dumps(default)}`"
        yield f"| `{prefix}{name}` | {'required' if name in schema.get('required', ()) else shown} | {meaning} |"
        if item := field.get("items", {}).get("$ref"):
            yield from _rows(definitions[item.rpartition("/")[2]], definitions, f"{name}[].")


def _section(match):
    opening, kind, name, closing = match.groups()
    model = REGISTRIES[kind][name] if name else {"source": Source, "filters": JobFilters, "endpoint": Endpoint}[kind]
    schema = model.model_json_schema()
    rows = [*_rows(schema, schema.get("$defs", {}), skip=Source.model_fields if kind == "source" and name else ())]
    table = rows and ["| Setting | Default | Meaning |", "|---|---|---|", *rows, ""]
    summary = [f"Type `{name}`. " * (kind == "node") + inspect.getdoc(model), ""] if name else []
    return opening + "\n".join([*summary, *table, closing])


def filled(page):
    text = page.read_text("utf-8")
    for name, kind in NODE_TYPES.items() if page.name == "nodes.md" else ():
        if (opening := f"<!-- settings: node {name} -->") not in text:
            text += f"\n## {kind.label}\n\n{opening}\n<!-- end -->\n"
    return _BLOCK.sub(_section, text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(filled(page), "utf-8")
