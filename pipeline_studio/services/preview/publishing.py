"""What publishing a draft would do to each feed's documents, and to the pinned jobs. No model is called."""

from collections import Counter
from itertools import islice

from sqlalchemy import select

from pipeline_studio.common.differences import Difference, differences
from pipeline_studio.common.documents import Document, decode, title_of
from pipeline_studio.common.errors import UserError
from pipeline_studio.destinations.shared.search_fields import SearchFields
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import Outcome, Status
from pipeline_studio.engine.validation import Problem, require_valid
from pipeline_studio.services.consent import UNASKED, Answer, Consent, Question
from pipeline_studio.services.feeds.feed_status import get_feed
from pipeline_studio.services.feeds.search_fields import field_warnings
from pipeline_studio.services.feeds.syncing import ExtraWork
from pipeline_studio.services.pipelines import drafts, pins
from pipeline_studio.services.preview import samples, survey
from pipeline_studio.services.preview.estimates import estimate_feed
from pipeline_studio.services.preview.prices import summary_of
from pipeline_studio.services.preview.trial import Trial, run_draft
from pipeline_studio.services.specs import require_revision
from pipeline_studio.services.views import Summary, View
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading
from pipeline_studio.store.ledger import job, row
from pipeline_studio.store.tables import Version
from pipeline_studio.sync.plan import Plan

SAMPLE = 1_000
_EXAMPLES_OF_A_KIND = 2
_DIFFERENCES_SHOWN = 8
_MANY_FAILURES, _MANY_FAILURES_SHARE = 5, 0.1


class Example(View):
    kind: str
    title: str
    reason: str
    differences: list[Difference]


class FeedPreview(View):
    feed: str
    stored: int
    compared: int
    is_sample: bool
    estimate: Summary | None
    is_free: bool  # running every job again needs no AI call
    counts: dict[str, int] = {}
    examples: list[Example] = []
    warnings: list[str] = []  # about the fields that visitors search, filter and sort by


class PinResult(View):
    id: int
    title: str
    status: Status
    reason: str


class PublishPreview(View):
    feeds: list[FeedPreview]
    pins: list[PinResult]
    hints: list[Problem]
    refusal: str  # why it cannot be published, if it cannot


def preview(pipeline_id: int, scope: str = "") -> PublishPreview:
    """A pipeline that no feed uses yet is checked on the jobs of `scope`."""
    view = drafts.get_pipeline(pipeline_id)
    require_valid(view.draft)
    pinned, trials = pins.list_pins(pipeline_id), run_draft(view.draft, _check_jobs(view, scope))
    results = zip(pinned, run_draft(view.draft, [decode(pin.body) for pin in pinned]), strict=True)
    return PublishPreview(
        feeds=[_compare(get_feed(feed.id).plan, view.draft) for feed in view.feeds],
        pins=[
            PinResult(id=pin.id, title=pin.title, status=each.status, reason=_reason(each.outcome))
            for pin, each in results
        ],
        hints=survey.hints(view.draft, trials),
        refusal=_refusal(trials),
    )


def publish(
    pipeline_id: int, revision: int | None, then: ExtraWork | None = None, scope: str = "", consent: Consent = UNASKED
) -> drafts.PipelineView:
    """Refuses a draft that fails on all of a sample, and asks a person about one that newly fails on much of it."""
    view = drafts.get_pipeline(pipeline_id)
    require_revision(revision, view.revision, "pipeline")
    require_valid(view.draft, view.name)
    trials = run_draft(view.draft, _check_jobs(view, scope))
    if refusal := _refusal(trials):
        raise UserError(refusal)
    if consent.is_open("failures"):
        _ask_about_failures(view, trials, consent)
    return drafts.publish(pipeline_id, view.revision, then)


