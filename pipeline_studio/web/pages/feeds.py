from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from pipeline_studio.services.admin import demo
from pipeline_studio.services.feeds import feed_status
from pipeline_studio.web.pages.shared.components import tsx
from pipeline_studio.web.pages.shared.feed_line import FeedLine, feed_line
from pipeline_studio.web.pages.shared.layout import action, badge, empty_state, frame, header, link_button, live, table
from pipeline_studio.web.pages.shared.state import Address, PageState


@dataclass
class Feeds:
    lines: list[FeedLine] = field(default_factory=list)
    troubled: list[FeedLine] = field(default_factory=list)
    demo_feed: int = 0
    demo_pipeline: int = 0


class FeedsState(PageState, rx.State):
    view: Feeds = Feeds()

    def _read(self, address: Address) -> Feeds:
        lines, sample = [feed_line(view) for view in feed_status.list_feeds()], demo.demo_feed()
        demo_ids = (sample.id, sample.pipeline_id or 0) if sample else (0, 0)
        return Feeds(lines, [line for line in lines if line.trouble], *demo_ids)


view = FeedsState.view


def feed_list() -> Any:
    advice = "A feed takes a source's jobs through a pipeline, and keeps an index in step with them."
    feeds = rx.cond(
        view.lines,
        table(["Feed", "Status", "Last sync", "Schedule"], rx.foreach(view.lines, _row)),
        empty_state("send", "No feeds yet", advice, link_button("Create a feed", "/feeds/new")),
    )
    new = link_button("New feed", "/feeds/new", "plus")
    return frame(
        "/feeds",
        header("Outbound feeds", "Each feed keeps one index in step with its sources.", new),
        live(FeedsState, rx.cond(view.troubled, _attention()), rx.cond(view.demo_feed, _welcome()), feeds),
    )


def new_feed() -> Any:
    subtitle = "Choose the jobs, what happens to them, and where they go."
    return frame(
        "/feeds",
        header("New feed", subtitle, back=("Outbound feeds", "/feeds")),
        rx.el.div(tsx("feeds/FeedForm", "FeedForm"), class_name="card padded narrow"),
    )


def _attention() -> Any:
    def item(line: FeedLine) -> Any:
        link = rx.el.a(line.name, href=f"/feeds/{line.id}", class_name="text-button")
        return rx.el.li(link, rx.el.p(line.trouble, class_name="small"))

    return rx.el.section(
        rx.el.h2(rx.icon("triangle-alert", size=16), "Needs attention"),
        rx.el.ul(rx.foreach(view.troubled, item)),
        class_name="card attention",
        aria_label="Needs attention",
    )


def _welcome() -> Any:
    return rx.el.section(
        rx.el.h2("A demo is ready to try"),
        rx.el.p(
            "Invented jobs went through a pipeline into the built-in index. "
            "Search them, see how they were made, then bring your own."
        ),
        rx.el.div(
            link_button("Search the demo jobs", f"/feeds/{view.demo_feed}/search", "search"),
            rx.cond(
                view.demo_pipeline,
                link_button("Open its pipeline", f"/pipelines/{view.demo_pipeline}", "workflow", variant="surface"),
            ),
            link_button("Add your own jobs", "/sources", "upload", variant="surface"),
            rx.spacer(),
            action("DELETE /demo", "Delete the demo", look="quiet"),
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
        key=line.id,
    )
