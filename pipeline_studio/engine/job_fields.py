"""The fields that a pipeline expects its jobs to have."""

from collections.abc import Collection

from pipeline_studio.common.paths import key_like
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.validation import configured

_MAX_LISTED = 12


def job_fields(graph: Graph) -> dict[str, str]:
    """For a valid graph: the top-level fields that nodes read from the job itself, each with the first such node."""
    fields: dict[str, str] = {}
    added: dict[str, set[str]] = {}  # for each node whose output is still the job, the fields added so far
    for node in graph.in_order():
        parents, kind = graph.parents(node.id), configured(node)
        if added.keys() >= set(parents):
            known = {name for parent in parents for name in added[parent]}
            for read in kind.reads():
                if read.path and read.path[0] not in known and not read.is_optional:
                    fields.setdefault(str(read.path[0]), node.id)
            if kind.passes_job_on:
                added[node.id] = known | set(kind.writes())
    return fields


def missing_fields_message(wanted: dict[str, str], seen: Collection[str]) -> str:
    """Given `job_fields`, and the top-level fields of all the jobs. Empty if none is missing, or with no jobs."""
    missing = [f"“{name}” (read by node “{node}”)" for name, node in wanted.items() if key_like(name, seen) not in seen]
    if not missing or not seen:
        return ""
    more = ", …" if len(seen) > _MAX_LISTED else ""
    return f"No job has the field {' or '.join(missing)}. The jobs have: {', '.join(list(seen)[:_MAX_LISTED])}{more}"
