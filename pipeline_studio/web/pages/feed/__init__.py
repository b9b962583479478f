"""One feed's page."""

from typing import Any

import reflex as rx

from pipeline_studio.web.pages.feed.card import card, destination_card, feed_action, is_busy
from pipeline_studio.web.pages.feed.failures import failures_dialog
from pipeline_studio.web.pages.feed.public import public_card
from pipeline_studio.web.pages.feed.push_log import push_log
from pipeline_studio.web.pages.feed.state import CardState
from pipeline_studio.web.pages.shared.components import tsx
from pipeline_studio.web.pages.shared.layout import empty_state, frame, header, link_button, live


def feed_page() -> Any:
    back = link_button("Go to the feeds", "/feeds")
    open_pipeline = link_button("Open pipeline", f"/pipelines/{card.pipeline_id}", "workflow", variant="soft")
    pace = rx.cond(is_busy, 500, 3000)
    return frame(
        "/feeds",
        live(
            CardState,
            header(
                card.line.name,
                card.line.route,
                rx.cond(card.pipeline_id, open_pipeline),
                feed_action("DELETE", "Delete feed", look="gray", go_to="/feeds"),
                back=("Outbound feeds", "/feeds"),
            ),
            rx.el.div(
                rx.el.div(
                    destination_card(), public_card(), tsx("jobs/JobsCard", "JobsCard"), push_log(), class_name="stack"
                ),
                rx.el.section(rx.el.h2("Settings"), tsx("feeds/FeedForm", "FeedForm"), class_name="card padded"),
                class_name="feed-columns",
            ),
            failures_dialog(),
            milliseconds=pace,
            ignores_query=True,
            missing=empty_state("send", "This feed no longer exists", "It may have been deleted.", back),
        ),
    )
