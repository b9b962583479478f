"""The routes. A page only assembles: its data is in state/, its building blocks in layout.py."""

from typing import Any

import reflex as rx

from pipeline_studio.web.layout import empty_state, frame, link_button
from pipeline_studio.web.pages import access, feed, feed_form, feeds, pipelines, search, settings, sources
from pipeline_studio.web.state.access import AccessState
from pipeline_studio.web.state.feed import FeedState
from pipeline_studio.web.state.feed_form import FeedFormState
from pipeline_studio.web.state.feeds import FeedsState
from pipeline_studio.web.state.pipelines import PipelinesState
from pipeline_studio.web.state.search import SearchState
from pipeline_studio.web.state.settings import SettingsState
from pipeline_studio.web.state.sources import SourcesState


def _not_found() -> Any:
    return frame(
        "",
        empty_state(
            "map-pin-off",
            "There is no such page",
            "The address may be mistyped.",
            link_button("Go to the feeds", "/feeds"),
        ),
    )


def add_pages(app: rx.App) -> None:
    routes: list[tuple[str, str, Any, Any]] = [
        ("/", "Outbound feeds", feeds.feed_list, FeedsState.load),
        ("/feeds", "Outbound feeds", feeds.feed_list, FeedsState.load),
        ("/feeds/new", "New feed", feed_form.new_feed, FeedFormState.load),
        ("/feeds/[feed_id]", "Feed", feed.feed_page, [FeedState.load, FeedFormState.load]),
        ("/feeds/[feed_id]/search", "Search", search.search_page, SearchState.load),
        ("/pipelines", "Pipelines", pipelines.pipeline_list, PipelinesState.load),
        ("/pipelines/new", "New pipeline", pipelines.template_picker, None),
        ("/pipelines/[pipeline_id]", "Editor", pipelines.editor, None),
        ("/sources", "Sources", sources.source_list, SourcesState.load),
        ("/settings", "Settings", settings.settings_page, SettingsState.load),
        ("/access", "Access", access.access_page, AccessState.load),
        ("/404", "Not found", _not_found, None),
    ]
    for route, title, page, on_load in routes:
        app.add_page(page, route=route, title=f"{title} · Pipeline Studio", on_load=on_load, image="logo.svg")
