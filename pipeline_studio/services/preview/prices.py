"""An estimate in words."""

import math

from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.consent import Answer, Question
from pipeline_studio.services.preview.estimates import Estimate
from pipeline_studio.services.views import Summary
from pipeline_studio.services.wording import dollars, duration_text


def price_text(estimate: Estimate) -> str:
    """In a few words, for a place beside a button."""
    if estimate.dollars is None:
        return f"price unknown, up to {_rounded_up(estimate.ceiling)}"
    return f"{_likely(estimate)}, up to {_rounded_up(estimate.ceiling)}"


def _likely(estimate: Estimate) -> str:
    text = "unknown" if estimate.dollars is None else dollars(estimate.dollars)
    return f"about {text}" if estimate.dollars and text.startswith("$") else text


def _rounded_up(amount: float) -> str:
    scale = 10_000 if amount < 0.1 else 100
    return dollars(math.ceil(round(amount * scale, 6)) / scale)


def summary_of(estimate: Estimate) -> Summary:
    is_sample = estimate.sampled < estimate.jobs
    about = "about " if is_sample and estimate.calls else "up to " if estimate.is_upper_bound else ""
    figures = {
        "Jobs": f"{estimate.jobs:,}",
        "Calls": f"{about}{estimate.calls:,}",
        "Cost": _likely(estimate),
        "Up to": _rounded_up(estimate.ceiling),
        "Time": f"about {duration_text(estimate.seconds)}" if estimate.seconds >= 1 else "under 1 s",
    }
    basis = "all the jobs" if estimate.sampled == estimate.jobs else f"a sample of {estimate.sampled:,} jobs"
    notes = [f"Based on {basis}, after filters and {counted(estimate.reused, 'saved answer')}."]
    if estimate.calls and not estimate.is_from_answers:
        notes.append("The length of an answer is a guess until you have tested the node on a job.")
    warnings, left = [], f"{dollars(estimate.budget_left)} of this month's budget is left"
    if estimate.dollars is None:
        warnings.append("The service lists no price for the model. Enter one in Settings, or the sync may be held.")
    if (estimate.dollars or 0) > estimate.budget_left:
        warnings.append(f"Only {left}. Jobs beyond it will wait.")
    elif estimate.worst_case is None or estimate.worst_case > estimate.budget_left:
        warnings.append(f"{left}. That may not cover long answers, and jobs beyond it will wait.")
    else:
        notes.append(f"{left}, which is enough.")
    if estimate.has_unread_source:
        warnings.append(
            "A source has not been read yet, so its jobs are not counted. Read it on the Sources page first."
        )
    return Summary(figures=figures, notes=notes, warnings=warnings)


def price_question(estimate: Estimate, title: str, text: str, *answers: Answer) -> Question:
    return Question(topic="pay", title=title, text=text, answers=list(answers), summary=summary_of(estimate))
