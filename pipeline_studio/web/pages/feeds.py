from typing import Any

import reflex as rx

from pipeline_studio.web.components import Ticker
from pipeline_studio.web.layout import (
    badge,
    confirming,
    empty_state,
    frame,
    header,
    link_button,
    table,
)
from pipeline_studio.web.state.feeds import FeedLine, FeedsState


def feed_list() -> Any:
    advice = "A feed takes a source's jobs through a pipeline, and keeps an index in step with them."
    return frame(
        "/feeds",
        header(
            "Outbound feeds",
            "Each feed keeps one index in step with its sources.",
            link_button("New feed", "/feeds/new", "plus"),
        ),
        rx.cond(FeedsState.troubled, _attention()),
        rx.cond(FeedsState.demo_feed, _welcome()),
        rx.cond(
            FeedsState.lines,
            table(["Feed", "Status", "Last sync", "Schedule"], rx.foreach(FeedsState.lines, _row)),
            rx.cond(
                FeedsState.is_loaded,
                empty_state("send", "No feeds yet", advice, link_button("Create a feed", "/feeds/new")),
            ),
        ),
        Ticker.create(milliseconds=3000, on_tick=FeedsState.load),
    )


def _attention() -> Any:
    def item(line: FeedLine) -> Any:
        link = rx.el.a(line.name, href=f"/feeds/{line.id}", class_name="text-button")
        return rx.el.li(link, rx.el.p(line.trouble, class_name="small"))

    return rx.el.section(
        rx.el.h2(rx.icon("triangle-alert", size=16), "Needs attention"),
        rx.el.ul(rx.foreach(FeedsState.troubled, item)),
        class_name="card attention",
        aria_label="Needs attention",
    )


def _welcome() -> Any:
    return rx.el.section(
        rx.el.h2("A demo is ready to try"),
        rx.el.p(
            "200 invented jobs went through a pipeline into the built-in index. "
            "Search them, see how they were made, then bring your own."
        ),
        rx.el.div(
            link_button("Search the demo jobs", f"/feeds/{FeedsState.demo_feed}/search", "search"),
            rx.cond(
                FeedsState.demo_pipeline,
                link_button(
                    "Open its pipeline", f"/pipelines/{FeedsState.demo_pipeline}", "workflow", variant="surface"
                ),
            ),
            link_button("Add your own jobs", "/sources", "upload", variant="surface"),
            rx.spacer(),
            confirming(
                rx.button("Delete the demo", variant="ghost", color_scheme="gray"),
                "Delete the demo?",
                "Its feed, index, pipeline and sample jobs go, except what another feed uses. It will not come back.",
                "Delete",
                FeedsState.remove_demo,
            ),
            class_name="actions",
        ),
        class_name="card welcome",
    )


def _row(line: FeedLine) -> Any:
    return rx.el.tr(
        rx.el.td(
            rx.el.a(line.name, href=f"/feeds/{line.id}", class_name="row-title"),
            rx.el.div(line.route, class_name="muted small clipped"),
        ),
        rx.el.td(badge(line.status, line.color)),
        rx.el.td(line.last_sync, class_name="muted"),
        rx.el.td(line.schedule, class_name="muted"),
    )
