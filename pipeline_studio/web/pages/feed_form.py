from typing import Any

import reflex as rx

from pipeline_studio.web.layout import asking_to_pay, empty_state, frame, header, link_button, settings_form
from pipeline_studio.web.pages.index_card import takeover_dialog
from pipeline_studio.web.state.feed_form import FeedFormState


def feed_form(submit_label: str) -> Any:
    what = "This pipeline asks a model about each job. From the next sync on, that is billed to your key."
    return rx.fragment(
        settings_form(FeedFormState, submit_label, on_test=FeedFormState.check),
        asking_to_pay(
            FeedFormState.estimate,
            "Run these jobs through AI?",
            what,
            "Accept and save",
            FeedFormState.confirm,
            FeedFormState.decline,
        ),
        _takeover_question(),
    )


def _takeover_question() -> Any:
    view = FeedFormState.takeover
    remove = rx.checkbox(
        f"Remove the {view.leftovers:,} left over at once, then sync. That cannot be undone.",
        checked=FeedFormState.wants_removal,
        on_change=FeedFormState.want_removal,
    )
    later = rx.el.p(
        "Otherwise they stay. You can remove them after the first sync, with Leftovers on the feed's page.",
        class_name="muted small",
    )
    accept = rx.button(
        rx.cond(view.consent, rx.cond(FeedFormState.wants_removal, "Take over and remove", "Take over"), "Save anyway"),
        color_scheme=rx.cond(FeedFormState.wants_removal, "red", "indigo"),
        on_click=FeedFormState.take_over,
    )
    choice = rx.cond(view.can_remove, rx.fragment(remove, later))
    return takeover_dialog("Take over this index?", view, FeedFormState.decline, choice, accept)


def new_feed() -> Any:
    return frame(
        "/feeds",
        header(
            "New feed", "Choose the jobs, what happens to them, and where they go.", back=("Outbound feeds", "/feeds")
        ),
        rx.cond(
            FeedFormState.has_sources,
            rx.el.div(feed_form("Create feed"), class_name="card padded narrow"),
            empty_state(
                "database", "Add a source first", "A feed needs jobs to send.", link_button("Go to sources", "/sources")
            ),
        ),
    )
