"""The destination card: the feed's counts, what waits for the user, and its buttons."""

from typing import Any

import reflex as rx

from pipeline_studio.web.pages.feed.state import CardState, CountsState, LostBoard
from pipeline_studio.web.pages.shared.components import UrlLink, tsx
from pipeline_studio.web.pages.shared.layout import action, badge, link_button, live, notice

card, counts = CardState.view, CountsState.view
is_busy = card.progress.stage != ""
_IS_COUNTED = counts.feed_id == card.line.id
_CANNOT_START = is_busy | card.is_paused


def feed_action(request: str, *content: Any, **props: Any) -> Any:
    method, _, path = request.partition(" ")
    return action(f"{method} /feeds/{{feed_id}}{path}", *content, params={"feed_id": card.line.id}, **props)


def _sync(label: Any, look: str = "soft", **options: Any) -> Any:
    return feed_action("POST /sync", label, body=options, look=look, disabled=_CANNOT_START, working="Estimating")


def destination_card() -> Any:
    figures = rx.cond(
        _IS_COUNTED,
        rx.foreach(counts.figures, lambda figure: _figure(figure[0], figure[1])),
        rx.fragment(*(_figure(name, "…") for name in ("Written", "Waiting", "Filtered", "Failed"))),
    )
    progress = rx.el.div(
        rx.progress(value=card.progress.percent, aria_label="Progress of the sync"),
        rx.el.div(
            rx.el.strong(card.progress.stage),
            rx.el.span(card.progress.pace, class_name="muted"),
            class_name="spread small",
        ),
        rx.el.div(card.progress.so_far, class_name="muted small"),
        class_name="stack tight",
    )
    spend = rx.foreach(counts.spend_by_node, lambda line: rx.el.div(line, class_name="muted"))
    where = rx.el.div(
        rx.cond(_IS_COUNTED, f"{counts.documents} in ", ""), card.address, class_name="muted small clipped"
    )
    return rx.el.section(
        rx.el.div(
            rx.el.div(rx.el.h2(card.label), where),
            rx.el.div(
                badge(card.line.status, card.line.color),
                rx.cond(~is_busy, rx.el.div(card.next_run, class_name="muted small")),
                class_name="card-status",
            ),
            class_name="spread",
        ),
        rx.el.dl(figures, class_name="figures"),
        rx.cond(is_busy, progress, _notices()),
        rx.cond(_IS_COUNTED & (counts.spend != ""), rx.el.div(rx.el.strong(counts.spend), spend, class_name="small")),
        _buttons(),
        rx.cond(card.has_search_fields, _index_buttons()),
        live(CountsState, milliseconds=rx.cond(is_busy, 2000, 0), refresh_key=card.changes, ignores_query=True),
        class_name="card padded stack",
        aria_label="Destination",
    )


def _figure(name: Any, count: Any) -> Any:
    return rx.el.div(rx.el.dt(name), rx.el.dd(count))


def _notices() -> Any:
    removals = rx.fragment(
        rx.el.ul(rx.foreach(counts.held_examples, lambda example: rx.el.li(example, dir="auto"))),
        _sync(f"Remove {counts.held:,} from the destination", "danger", allow_removals_of_run=counts.held_by),
    )
    message = notice(
        card.line.color,
        rx.el.p(card.message),
        rx.cond(card.failures_link, UrlLink.create("See the failed jobs", href=card.failures_link)),
        rx.cond(_IS_COUNTED & (counts.held > 0), removals),
        rx.cond(card.awaits_switch, feed_action("POST /rebuild/switch", "Switch to the fresh index", look="danger")),
        rx.foreach(card.unmapped_sources, lambda link: link_button(link.label, link.href)),
        rx.cond(card.awaits_ai_approval, _sync("Allow the AI calls", "main", allow_ai_calls=True)),
        rx.cond(
            _IS_COUNTED & (counts.lost_fields.length() > 0),
            _sync("Accept the change", "danger", accept_lost_fields=counts.lost_fields),
        ),
    )
    outdated = f"Documents built by an older version of the pipeline: {counts.by_older_versions:,}."
    from_counts = rx.fragment(
        rx.cond(counts.by_older_versions, notice("indigo", outdated, _sync("Rerun", "main", rerun=True))),
        rx.cond(counts.waiting_cost, notice("indigo", counts.waiting_cost)),
        rx.foreach(counts.lost_boards, _lost_board),
    )
    return rx.fragment(
        rx.cond(card.message, message),
        rx.cond(_IS_COUNTED, from_counts),
        rx.cond(card.former_address, notice("gray", f"What this feed wrote to {card.former_address} was left there.")),
    )


def _lost_board(lost: LostBoard) -> Any:
    params = {"source_id": lost.source_id, "board": lost.board}
    remove = action("DELETE /sources/{source_id}/lost-board", "Remove its jobs", params=params, look="danger")
    return notice("amber", lost.text, remove)


def _buttons() -> Any:
    rebuild = rx.cond(
        card.is_rebuilding,
        feed_action("DELETE /rebuild", "Cancel rebuild", look="gray"),
        feed_action("POST /rebuild", "Rebuild index", disabled=_CANNOT_START, working="Reading the index"),
    )
    return rx.el.div(
        _sync(rx.fragment(rx.icon("refresh-cw", size=15), "Sync now"), "main"),
        _sync("Full resync", full=True),
        rx.cond(_IS_COUNTED & (counts.failed > 0), _sync("Retry failed", retry_failed=True)),
        rx.cond(card.can_rebuild, rebuild),
        rx.spacer(),
        rx.cond(is_busy, feed_action("POST /cancel", "Cancel", look="gray")),
        rx.cond(
            card.is_paused,
            feed_action("POST /resume", rx.icon("play", size=15), "Resume", look="main"),
            feed_action("POST /pause", rx.icon("pause", size=15), "Pause", look="gray"),
        ),
        class_name="actions",
    )


def _index_buttons() -> Any:
    leftovers = feed_action(
        "DELETE /leftovers", rx.icon("list-x", size=15), "Leftovers", look="gray", working="Reading the index"
    )
    return rx.el.div(
        rx.cond(card.is_built_in, link_button("Search", f"/feeds/{card.line.id}/search", "search", variant="soft")),
        tsx("feeds/SearchFields", "SearchFields"),
        rx.cond(card.can_take_over, leftovers),
        class_name="actions index-card",
    )
