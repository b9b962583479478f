"""The routes. Each page is a module or package that holds its view, its state and its wording."""

from typing import Any

import reflex as rx

from pipeline_studio.web.pages import access, feed, feeds, jobs, pipelines, search, settings, sources
from pipeline_studio.web.pages.shared.layout import empty_state, frame, link_button


def _not_found() -> Any:
    back = link_button("Go to the feeds", "/feeds")
    return frame("", empty_state("map-pin-off", "There is no such page", "The address may be mistyped.", back))


_PAGES = (
    ("/", "Outbound feeds", feeds.feed_list),
    ("/feeds", "Outbound feeds", feeds.feed_list),
    ("/feeds/new", "New feed", feeds.new_feed),
    ("/feeds/[feed_id]", "Feed", feed.feed_page),
    ("/feeds/[feed_id]/jobs", "Jobs", jobs.jobs_page),
    ("/feeds/[feed_id]/search", "Search", search.search_page),
    ("/pipelines", "Pipelines", pipelines.pipeline_list),
    ("/pipelines/new", "New pipeline", pipelines.template_picker),
    ("/pipelines/[pipeline_id]", "Editor", pipelines.editor),
    ("/sources", "Sources", sources.source_list),
    ("/sources/[source_id]", "Source", sources.source_page),
    ("/settings", "Settings", settings.settings_page),
    ("/access", "Access", access.access_page),
    ("/404", "Not found", _not_found),
)


def add_pages(app: rx.App) -> None:
    for route, title, page in _PAGES:
        app.add_page(page, route=route, title=f"{title} · Pipeline Studio", image="logo.svg")
