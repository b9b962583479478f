"""An estimate in the words of frontend/EstimateCard.tsx."""

from pipeline_studio.engine.documents import Document
from pipeline_studio.engine.nodes.base import counted
from pipeline_studio.operations.estimates import Estimate
from pipeline_studio.web.wording import dollars, duration_text


def describe_estimate(estimate: Estimate) -> Document:
    about = "" if not estimate.calls else "up to " if estimate.is_upper_bound else "about "
    is_exact = estimate.sampled == estimate.jobs and not estimate.is_upper_bound
    figures = {
        "Jobs": f"{estimate.jobs:,}",
        "Calls needed": f"{'' if is_exact else about}{estimate.calls:,}",
        "Cost": "unknown" if estimate.dollars is None else about + dollars(estimate.dollars),
        "Time": about + duration_text(estimate.seconds) if estimate.seconds >= 1 else "under 1 s",
    }
    basis = "all the jobs" if estimate.sampled == estimate.jobs else f"a sample of {estimate.sampled:,} jobs"
    notes = [f"Worked out on {basis}, after filters and {counted(estimate.reused, 'saved answer')}."]
    if estimate.calls and not estimate.is_from_answers:
        notes.append("The length of an answer is a guess until you have tested the node on a job.")
    warnings = []
    if estimate.dollars is None:
        warnings.append("The service lists no price for the model.")
    if (estimate.dollars or 0) > estimate.budget_left:
        warnings.append(
            f"Only {dollars(estimate.budget_left)} of this month's budget is left. Jobs beyond it will wait."
        )
    else:
        notes.append(f"{dollars(estimate.budget_left)} of this month's budget is left.")
    if estimate.has_unread_source:
        warnings.append(
            "A source has not been read yet, so its jobs are not counted. Read it on the Sources page first."
        )
    return {"figures": figures, "note": " ".join(notes), "warning": " ".join(warnings)}
