from typing import Any

import reflex as rx

from pipeline_studio.web.components import Ticker
from pipeline_studio.web.feed_card import LostBoard
from pipeline_studio.web.layout import (
    asking_to_pay,
    badge,
    confirming,
    empty_state,
    frame,
    header,
    link_button,
    notice,
)
from pipeline_studio.web.pages.feed_form import feed_form
from pipeline_studio.web.pages.index_card import index_card
from pipeline_studio.web.pages.job_lookup import job_lookup
from pipeline_studio.web.pages.push_log import push_log, see_failures
from pipeline_studio.web.state.feed import FeedState

card, totals = FeedState.card, FeedState.totals
_CANNOT_START = card.is_busy | card.is_paused


def feed_page() -> Any:
    missing = empty_state(
        "send", "This feed no longer exists", "It may have been deleted.", link_button("Go to the feeds", "/feeds")
    )
    return frame("/feeds", rx.cond(FeedState.is_missing, missing, rx.cond(FeedState.line.id, _content())))


def _content() -> Any:
    delete = confirming(
        rx.button("Delete feed", variant="soft", color_scheme="gray"),
        f"Delete “{FeedState.line.name}”?",
        rx.cond(
            card.is_builtin,
            "Its built-in index and push log go with it.",
            "Its push log goes with it. The documents at the destination stay there.",
        ),
        "Delete",
        FeedState.remove,
    )
    open_pipeline = link_button("Open pipeline", f"/pipelines/{card.pipeline_id}", "workflow", variant="soft")
    return rx.fragment(
        header(
            FeedState.line.name,
            FeedState.line.route,
            rx.cond(card.pipeline_id, open_pipeline),
            delete,
            back=("Outbound feeds", "/feeds"),
        ),
        rx.el.div(
            rx.el.div(_destination_card(), job_lookup(), push_log(), class_name="stack"),
            rx.el.section(rx.el.h2("Settings"), feed_form("Save settings"), class_name="card padded"),
            class_name="feed-columns",
        ),
        _resync_dialog(),
        _retry_dialog(),
        _rebuild_dialog(),
        Ticker.create(milliseconds=rx.cond(card.is_busy, 500, 3000), on_tick=FeedState.refresh),
    )


def _destination_card() -> Any:
    figures = (
        ("Documents", totals.documents),
        ("Waiting", totals.waiting),
        ("Filtered", totals.filtered),
        ("Failed", totals.failed),
    )
    progress = rx.el.div(
        rx.progress(value=card.percent, aria_label="Progress of the sync"),
        rx.el.div(rx.el.strong(card.stage), rx.el.span(card.pace, class_name="muted"), class_name="spread small"),
        rx.el.div(card.so_far, class_name="muted small"),
        class_name="stack tight",
    )
    return rx.el.section(
        rx.el.div(
            rx.el.div(rx.el.h2(card.label), rx.el.div(card.address, class_name="muted small clipped")),
            rx.el.div(
                badge(FeedState.line.status, FeedState.line.color),
                rx.cond(~card.is_busy, rx.el.div(card.next_run, class_name="muted small")),
                class_name="card-status",
            ),
            class_name="spread",
        ),
        rx.el.dl(*(_figure(name, count) for name, count in figures), class_name="figures"),
        rx.cond(card.is_busy, progress, _notices()),
        rx.cond(totals.spend, _spend()),
        _buttons(),
        index_card(),
        class_name="card padded stack",
        aria_label="Destination",
    )


def _figure(name: str, count: Any) -> Any:
    return rx.el.div(rx.el.dt(name), rx.el.dd(rx.cond(totals.is_known, f"{count:,}", "…")))


def _lost_board(board: LostBoard) -> Any:
    remove = rx.button(
        "Remove its jobs", color_scheme="red", on_click=FeedState.remove_lost_board(board.source_id, board.part)
    )
    return notice("amber", board.text, remove)


