from collections.abc import Iterator

from pipeline_studio.common.text.wording import counted
from pipeline_studio.common.values import as_text
from pipeline_studio.engine.conditions import Conditions
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.engine.nodes.base import NodeType, Remark


class Filter(Conditions, NodeType):
    """Lets through only the jobs that meet your conditions."""

    label = "Filter"
    icon = "filter"
    palette_order = 10
    passes_job_on, makes_fields = True, False
    example = {"conditions": [{"field": "title", "operator": "is_not_empty"}]}

    def remarks(self, graph: Graph, node_id: str) -> Iterator[Remark]:
        ancestors = graph.ancestors(node_id)
        before = [node for node in graph.nodes if node.id in ancestors]
        # A field is the job's own if no earlier node that makes fields so much as names it.
        made = as_text([node.config for node in before if NODE_TYPES[node.type].makes_fields])
        names = (str(read.path[0]) for read in self.reads())
        asking = [node for node in before if NODE_TYPES[node.type].calls_model]
        if (
            asking
            and all(node.config.get("outputSchema") for node in asking)
            and not any(f'"{name}' in made for name in names)
        ):
            yield Remark(
                f"it needs nothing from AI node “{asking[0].id}”. Put it before, and no filtered job is paid for"
            )

    def summary(self) -> str:
        if len(self.conditions) == 1:
            return str(self.conditions[0])
        return f"{self.match.title()} of {counted(len(self.conditions), 'condition')}"
