"""Assembles the Reflex app."""

import reflex as rx
from starlette.types import ASGIApp

from pipeline_studio.web.pages import add_pages
from pipeline_studio.web.pages.shared.state import show_error
from pipeline_studio.web.public import with_preflights
from pipeline_studio.web.server.gate import Gate
from pipeline_studio.web.server.lifespan import background_work
from pipeline_studio.web.server.routes import make_routes


class _App(rx.App):
    def __call__(self) -> ASGIApp:
        return with_preflights(super().__call__())


app = _App(
    stylesheets=[
        "/studio.css",
        "/editor.css",
        "/search.css",
        "/access.css",
        "/sources.css",
        "/results.css",
        "/jobs.css",
    ],
    head_components=[rx.el.link(rel="icon", href="/logo.svg", type="image/svg+xml")],
    html_lang="en",
    api_transformer=[make_routes(), Gate],
    backend_exception_handler=show_error,
)
app.register_lifespan_task(background_work)
add_pages(app)
