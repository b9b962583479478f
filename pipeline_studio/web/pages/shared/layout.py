"""The frame and the building blocks that pages share."""

from typing import Any

import reflex as rx

from pipeline_studio.web.pages.shared.components import ActionButton, Live, tsx

_MENU = (
    ("Pipelines", "/pipelines", "workflow"),
    ("Outbound feeds", "/feeds", "send"),
    ("Sources", "/sources", "database"),
    ("Settings", "/settings", "settings"),
    ("Access", "/access", "key-round"),
)


def frame(section: str, *content: Any) -> Any:
    *data, settings, access = [
        rx.el.a(
            rx.icon(icon, size=16),
            rx.el.span(label),
            href=href,
            class_name="menu-item",
            aria_current="page" if href == section else None,
        )
        for label, href, icon in _MENU
    ]
    return rx.el.div(
        rx.el.nav(
            rx.el.a(
                rx.el.img(src="/logo.svg", alt=""), rx.el.span("Pipeline Studio"), href="/feeds", class_name="brand"
            ),
            rx.el.div("Data", class_name="menu-heading"),
            *data,
            rx.el.div("System", class_name="menu-heading"),
            settings,
            access,
            rx.el.div(
                tsx("access/session", "LogoutButton"),
                rx.icon_button(
                    rx.color_mode_cond(rx.icon("moon", size=16), rx.icon("sun", size=16)),
                    on_click=rx.toggle_color_mode,
                    variant="ghost",
                    color_scheme="gray",
                    aria_label="Switch between light and dark",
                ),
                class_name="menu-foot",
            ),
            class_name="menu",
            aria_label="Main",
        ),
        rx.el.main(tsx("access/session", "SessionNotice"), *content, class_name="page"),
        tsx("page/QuestionDialog", "QuestionDialog"),
        class_name="frame",
    )


def header(title: Any, subtitle: Any, *actions: Any, back: tuple[Any, Any] | None = None) -> Any:
    crumb = [rx.el.a(rx.icon("chevron-left", size=14), back[0], href=back[1], class_name="crumb")] if back else []
    return rx.el.header(
        rx.el.div(*crumb, rx.el.h1(title), rx.el.p(subtitle, class_name="muted")),
        rx.el.div(*actions, class_name="actions"),
        class_name="page-header",
    )


def link_button(label: Any, href: Any, icon: str | None = None, **style: Any) -> Any:
    return rx.button(rx.el.a(*([rx.icon(icon, size=16)] if icon else []), label, href=href), as_child=True, **style)


def empty_state(icon: str, title: str, advice: Any, *actions: Any) -> Any:
    return rx.el.div(
        rx.icon(icon, size=28), rx.el.h2(title), rx.el.p(advice, class_name="muted"), *actions, class_name="card empty"
    )


def table(headings: list[str], rows: Any, numeric: tuple[str, ...] = ()) -> Any:
    """An empty heading marks the column of row actions."""
    cells = [
        rx.el.th(
            heading or rx.el.span("Actions", class_name="visually-hidden"),
            class_name="number" if heading in numeric else "",
        )
        for heading in headings
    ]
    labels = {f"--heading-{at}": f'"{each} "' for at, each in enumerate(headings, 1) if each in numeric}  # for phones
    return rx.el.div(
        rx.el.table(rx.el.thead(rx.el.tr(*cells)), rx.el.tbody(rows)), class_name="card table", style=labels
    )


def badge(label: Any, color: Any) -> Any:
    return rx.badge(label, color_scheme=color, high_contrast=True)


def notice(color: Any, *content: Any) -> Any:
    return rx.el.div(*content, class_name="notice", data_accent_color=color, role="status")


def live(
    state: Any, *content: Any, milliseconds: Any = 3000, refresh_key: Any = "", missing: Any = None, **props: Any
) -> Any:
    """Content made from a PageState's view. It never shows under another page's address."""
    refusal = notice("amber", f"{state.error}.") if missing is None else missing
    return Live.create(
        rx.cond(state.error, refusal, rx.fragment(*content)),
        shown_url=state.shown_url,
        answered=state.answered,
        milliseconds=milliseconds,
        refresh_key=refresh_key,
        on_load=state.load,
        **props,
    )


def action(request: str, *content: Any, **props: Any) -> Any:
    """A button that calls the API, as in `action("POST /feeds/{feed_id}/sync", "Sync", params={"feed_id": 7})`."""
    method, route = request.split()
    return ActionButton.create(*content, method=method, route=route, **props)


def row_action(request: str, icon: str, label: Any, **props: Any) -> Any:
    return action(request, rx.icon(icon, size=16), label=label, **props)


def row_link(icon: str, label: Any, href: Any) -> Any:
    link = rx.el.a(rx.icon(icon, size=16), href=href, aria_label=label, title=label)
    return rx.icon_button(link, as_child=True, variant="ghost", color_scheme="gray")


def links(items: Any, when_none: str) -> Any:
    each = rx.foreach(items, lambda item: rx.el.a(item.label, href=item.href, title=item.label, class_name="chip"))
    return rx.cond(items, rx.el.div(each, class_name="chips"), rx.el.span(when_none, class_name="muted"))
