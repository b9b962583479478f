"""What publishing a draft would do to each feed's documents, and to the pinned jobs. No model is called."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from pipeline_studio.common.differences import Difference, differences
from pipeline_studio.common.documents import decode, title_of
from pipeline_studio.destinations.shared.search_fields import SearchFields
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import Outcome
from pipeline_studio.engine.validation import require_valid
from pipeline_studio.services.feeds.search_fields import harm_to_fields
from pipeline_studio.services.pipelines import drafts
from pipeline_studio.services.preview import samples
from pipeline_studio.services.preview.estimates import Estimate, estimate_feed
from pipeline_studio.services.preview.trial import run_draft
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed

SAMPLE = 1_000
_EXAMPLES_OF_A_KIND = 2
_DIFFERENCES_SHOWN = 8


@dataclass(frozen=True)
class Example:
    kind: str
    title: str
    reason: str
    differences: list[Difference]


@dataclass
class FeedPreview:
    feed: str
    stored: int
    compared: int
    estimate: Estimate | None
    counts: Counter[str] = field(default_factory=Counter)
    examples: list[Example] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # about the fields that visitors search, filter and sort by


@dataclass(frozen=True)
class PinResult:
    id: int
    title: str
    status: str
    reason: str


def preview(pipeline_id: int) -> tuple[list[FeedPreview], list[PinResult]]:
    view = drafts.get_pipeline(pipeline_id)
    require_valid(view.draft)
    with reading() as session:
        version = catalog.latest_version(session, pipeline_id)
    feeds = [_compare(feed, Graph.model_validate(version.graph), view.draft) for feed in view.feeds] if version else []
    pins = samples.pins(pipeline_id)
    outcomes = (trial.outcome for trial in run_draft(view.draft, [decode(pin.body) for pin in pins]))
    return feeds, [
        PinResult(pin.id, pin.title, each.status if each else "unasked", _reason(each))
        for pin, each in zip(pins, outcomes, strict=True)
    ]


def _compare(feed: Feed, live: Graph, draft: Graph) -> FeedPreview:
    scope = f"feed-{feed.id}"
    jobs = list(samples.sample(scope, SAMPLE).values())
    result = FeedPreview(feed.name, samples.stored_count(scope), len(jobs), estimate_feed(feed.id, draft))
    pairs = []
    for old, new in zip(run_draft(live, jobs), run_draft(draft, jobs), strict=True):
        before, after = old.outcome, new.outcome
        if before and after and before.document is not None and after.document is not None:
            pairs.append((before.document, after.document))
        changes = (
            list(islice(differences(before.document, after.document), _DIFFERENCES_SHOWN)) if before and after else []
        )
        kind = _kind(before, after, bool(changes))
        result.counts[kind] += 1
        if kind not in ("unchanged", "unasked") and result.counts[kind] <= _EXAMPLES_OF_A_KIND:
            result.examples.append(
                Example(kind, title_of(new.job), _reason(after), changes if kind == "changed" else [])
            )
    result.warnings = list(harm_to_fields(SearchFields.of(feed.destination), pairs))
    return result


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