def _check_jobs(view: drafts.PipelineView, scope: str) -> list[Document]:
    scopes = [f"feed-{feed.id}" for feed in view.feeds] or [scope]
    return [each for key in scopes for each in samples.sample(key, max(survey.SURVEY_JOBS // len(scopes), 10)).values()]


def _refusal(trials: list[Trial]) -> str:
    counts = Counter("success" if each.outcome and each.outcome.document else each.status for each in trials)
    if counts["success"] or counts["unasked"] or counts["failed"] < min(_MANY_FAILURES, len(trials) or 1):
        return ""
    (group, *_) = survey.failure_groups(dict(enumerate(trials)))
    return (
        f"No sample job reaches Output: {counts['failed']:,} of {len(trials):,} fail. At “{group.node}”: {group.reason}"
    )


def _ask_about_failures(view: drafts.PipelineView, trials: list[Trial], consent: Consent) -> None:
    failed = [each for each in trials if each.status == "failed"]
    with reading() as session:
        live = catalog.latest_version(session, view.id)
    if live:
        before = run_draft(Graph.model_validate(live.graph), [each.job for each in failed])
        failed = [new for old, new in zip(before, failed, strict=True) if old.status != "failed"]
    if len(failed) >= max(_MANY_FAILURES, _MANY_FAILURES_SHARE * len(trials)):
        groups = survey.failure_groups(dict(enumerate(failed)))[:3]
        consent.require(
            Question(
                topic="failures",
                title=f"Publish although {len(failed):,} of {len(trials):,} sample jobs newly fail?",
                text="A job that fails is not written. If it has a document already, that stays as it is.",
                summary=Summary(warnings=[f"{each.count:,} at “{each.node}”: {each.reason}" for each in groups]),
                answers=[Answer(label="Publish anyway", is_destructive=True)],
            )
        )


def _compare(plan: Plan, draft: Graph) -> FeedPreview:
    scope, cost = f"feed-{plan.feed.id}", estimate_feed(plan.feed.id, draft)
    jobs, stored = samples.sample(scope, SAMPLE), samples.stored_count(scope)
    result = FeedPreview(
        feed=plan.feed.name,
        stored=stored,
        compared=len(jobs),
        is_sample=stored > SAMPLE,
        estimate=summary_of(cost) if cost else None,
        is_free=not cost or cost.is_free,
    )
    current, pairs = _current_outcomes(plan, jobs), []
    for job_id, new in zip(jobs, run_draft(draft, list(jobs.values())), strict=True):
        before, after = current[job_id], new.outcome
        if before and after and before.document is not None and after.document is not None:
            pairs.append((before.document, after.document))
        changes = (
            list(islice(differences(before.document, after.document), _DIFFERENCES_SHOWN)) if before and after else []
        )
        kind = _kind(before, after, bool(changes))
        result.counts[kind] = result.counts.get(kind, 0) + 1
        if kind not in ("unchanged", "unasked") and result.counts[kind] <= _EXAMPLES_OF_A_KIND:
            shown = changes if kind == "changed" else []
            result.examples.append(
                Example(kind=kind, title=title_of(new.job), reason=_reason(after), differences=shown)
            )
    result.warnings = list(field_warnings(SearchFields.of(plan.feed.destination), pairs))
    return result


def _current_outcomes(plan: Plan, jobs: dict[int, Document]) -> dict[int, Outcome | None]:
    """By the version that last ran each job, which need not be the live one."""
    versions = dict.fromkeys(jobs, plan.version_id)
    query = select(job.id, row.version_id).where(job.id.in_(jobs), plan.ledger.mine, row.key == job.key)
    with reading() as session:
        versions |= dict(session.connection().execute(query).all())
        graphs = {
            each: found.graph for each in set(versions.values()) if each and (found := session.get(Version, each))
        }
    # With no version, the job was delivered as it is.
    outcomes: dict[int, Outcome | None] = {job_id: Outcome("success", each) for job_id, each in jobs.items()}
    for version_id, graph in graphs.items():
        ids = [job_id for job_id in jobs if versions[job_id] == version_id]
        trials = run_draft(Graph.model_validate(graph), [jobs[job_id] for job_id in ids])
        outcomes |= {job_id: trial.outcome for job_id, trial in zip(ids, trials, strict=True)}
    return outcomes


def _kind(before: Outcome | None, after: Outcome | None, differs: bool) -> str:
    if after is None:
        return "unasked"
    if after.status == "failed":
        return "unchanged" if before and before.status == "failed" else "failing"
    if before is None or before.document is None:
        return "unchanged" if after.document is None else "added"
    return "removed" if after.document is None else "changed" if differs else "unchanged"


def _reason(outcome: Outcome | None) -> str:
    return f"{outcome.node}: {outcome.reason}" if outcome and outcome.reason else ""
