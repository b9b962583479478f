"""A draft over many jobs: where they end up, which fields arrive at each node, and which it reads but never gets."""

import difflib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from pipeline_studio.common.documents import excerpt, title_of
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.fields import fields_of
from pipeline_studio.common.paths import leads_somewhere, parse_path, read_path
from pipeline_studio.common.text.causes import cause_of
from pipeline_studio.common.text.wording import counted
from pipeline_studio.common.values import is_empty
from pipeline_studio.engine.graph import Graph, Node
from pipeline_studio.engine.validation import Problem, configured
from pipeline_studio.services.preview import samples
from pipeline_studio.services.preview.estimates import estimate_test
from pipeline_studio.services.preview.one_job import DraftTest
from pipeline_studio.services.preview.prices import price_text
from pipeline_studio.services.preview.trial import Trial, input_of, run_draft
from pipeline_studio.services.views import FailedJob, FailureGroup, View
from pipeline_studio.store.overlay import FIRST_SEEN_AT

SURVEY_JOBS = 100


class ArrivingField(View):
    path: str
    sample: str
    percent: int  # of the jobs that arrive, how many have it filled


class Survey(View):
    jobs: int
    outcomes: dict[str, int]  # each job once, by status
    statuses: dict[str, dict[str, int]]  # by node
    calls_needed: int  # jobs with a prompt that has no saved answer
    failures: list[FailureGroup]  # a job's key is its row in the store
    fields: dict[str, list[ArrivingField]]  # of the node on screen
    hints: list[Problem]


class Quote(View):
    price: str
    ceiling: float  # in US dollars; sent back as the test's budget


def run_sample(test: DraftTest) -> Survey:
    by_id, trials = _sampled(test)
    statuses: dict[str, Counter[str]] = {}
    for trial in by_id.values():
        for node, report in trial.trace.items():
            statuses.setdefault(node, Counter())[report.status] += 1
    return Survey(
        jobs=len(by_id),
        outcomes=Counter(trial.status for trial in by_id.values()),
        statuses=statuses,
        calls_needed=sum(trial.needs_call for trial in by_id.values()),
        failures=failure_groups(by_id),
        fields={test.node: _arriving_fields(_inputs(test.graph, test.node, trials))} if test.node else {},
        hints=hints(test.graph, trials),
    )


def quote(test: DraftTest, of_sample: bool) -> Quote:
    if of_sample:
        jobs = list(samples.sample(test.scope, SURVEY_JOBS, test.graph).values())
    else:
        jobs = [] if (job := test.choice.document(test.scope, test.graph)) is None else [job]
    estimate = estimate_test(test.graph, jobs)
    return Quote(price=price_text(estimate), ceiling=estimate.ceiling)


def sampled_inputs(test: DraftTest, node: str) -> list[Any]:
    return _inputs(test.graph, node, _sampled(test)[1])


def sample_trials(test: DraftTest) -> dict[int, Trial]:
    """By row id."""
    jobs = samples.sample(test.scope, SURVEY_JOBS, test.graph)
    return dict(zip(jobs, run_draft(test.graph, list(jobs.values()), test.budget), strict=True))


def _sampled(test: DraftTest) -> tuple[dict[int, Trial], list[Trial]]:
    """The trials of the sample by row id, and all of them with that of the job on screen first."""
    by_id = sample_trials(test)
    with suppress(UserError):
        if (job := test.choice.document(test.scope, test.graph)) is not None:
            others = (trial for job_id, trial in by_id.items() if job_id != test.choice.job)
            return by_id, [*run_draft(test.graph, [job]), *others]
    return by_id, list(by_id.values())


def failure_groups(trials: dict[int, Trial]) -> list[FailureGroup]:
    """The largest first. Failures that differ only in the values they quote have one cause."""
    groups: dict[tuple[str, str], list[FailedJob]] = {}
    for job_id, trial in trials.items():
        for node, report in trial.trace.items():
            if report.status == "failed":
                title = title_of(trial.job) or "Job with no title"
                failed = FailedJob(key=str(job_id), title=title, node=node, reason=report.reason)
                groups.setdefault((node, cause_of(report.reason)), []).append(failed)
    by_size = sorted(groups.values(), key=len, reverse=True)
    return [FailureGroup(node=jobs[0].node, reason=jobs[0].reason, count=len(jobs), jobs=jobs) for jobs in by_size]


def hints(graph: Graph, trials: list[Trial]) -> list[Problem]:
    return [hint for node in graph.nodes for hint in _node_hints(node, _inputs(graph, node.id, trials))]


def _inputs(graph: Graph, node: str, trials: list[Trial]) -> list[Any]:
    return [value for trial in trials for value in input_of(graph, node, trial)]


def _arriving_fields(inputs: list[Any]) -> list[ArrivingField]:
    """A field of a list's items is offered for every item first, and then for the first item."""
    fields = []
    for path, use in fields_of(inputs).items():
        if (every := path.replace("[0]", "[*]")) != path:
            steps = parse_path(every)
            filled = [found for value in inputs if not is_empty(found := read_path(value, steps))]
            sample = excerpt(max(filled, key=len, default=None))
            fields.append(ArrivingField(path=every, sample=sample, percent=round(100 * len(filled) / len(inputs))))
        fields.append(
            ArrivingField(path=path, sample=excerpt(use.sample), percent=round(100 * use.filled / len(inputs)))
        )
    if inputs and isinstance(inputs[0], dict) and "published_at" in inputs[0] and FIRST_SEEN_AT not in inputs[0]:
        # A stored job gets it only once the pipeline names it.
        fields.append(ArrivingField(path=FIRST_SEEN_AT, sample="when this server first read the job", percent=100))
    return fields


def _node_hints(node: Node, inputs: list[Any]) -> Iterator[Problem]:
    with suppress(ValidationError, KeyError):  # that is a problem of its own
        kind = configured(node)
        yield from (Problem(node.id, hint, False) for hint in (kind.hints(inputs) if inputs else ()))
        for read in kind.reads() if inputs else ():
            if not read.is_optional and not any(leads_somewhere(value, read.path) for value in inputs):
                message = f"{read.prefix}{read.text} is in none of the {counted(len(inputs), 'sampled job')}"
                if nearest := nearest_path(read.text, list(fields_of(inputs))):
                    message += f". Did you mean {read.prefix}{nearest}?"
                yield Problem(node.id, message, False, read.line, f"{read.prefix}{read.text}")


def nearest_path(wanted: str, paths: list[str]) -> str | None:
    def similarity(path: str) -> float:
        pairs = ((wanted, path), (wanted.rpartition(".")[2], path.rpartition(".")[2]))
        whole, last = (difflib.SequenceMatcher(None, a.lower(), b.lower()).ratio() for a, b in pairs)
        return max(whole, (whole + 3 * last) / 4)

    best = max(paths, key=similarity, default=None)
    return best if best and similarity(best) >= 0.6 else None