def _notices() -> Any:
    switch = rx.button("Switch to the fresh index", color_scheme="red", on_click=FeedState.allow_switch)
    accept = rx.button(
        "Accept the change", color_scheme="red", on_click=FeedState.accept_lost_fields(totals.lost_fields)
    )
    held = rx.fragment(
        rx.el.ul(rx.foreach(totals.held_examples, lambda example: rx.el.li(example, dir="auto"))),
        rx.button(
            f"Remove {totals.held:,} from the destination",
            color_scheme="red",
            on_click=FeedState.allow_removals(card.last_run),
        ),
    )
    return rx.fragment(
        rx.cond(
            card.message,
            notice(
                FeedState.line.color,
                rx.el.p(card.message),
                rx.cond(card.has_failures, see_failures(card.last_run)),
                rx.cond(totals.held, held),
                rx.cond(card.awaits_switch, switch),
                rx.cond(totals.lost_fields.length() > 0, accept),
            ),
        ),
        rx.cond(
            totals.by_older_versions,
            notice(
                "indigo",
                f"Documents built by an older version of the pipeline: {totals.by_older_versions:,}. "
                "Full resync rebuilds them.",
            ),
        ),
        rx.cond(totals.waiting_cost, notice("indigo", totals.waiting_cost)),
        rx.foreach(totals.lost_boards, _lost_board),
        rx.cond(card.former_address, notice("gray", f"What this feed wrote to {card.former_address} was left there.")),
    )


def _spend() -> Any:
    lines = rx.foreach(totals.spend_by_node, lambda line: rx.el.div(line, class_name="muted"))
    return rx.el.div(rx.el.strong(totals.spend), lines, class_name="small")


def _resync_dialog() -> Any:
    fresh = rx.checkbox(
        "Pay for fresh answers in place of the saved ones",
        checked=FeedState.wants_fresh_answers,
        on_change=FeedState.full_resync,
    )
    what = "Every job is run and written again, in place."
    return asking_to_pay(
        FeedState.resync_estimate,
        "Full resync",
        what,
        "Resync",
        FeedState.confirm_resync,
        FeedState.decline_resync,
        fresh,
    )


def _retry_dialog() -> Any:
    what = "The failed jobs are run again, along with any that are waiting."
    answers = FeedState.confirm_retry, FeedState.decline_retry
    return asking_to_pay(FeedState.retry_estimate, "Retry failed", what, "Retry", *answers)


def _rebuild_dialog() -> Any:
    question = FeedState.rebuild_question
    answers = FeedState.confirm_rebuild, FeedState.decline_rebuild
    return asking_to_pay(
        FeedState.rebuild_estimate, "Rebuild the index?", question, "Rebuild", *answers, is_open=question != ""
    )


def _rebuild_button() -> Any:
    return rx.cond(
        card.is_rebuilding,
        rx.button("Cancel rebuild", on_click=FeedState.cancel_rebuild, variant="soft", color_scheme="gray"),
        rx.button("Rebuild index", on_click=FeedState.ask_about_rebuild, disabled=_CANNOT_START, variant="soft"),
    )


def _buttons() -> Any:
    return rx.el.div(
        rx.button(rx.icon("refresh-cw", size=15), "Sync now", on_click=FeedState.sync_now, disabled=_CANNOT_START),
        rx.button(
            "Full resync",
            on_click=FeedState.full_resync(False),
            disabled=_CANNOT_START,
            variant="soft",
            title="Run and write every job again, in place",
        ),
        rx.cond(
            totals.failed,
            rx.button("Retry failed", on_click=FeedState.retry_failed, disabled=_CANNOT_START, variant="soft"),
        ),
        rx.cond(card.can_rebuild, _rebuild_button()),
        rx.cond(card.is_builtin, link_button("Search", f"/feeds/{FeedState.line.id}/search", "search", variant="soft")),
        rx.spacer(),
        rx.cond(card.is_busy, rx.button("Cancel", on_click=FeedState.cancel, variant="soft", color_scheme="red")),
        rx.cond(
            card.is_paused,
            rx.button(rx.icon("play", size=15), "Resume", on_click=FeedState.resume),
            rx.button(
                rx.icon("pause", size=15), "Pause", on_click=FeedState.pause, variant="soft", color_scheme="gray"
            ),
        ),
        class_name="actions",
    )
