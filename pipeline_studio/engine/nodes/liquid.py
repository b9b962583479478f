from collections.abc import Callable, Iterator
from typing import Any

from pydantic import Field, field_validator

from pipeline_studio.common.limits import MAX_TEMPLATE_CHARACTERS
from pipeline_studio.common.paths import path_text
from pipeline_studio.common.settings import widget
from pipeline_studio.common.text.wording import counted
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.liquid.template import compile_template
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.engine.nodes.base import NodeType, Read, Remark


class Liquid(NodeType):
    """Builds JSON from a template. Your text is JSON syntax; a job's values are always data."""

    label = "Liquid"
    icon = "braces"
    palette_order = 30
    example = {"template": '{\n  "title": "{{ data.title }}",\n  "slug": "{{ data.title | slugify }}"\n}\n'}

    template: str = Field(
        max_length=MAX_TEMPLATE_CHARACTERS,
        title="Template",
        description="Read the node's input as {{ data.title }}. Put text between quotes, and lists or objects without.",
        json_schema_extra=widget("liquid"),
    )

    @field_validator("template")
    @classmethod
    def _compiles(cls, template: str) -> str:
        if not template.strip():
            raise ValueError('it is empty. Write the JSON to build, such as {"title": "{{ data.title }}"}')
        compile_template(template)
        return template

    def compile(self) -> Callable[[Any], Any]:
        return compile_template(self.template).render

    def reads_clock(self) -> bool:
        return compile_template(self.template).reads_clock

    def summary(self) -> str:
        return f"{counted(len(self.template.strip().splitlines()), 'line')} of template"

    def remarks(self, graph: Graph, node_id: str) -> Iterator[Remark]:
        template = compile_template(self.template)
        after = graph.descendants(node_id) if template.reads_clock else ()
        if asking := [node.id for node in graph.nodes if NODE_TYPES[node.type].calls_model and node.id in after]:
            yield Remark(
                f"it reads the clock ('now' or 'today'), so AI node “{asking[0]}” could never reuse an answer. "
                "Move that part to a Liquid node after it",
                blocks=True,
            )
        for name, line in template.unknown_variables.items():
            yield Remark(f"“{name}” is never set, so it is empty. Did you mean data.{name}?", line=line, token=name)

    def reads(self) -> Iterator[Read]:
        for path, line in compile_template(self.template).data_paths.items():
            yield Read(path_text(path), path, "data" if path_text(path).startswith("[") else "data.", line)
