from typing import Any

import reflex as rx

from pipeline_studio.web.components import DownloadButton
from pipeline_studio.web.layout import empty_state, frame, header, link_button
from pipeline_studio.web.state.search import FacetGroup, FacetValue, Piece, Result, SearchState


def search_page() -> Any:
    feed = f"/feeds/{SearchState.feed}"
    box = rx.input(
        rx.input.slot(rx.icon("search", size=16)),
        placeholder="Search by title, skill, company or place",
        aria_label="Search",
        size="3",
        auto_focus=True,
        on_change=SearchState.search.debounce(120),
    )
    nothing = rx.cond(
        (SearchState.query != "") | SearchState.has_picks,
        empty_state("search-x", "No document matches", "Try fewer words or filters, or the start of a word."),
        empty_state("inbox", "The index is empty", "Sync the feed to fill it.", link_button("Go to the feed", feed)),
    )
    clear = rx.el.button("Clear filters", on_click=SearchState.clear_picks, class_name="text-button small")
    results = rx.el.div(
        rx.el.div(
            rx.el.p(SearchState.summary, class_name="muted small", role="status"),
            rx.cond(SearchState.has_picks, clear),
            rx.cond(SearchState.orders, _orders()),
            class_name="actions",
        ),
        rx.cond(
            SearchState.results, rx.el.div(rx.foreach(SearchState.results, _result), class_name="card results"), nothing
        ),
        rx.el.div(
            rx.cond(SearchState.page > 0, rx.button("Previous", variant="soft", on_click=SearchState.turn_page(-1))),
            rx.cond(SearchState.has_more, rx.button("Next", variant="soft", on_click=SearchState.turn_page(1))),
            class_name="actions",
        ),
        class_name="stack tight",
    )
    columns = rx.el.div(rx.cond(SearchState.facets, _facets()), results, class_name="search-columns")
    download = DownloadButton.create("Download NDJSON", path=f"/api{feed}/documents.ndjson")
    return frame(
        "/feeds",
        header(
            "Search",
            "The documents in the built-in index, as the pipeline left them.",
            download,
            back=(SearchState.feed_name, feed),
        ),
        rx.cond(
            SearchState.error,
            empty_state("search-x", "Nothing to search", SearchState.error, link_button("Go to the feeds", "/feeds")),
            rx.cond(rx.State.is_hydrated & (SearchState.summary != ""), rx.el.div(box, columns, class_name="stack")),
        ),
    )


def _orders() -> Any:
    choice = rx.el.select(
        rx.el.option(rx.cond(SearchState.query, "Best match", "Last written"), value=""),
        rx.foreach(SearchState.orders, lambda order: rx.el.option(order.label, value=order.value)),
        value=SearchState.order,
        on_change=SearchState.sort,
        aria_label="Sort by",
    )
    return rx.el.div(rx.el.span("Sort by", class_name="muted"), choice, class_name="actions small sorting")


def _facets() -> Any:
    return rx.el.aside(
        rx.foreach(SearchState.facets, _facet),
        class_name="card facets",
        aria_label="Filters",
    )


def _facet(group: FacetGroup) -> Any:
    def line(each: FacetValue) -> Any:
        return rx.el.label(
            rx.el.input(
                type="checkbox",
                checked=each.is_picked,
                on_change=lambda is_on: SearchState.pick(group.field, each.value, is_on),
            ),
            rx.el.span(each.label, title=each.label, dir="auto", class_name="clipped"),
            rx.el.span(each.count, class_name="muted small"),
            key=each.value,
        )

    return rx.el.fieldset(
        rx.el.legend(group.title, title=group.field),
        rx.foreach(group.lines, line),
        rx.el.p(group.more, class_name="muted small"),
        key=group.field,
    )


def _result(result: Result) -> Any:
    return rx.el.article(
        rx.el.h2(result.title, dir="auto"),
        rx.el.div(result.facts, class_name="muted small"),
        rx.el.p(rx.foreach(result.snippet, _piece), dir="auto"),
        rx.el.details(rx.el.summary("Document"), rx.el.pre(result.json)),
        key=result.key,
    )


def _piece(piece: Piece) -> Any:
    return rx.cond(piece.is_match, rx.el.mark(piece.text), rx.el.span(piece.text))
