"""What a feed's page says about the feed as a whole. Its counts are read apart, as that takes longer."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce

import reflex as rx

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.feeds.feed_status import FeedView, get_feed
from pipeline_studio.services.preview.estimates import estimate_waiting
from pipeline_studio.services.preview.prices import price_text
from pipeline_studio.services.sources import lost_boards
from pipeline_studio.services.sources.source_details import sources_to_map
from pipeline_studio.services.types import Run, Spent, now
from pipeline_studio.services.wording import ai_text, cost_text, dollars, duration_text, when
from pipeline_studio.web.pages.shared.feed_line import FeedLine, feed_line, is_trouble_outdated
from pipeline_studio.web.pages.shared.state import Address, Link, PageState

_SECONDS_TO_KNOW_A_RATE = 1


@dataclass
class Progress:
    stage: str = ""  # empty while no sync runs
    percent: int = 0
    pace: str = ""
    so_far: str = ""


@dataclass
class Card:
    line: FeedLine = field(default_factory=FeedLine)
    progress: Progress = field(default_factory=Progress)
    label: str = ""
    address: str = ""
    former_address: str = ""
    pipeline_id: int = 0
    next_run: str = ""
    is_paused: bool = False
    message: str = ""
    failures_link: str = ""
    is_built_in: bool = False
    has_search_fields: bool = False
    can_take_over: bool = False
    can_rebuild: bool = False
    is_rebuilding: bool = False
    awaits_switch: bool = False
    awaits_ai_approval: bool = False
    unmapped_sources: list[Link] = field(default_factory=list)
    revision: int = 0
    changes: str = ""  # differs whenever the counts may


class CardState(PageState, rx.State):
    view: Card = Card()

    def _read(self, address: Address) -> Card:
        view = get_feed(address.id)
        feed, run, kind = view.feed, view.runs[0] if view.runs else None, view.destination
        latest = run and (run.id, run.status), [each.fetched_at for each in view.plan.sources]
        return Card(
            line=feed_line(view),
            progress=_progress(run)
            if run and run.status == "running"
            else Progress("Waiting to start" if view.is_due else ""),
            label=kind.label,
            address=feed.address,
            former_address=feed.former_address,
            pipeline_id=feed.pipeline_id or 0,
            next_run=_next_run(view),
            is_paused=feed.is_paused_by_user,
            message=_message(view, run) if run else "",
            failures_link=f"{address.path}?failures={run.id}" if run and run.failed else "",
            is_built_in=kind.is_built_in,
            has_search_fields=kind.has_search_fields(),
            can_take_over=kind.can_take_over,
            can_rebuild=kind.can_rebuild,
            is_rebuilding=feed.rebuild.get("stage") == "filling",
            awaits_switch=bool(feed.rebuild.get("shown")),
            awaits_ai_approval=feed.ai_needs_approval and bool(feed.holds),
            unmapped_sources=[
                Link(f"Map the fields of {each.name}", f"/sources/{each.id}?edit={each.id}&map=1")
                for each in sources_to_map(feed)
            ],
            revision=feed.revision,
            changes=repr((feed.id, view.plan.revisions, feed.generation, latest)),
        )


def _message(view: FeedView, run: Run) -> str:
    """Only what is still true."""
    is_outdated = is_trouble_outdated(view)
    sentences = [run.message] if run.status != "succeeded" or run.still_failed else []
    if is_outdated:
        sentences = ["The settings have changed since the last sync. Sync now to try them."]
    in_message = ["budget"] if is_outdated else run.holds
    sentences += [f"{text.rstrip('.')}." for kind, text in view.feed.holds.items() if kind not in in_message]
    if view.is_out_of_retries:
        sentences.append("The feed is paused, and resumes by itself when a connection check passes.")
    return " ".join(sentences)


def _next_run(view: FeedView) -> str:
    feed = view.feed
    if feed.is_paused_by_user:
        return "Paused: nothing syncs until you resume"
    what = "connection check" if view.is_out_of_retries else "try" if feed.failures_in_a_row else "sync"
    return f"Next {what} {when(feed.next_run_at)}" if feed.next_run_at else "Syncs only on request"


def _progress(run: Run) -> Progress:
    stage = "Cancelling" if run.is_cancel_requested else run.stage
    amount = f"{run.done:,} of {run.to_run:,} jobs" if run.to_run else counted(run.read, "job")
    seconds, left = (now() - run.stage_started_at).total_seconds(), run.to_run - run.done
    rate = (run.done if run.to_run else run.read) / seconds if seconds > _SECONDS_TO_KNOW_A_RATE else 0
    pace = f"{rate:,.{0 if rate >= 10 else 1}f} jobs/s" if rate and (left > 0 or not run.to_run) else ""
    if pace and left > 0:
        pace += f", {duration_text(left / rate)} left"
    names = ("written", "filtered", "failed", "removed")
    counts = [f"{count:,} {name}" for name in names if (count := getattr(run, name))]
    so_far = " · ".join(filter(None, (*counts, ai_text(run.spent))))
    return Progress(f"{stage}: {amount}", 100 * run.done // max(run.to_run, run.done, 1), pace, so_far)


@dataclass
class LostBoard:
    source_id: int
    board: str
    text: str


@dataclass
class Counts:
    feed_id: int = 0
    figures: dict[str, str] = field(default_factory=dict)  # they add up to the feed's jobs
    documents: str = ""
    failed: int = 0
    by_older_versions: int = 0
    held: int = 0
    held_by: int = 0
    held_examples: list[str] = field(default_factory=list)
    lost_boards: list[LostBoard] = field(default_factory=list)
    lost_fields: list[str] = field(default_factory=list)
    waiting_cost: str = ""
    spend: str = ""
    spend_by_node: list[str] = field(default_factory=list)


class CountsState(PageState, rx.State):
    view: Counts = Counts()

    def _read(self, address: Address) -> Counts:
        view = get_feed(address.id)
        totals, standing, held_examples = view.ledger_counts()
        shown = {name: count for name, count in totals._asdict().items() if count or name not in ("hidden", "merged")}
        counts = Counts(
            feed_id=view.feed.id,
            figures={name.title(): f"{count:,}" for name, count in shown.items()},
            documents=counted(standing.documents, "document"),
            failed=standing.failed,
            by_older_versions=standing.by_older_versions,
            held=standing.held,
            held_by=standing.held_by or 0,
            held_examples=held_examples,
            lost_fields=sorted({name for each in view.losses() for name in each.lost}) if totals.waiting else [],
        )
        for source_id, board, since, jobs in lost_boards.of_sources(view.plan.sources):
            text = (
                f"The board {board} has been gone since {since:%Y-%m-%d}, and still has {counted(jobs, 'job')} listed."
            )
            counts.lost_boards.append(LostBoard(source_id, board, text))
        with suppress(UserError):  # the pipeline is too slow to estimate
            if totals.waiting and view.still_to_run is None and (cost := estimate_waiting(view.feed.id)) and cost.calls:
                counts.waiting_cost = f"The waiting jobs need {counted(cost.calls, 'AI call')}: {price_text(cost)}."
        if by_node := view.spending():
            month = cost_text(reduce(Spent.plus, by_node.values()))
            counts.spend = f"AI spend this month: {month} of {dollars(view.feed.ai_budget)}"
            counts.spend_by_node = [f"{node}: {ai_text(spent)}" for node, spent in by_node.items()]
        return counts
