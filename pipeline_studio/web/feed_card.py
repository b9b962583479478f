"""What a feed's destination card says."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.text.wording import counted
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.services.feeds.feed_status import FeedView
from pipeline_studio.services.preview.estimates import estimate_waiting
from pipeline_studio.services.sources import lost_boards
from pipeline_studio.store import spending
from pipeline_studio.store.tables import Feed, Run, Spent, now
from pipeline_studio.sync.schedule.timing import is_due, is_paused
from pipeline_studio.web.estimate_wording import price_text
from pipeline_studio.web.wording import ai_text, cost_text, dollars, duration_text, when

_SECONDS_TO_KNOW_A_RATE = 1


@dataclass
class Card:
    label: str = ""
    address: str = ""
    former_address: str = ""
    is_builtin: bool = False
    pipeline_id: int = 0
    next_run: str = ""
    is_paused: bool = False
    is_busy: bool = False
    stage: str = ""
    pace: str = ""
    so_far: str = ""
    percent: int = 0
    message: str = ""
    last_run: int = 0
    has_failures: bool = False
    can_rebuild: bool = False
    is_rebuilding: bool = False
    awaits_switch: bool = False


@dataclass
class LostBoard:
    source_id: int
    part: str
    text: str


@dataclass
class Totals:
    is_known: bool = False
    documents: int = 0
    waiting: int = 0
    filtered: int = 0
    failed: int = 0
    by_older_versions: int = 0
    held: int = 0
    held_examples: list[str] = field(default_factory=list)
    lost_boards: list[LostBoard] = field(default_factory=list)
    lost_fields: list[str] = field(default_factory=list)
    waiting_cost: str = ""
    spend: str = ""
    spend_by_node: list[str] = field(default_factory=list)


def card_of(view: FeedView) -> Card:
    feed, run, kind = view.feed, view.runs[0] if view.runs else None, DESTINATION_TYPES[view.feed.destination_type]
    card = Card(kind.label, feed.address, feed.former_address, can_rebuild=kind.can_rebuild)
    card.is_builtin, card.pipeline_id = feed.destination_type == "builtin", feed.pipeline_id or 0
    card.is_rebuilding, card.awaits_switch = feed.rebuild.get("stage") == "filling", bool(feed.rebuild.get("shown"))
    card.is_paused, card.next_run = feed.is_paused_by_user, _next_run(feed)
    if run and run.status == "running":
        _show_progress(card, run)
    elif is_due(feed) and not feed.is_paused_by_user:
        card.is_busy, card.stage = True, "Starting"
    elif run and run.status != "succeeded":
        card.message, card.last_run, card.has_failures = run.message, run.id, bool(run.failed)
        if is_paused(feed):
            card.message += " The feed is paused, and resumes by itself when a connection check passes."
    return card


def _next_run(feed: Feed) -> str:
    if feed.is_paused_by_user:
        return "Paused: nothing syncs until you resume"
    what = "connection check" if is_paused(feed) else "try" if feed.failures_in_a_row else "sync"
    return f"Next {what} {when(feed.next_run_at)}" if feed.next_run_at else "Syncs only on request"


def _show_progress(card: Card, run: Run) -> None:
    card.is_busy, card.percent = True, 100 * run.done // max(run.to_run, run.done, 1)
    stage = "Cancelling" if run.is_cancel_requested else run.stage
    card.stage = f"{stage}: " + (f"{run.done:,} of {run.to_run:,} jobs" if run.to_run else counted(run.read, "job"))
    seconds, left = (now() - run.stage_started_at).total_seconds(), run.to_run - run.done
    rate = (run.done if run.to_run else run.read) / seconds if seconds > _SECONDS_TO_KNOW_A_RATE else 0
    if rate and (left > 0 or not run.to_run):
        card.pace = f"{rate:,.{0 if rate >= 10 else 1}f} jobs/s"
        card.pace += f", {duration_text(left / rate)} left" if left > 0 else ""
    counts = (
        f"{count:,} {name}" for name in ("written", "filtered", "failed", "removed") if (count := getattr(run, name))
    )
    card.so_far = " · ".join(filter(None, (*counts, ai_text(run.spent))))


def totals_of(view: FeedView) -> Totals:
    """This reads the whole ledger."""
    standing, waiting = view.standing()
    totals = Totals(is_known=True, waiting=waiting, **standing._asdict())
    totals.held_examples = view.plan.ledger.held_examples() if standing.held else []
    for source_id, part, since, jobs in lost_boards.of_sources(view.plan.sources):
        text = f"The board {part} has been gone since {since:%Y-%m-%d}, and still has {counted(jobs, 'job')} listed."
        totals.lost_boards.append(LostBoard(source_id, part, text))
    totals.lost_fields = sorted({name for each in view.losses() for name in each.lost}) if waiting else []
    with suppress(UserError):  # the pipeline is too slow to estimate
        if waiting and view.still_to_run is None and (estimate := estimate_waiting(view.feed.id)) and estimate.calls:
            totals.waiting_cost = f"The waiting jobs need {counted(estimate.calls, 'AI call')}: {price_text(estimate)}."
    if by_node := spending.by_node(view.feed.id):
        month = cost_text(reduce(Spent.plus, by_node.values()))
        totals.spend = f"AI spend this month: {month} of {dollars(view.feed.ai_budget)}"
        totals.spend_by_node = [f"{node}: {ai_text(spent)}" for node, spent in by_node.items()]
    return totals
