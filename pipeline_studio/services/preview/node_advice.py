"""What real jobs show about a node's settings: what each Tagger rule catches, and what an AI node need not send."""

from collections import Counter
from statistics import fmean

from pydantic import ValidationError

from pipeline_studio.common.documents import encode, title_of
from pipeline_studio.common.errors import JobError
from pipeline_studio.engine.nodes.ai import Ai
from pipeline_studio.engine.nodes.tagger import Tagger, TagRule
from pipeline_studio.services.preview.field_values import arrivals
from pipeline_studio.services.preview.one_job import DraftTest
from pipeline_studio.services.preview.survey import SURVEY_JOBS
from pipeline_studio.services.views import View

_COUNTED_JOBS = 1_000
_MAX_TITLES = 15


class RuleCounts(View):
    jobs: int
    rules: list[int | None] = []  # the jobs that each of the user's rules labels; None while a rule cannot match
    labels: list[tuple[str, int]] = []  # the preset's too, the most common first
    uncaught: int = 0
    uncaught_titles: list[tuple[str, int]] = []


def rule_counts(test: DraftTest) -> RuleCounts:
    """A rule that is still being typed is left out, so that the counts of the others stay."""
    config = _config(test)
    given = config.get("rules")
    rules = [_usable(each) for each in given] if isinstance(given, list) else []
    try:
        tagger = Tagger.model_validate(config | {"to": "label", "rules": [each for each in rules if each]})
    except ValidationError:
        return RuleCounts(jobs=0)
    jobs = [each for each in arrivals(test.graph, test.node or "", test.scope, _COUNTED_JOBS) if isinstance(each, dict)]
    found, all_rules = list(map(tagger.compile_matching(), jobs)), tagger.all_rules()
    by_rule, positions = Counter(rule for matched in found for rule in matched), iter(range(len(rules)))
    labels = Counter(label for matched in found for label in dict.fromkeys(all_rules[rule].label for rule in matched))
    titles = Counter(title_of(job) for job, matched in zip(jobs, found, strict=True) if not matched)
    return RuleCounts(
        jobs=len(jobs),
        rules=[by_rule[next(positions)] if each else None for each in rules],
        labels=labels.most_common(),
        uncaught=titles.total(),
        uncaught_titles=[each for each in titles.most_common(_MAX_TITLES) if each[0]],
    )


def _usable(given: object) -> TagRule | None:
    try:
        rule = TagRule.model_validate({"label": "(no label)"} | given if isinstance(given, dict) else given)
    except ValidationError:
        return None
    return rule if rule.words or rule.pattern else None


class LeanPrompt(View):
    fields: list[str] = []  # none if the node does not send whole jobs
    bytes_now: int = 0  # a job, on average
    bytes_then: int = 0


def lean_prompt(test: DraftTest) -> LeanPrompt:
    inputs = list(arrivals(test.graph, test.node or "", test.scope, SURVEY_JOBS))
    try:
        node = Ai.model_validate(_config(test))
    except ValidationError:
        return LeanPrompt()
    if not (fields := node.lean_fields(inputs)):
        return LeanPrompt()
    lean = node.model_copy(update={"input_fields": fields})
    now, then = (round(fmean(_sent_bytes(each, value) for value in inputs)) for each in (node, lean))
    return LeanPrompt(fields=fields, bytes_now=now, bytes_then=then)


def _sent_bytes(node: Ai, value: object) -> int:
    try:
        return len(encode(node.sent_part(value)))
    except JobError:
        return 0


def _config(test: DraftTest) -> dict[str, object]:
    return next((dict(node.config) for node in test.graph.nodes if node.id == test.node), {})
