from typing import Any

import reflex as rx

from pipeline_studio.web.pages.search.state import FacetGroup, FacetValue, Result, SearchState
from pipeline_studio.web.pages.shared.components import DownloadButton, UrlCheckbox, UrlChoice, UrlLink, UrlSearchBox
from pipeline_studio.web.pages.shared.layout import empty_state, frame, header, link_button, live

view = SearchState.view


def search_page() -> Any:
    feed = f"/feeds/{view.feed_id}"
    box = UrlSearchBox.create(
        param="q", label="Search", placeholder="Search by title, skill, company or place", is_main=True
    )
    nothing = rx.cond(
        view.is_narrowed,
        empty_state("search-x", "No job matches", "Try fewer words or filters, or the start of a word."),
        empty_state("inbox", "The index is empty", "Sync the feed to fill it.", link_button("Go to the feed", feed)),
    )
    orders = UrlChoice.create(param="sort", label="Sort by", options=view.orders)
    results = rx.el.div(
        rx.el.div(
            rx.el.p(view.summary, class_name="muted small", role="status"),
            rx.cond(view.without_filters, UrlLink.create("Clear filters", href=view.without_filters)),
            rx.cond(
                view.orders,
                rx.el.div(rx.el.span("Sort by", class_name="muted"), orders, class_name="actions small sorting"),
            ),
            class_name="actions",
        ),
        rx.cond(view.results, rx.el.div(rx.foreach(view.results, _result), class_name="card search-results"), nothing),
        rx.el.div(
            rx.cond(view.previous_page, link_button("Previous", view.previous_page, variant="soft")),
            rx.cond(view.next_page, link_button("Next", view.next_page, variant="soft")),
            class_name="actions",
        ),
        class_name="stack tight",
    )
    facets = rx.el.aside(rx.foreach(view.facets, _facet), class_name="card facets", aria_label="Filters")
    download = DownloadButton.create("Download NDJSON", path=f"{feed}/documents")
    subtitle = "The documents in the built-in index, as the pipeline left them."
    missing = empty_state(
        "search-x", "Nothing to search", f"{SearchState.error}.", link_button("Go to the feeds", "/feeds")
    )
    return frame(
        "/feeds",
        live(
            SearchState,
            header("Search", subtitle, download, back=(view.feed_name, feed)),
            box,
            rx.el.div(rx.cond(view.facets, facets), results, class_name="search-columns"),
            milliseconds=0,
            missing=missing,
        ),
    )


def _facet(group: FacetGroup) -> Any:
    def line(each: FacetValue) -> Any:
        return rx.el.label(
            UrlCheckbox.create(param=group.param, value=each.value),
            rx.el.span(each.label, title=each.label, dir="auto", class_name="clipped"),
            rx.el.span(each.count, class_name="muted small"),
            key=each.value,
        )

    return rx.el.fieldset(
        rx.el.legend(group.title),
        rx.cond(group.minimums, UrlChoice.create(param=group.param, label=group.title, options=group.minimums)),
        rx.el.div(rx.foreach(group.lines, line), class_name="facet-values"),
        rx.cond(group.note, rx.el.p(group.note, class_name="muted small")),
        rx.cond(group.more, rx.el.p(UrlLink.create(group.more, href=group.more_link), class_name="small")),
        key=group.param,
    )


def _result(result: Result) -> Any:
    def fact(icon: str, text: Any) -> Any:
        return rx.cond(text, rx.el.li(rx.icon(icon, size=14, aria_hidden=True), rx.el.span(text, dir="auto")))

    link = rx.el.a(result.title, href=result.url, target="_blank", rel="noopener noreferrer")
    return rx.el.article(
        rx.el.h2(rx.cond(result.url, link, rx.el.span(result.title)), dir="auto"),
        rx.el.ul(
            fact("building-2", result.company),
            fact("map-pin", result.place),
            fact("banknote", result.pay),
            fact("calendar", result.date),
            class_name="job-facts",
        ),
        rx.cond(result.summary, rx.el.p(result.summary, dir="auto")),
        rx.el.details(rx.el.summary("Document"), rx.el.pre(result.json)),
        key=result.key,
    )
