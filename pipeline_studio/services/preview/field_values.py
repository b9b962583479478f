"""The values that a field really has when it arrives at a node, for filling in a lookup table."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.paths import parse_path, read_path
from pipeline_studio.common.values import as_list, as_text, is_empty
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes.field_mapper import lookup_key
from pipeline_studio.services.preview import samples
from pipeline_studio.services.preview.trial import input_of, run_draft

MAX_JOBS = 5_000
_MAX_VALUES = 200
_MAX_VALUE_LENGTH = 200
_JOBS_AT_ONCE = 250


@dataclass(frozen=True)
class FieldValues:
    values: list[tuple[str, int]]  # with the number of jobs that have each, the commonest first
    distinct: int
    arrived: int
    read: int
    stored: int  # more than were read, if that was a sample


def field_values(graph: Graph, node_id: str, scope: str, field: str, is_list: bool) -> FieldValues:
    try:
        path = parse_path(field)
    except ValueError as error:
        raise UserError(str(error)) from None
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    arrived, stored = 0, samples.stored_count(scope)
    for document in arrivals(graph, node_id, scope, MAX_JOBS):
        value = read_path(document, path)
        items = as_list(value) if is_list or isinstance(value, list) else [value]
        texts = (as_text(each).strip() for each in items if not is_empty(each))
        found = {lookup_key(text): text for text in texts if len(text) <= _MAX_VALUE_LENGTH}
        counts.update(found.keys())
        spellings.update(found)
        arrived += 1
    values = [(spellings[key], count) for key, count in counts.most_common(_MAX_VALUES)]
    return FieldValues(values, len(counts), arrived, min(stored, MAX_JOBS), stored)


def arrivals(graph: Graph, node_id: str, scope: str, drawn: int) -> Iterator[Any]:
    """What arrives at the node, for so many stored jobs. Only the nodes before it are run."""
    upstream = graph.up_to(node_id)
    nodes = [node for node in upstream.nodes if node.id != node_id]
    upstream = upstream.model_copy(
        update={"nodes": nodes, "edges": [each for each in upstream.edges if each.target != node_id]}
    )
    jobs = samples.reaching_the_pipeline(scope, drawn, graph)
    while some := [job for _, job in itertools.islice(jobs, _JOBS_AT_ONCE)]:
        yield from (each for trial in run_draft(upstream, some) for each in input_of(graph, node_id, trial))
