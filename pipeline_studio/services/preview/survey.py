"""A draft over many jobs: where they end up, which fields arrive at each node, and which it reads in vain."""

import difflib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pydantic import ValidationError

from pipeline_studio.common.documents import title_of
from pipeline_studio.common.fields import FieldUse, fields_of
from pipeline_studio.common.paths import leads_somewhere
from pipeline_studio.common.text.causes import cause_of
from pipeline_studio.common.text.wording import counted
from pipeline_studio.engine.graph import Graph, Node
from pipeline_studio.engine.validation import Problem, configured
from pipeline_studio.services.preview.trial import NOT_ASKED, Trial, input_of

SURVEY_JOBS = 100


@dataclass(frozen=True)
class Arrivals:
    jobs: int
    fields: dict[str, FieldUse]


@dataclass(frozen=True)
class FailureGroup:
    node: str
    reason: str  # the first job's
    jobs: list[tuple[int, str]]  # row id and title


def statuses(trials: list[Trial]) -> dict[str, Counter[str]]:
    """By node. Jobs that an AI node has not been asked about count as `unasked`."""
    counts: dict[str, Counter[str]] = {}
    for trial in trials:
        for node, report in trial.trace.items():
            counts.setdefault(node, Counter())["unasked" if report.reason == NOT_ASKED else report.status] += 1
    return counts


def failure_groups(trials: dict[int, Trial]) -> list[FailureGroup]:
    """The largest first. Failures that differ only in the values they quote have one cause."""
    groups: dict[tuple[str, str], FailureGroup] = {}
    for job_id, trial in trials.items():
        for node, report in trial.trace.items():
            if report.status == "failed":
                group = groups.setdefault((node, cause_of(report.reason)), FailureGroup(node, report.reason, []))
                group.jobs.append((job_id, title_of(trial.job) or "Job with no title"))
    return sorted(groups.values(), key=lambda group: -len(group.jobs))


def inspect_node(graph: Graph, node: Node, trials: list[Trial], with_fields: bool) -> tuple[Arrivals, list[Problem]]:
    inputs = [value for trial in trials for value in input_of(graph, node.id, trial)]
    arrivals = Arrivals(len(inputs), fields_of(inputs) if with_fields else {})
    return arrivals, list(_read_in_vain(node, inputs)) if inputs else []


def _read_in_vain(node: Node, inputs: list[object]) -> Iterator[Problem]:
    with suppress(ValidationError):  # that is a problem of its own
        for read in configured(node).reads():
            if not any(leads_somewhere(value, read.path) for value in inputs):
                message = f"{read.prefix}{read.text} is in none of the {counted(len(inputs), 'sampled job')}"
                if nearest := nearest_path(read.text, list(fields_of(inputs))):
                    message += f". Did you mean {read.prefix}{nearest}?"
                yield Problem(node.id, message, False, read.line, f"{read.prefix}{read.text}")


def nearest_path(wanted: str, paths: list[str]) -> str | None:
    def likeness(path: str) -> float:
        pairs = ((wanted, path), (wanted.rpartition(".")[2], path.rpartition(".")[2]))
        whole, last = (difflib.SequenceMatcher(None, a.lower(), b.lower()).ratio() for a, b in pairs)
        return max(whole, (whole + 3 * last) / 4)

    best = max(paths, key=likeness, default=None)
    return best if best and likeness(best) >= 0.6 else None
