"""A node that reads a field which no job has gives nulls, so a sync says so."""

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.job_fields import job_fields, missing_fields_message
from pipeline_studio.store import sampling
from pipeline_studio.sync.plan import Plan

_JOBS_CHECKED = 1_000


def warning(plan: Plan) -> str:
    """Empty if every field is there. The first job usually settles it."""
    if not plan.version or not (wanted := job_fields(Graph.model_validate(plan.version.graph))):
        return ""
    seen: Document = {}
    message, count = "", 0
    for _, body in sampling.spread([each.id for each in plan.sources], _JOBS_CHECKED, plan.view):
        job, count = decode(body), count + 1
        if not job.keys() <= seen.keys():
            seen |= dict.fromkeys(job)
            if not (message := missing_fields_message(wanted, seen)):
                break
    return f"{message} (in a sample of {count:,} jobs)" if message and count == _JOBS_CHECKED else message
