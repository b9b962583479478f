from typing import Any

import reflex as rx

from pipeline_studio.web.components import DownloadButton
from pipeline_studio.web.layout import empty_state, frame, header, link_button
from pipeline_studio.web.state.search import Piece, Result, SearchState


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
        SearchState.query,
        empty_state("search-x", "No document has all those words", "Try fewer words, or the start of one."),
        empty_state("inbox", "The index is empty", "Sync the feed to fill it.", link_button("Go to the feed", feed)),
    )
    results = rx.el.div(
        box,
        rx.el.p(SearchState.summary, class_name="muted small", role="status"),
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
            rx.cond(rx.State.is_hydrated & (SearchState.summary != ""), results),
        ),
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
