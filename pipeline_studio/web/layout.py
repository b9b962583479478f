"""The frame and the building blocks that pages share."""

from typing import Any

import reflex as rx

from pipeline_studio.web.components import EstimateCard, LogoutButton, SessionNotice, SettingsForm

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
            label,
            href=href,
            class_name="menu-item",
            aria_current="page" if href == section else None,
        )
        for label, href, icon in _MENU
    ]
    return rx.el.div(
        rx.el.nav(
            rx.el.a(rx.el.img(src="/logo.svg", alt=""), "Pipeline Studio", href="/feeds", class_name="brand"),
            rx.el.div("Data", class_name="menu-heading"),
            *data,
            rx.el.div("System", class_name="menu-heading"),
            settings,
            access,
            rx.el.div(
                LogoutButton.create(),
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
        rx.el.main(SessionNotice.create(), *content, class_name="page"),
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
    return rx.el.div(rx.el.table(rx.el.thead(rx.el.tr(*cells)), rx.el.tbody(rows)), class_name="card table")


def badge(label: Any, color: Any) -> Any:
    return rx.badge(label, color_scheme=color, high_contrast=True)


def notice(color: Any, *content: Any) -> Any:
    return rx.el.div(*content, class_name="notice", data_accent_color=color, role="status")


def confirming(trigger: Any, title: Any, consequence: Any, action: str, on_confirm: Any, color: Any = "red") -> Any:
    return rx.alert_dialog.root(
        rx.alert_dialog.trigger(trigger),
        rx.alert_dialog.content(
            rx.alert_dialog.title(title),
            rx.alert_dialog.description(consequence, size="2"),
            rx.el.div(
                rx.alert_dialog.cancel(rx.button("Cancel", variant="soft", color_scheme="gray")),
                rx.alert_dialog.action(rx.button(action, color_scheme=color, on_click=on_confirm)),
                class_name="dialog-actions",
            ),
            max_width="460px",
        ),
    )


def settings_form(state: Any, submit_label: str, *buttons: Any, **props: Any) -> Any:
    """The form of a FormState that has a `save` handler."""
    return SettingsForm.create(
        *buttons,
        form=state.form,
        error=state.form_error,
        success=state.form_success,
        busy=state.is_saving,
        on_save=state.save,
        submit_label=submit_label,
        **props,
    )


def asking_to_pay(
    estimate: Any, title: str, what: Any, action: str, on_confirm: Any, on_decline: Any, *more: Any, is_open: Any = None
) -> Any:
    return rx.dialog.root(
        rx.dialog.content(
            rx.dialog.title(title),
            rx.el.div(
                rx.dialog.description(what, size="2"),
                EstimateCard.create(estimate=estimate),
                *more,
                class_name="stack tight",
            ),
            rx.el.div(
                rx.button("Cancel", variant="soft", color_scheme="gray", on_click=on_decline),
                rx.button(action, on_click=on_confirm),
                class_name="dialog-actions",
            ),
            max_width="620px",
        ),
        open=estimate != "" if is_open is None else is_open,
        on_open_change=on_decline,
    )


def row_button(icon: str, label: Any, **props: Any) -> Any:
    return rx.icon_button(
        rx.icon(icon, size=16), aria_label=label, title=label, variant="ghost", color_scheme="gray", **props
    )


def delete_button(name: Any, consequence: Any, on_confirm: Any, is_in_use: Any) -> Any:
    """Something in use is not worth a question: the click goes straight to the refusal, which says why."""
    return rx.cond(
        is_in_use,
        row_button("trash-2", f"Delete {name}", on_click=on_confirm),
        confirming(row_button("trash-2", f"Delete {name}"), f"Delete “{name}”?", consequence, "Delete", on_confirm),
    )


def links(items: Any, when_none: str) -> Any:
    each = rx.foreach(items, lambda item: rx.el.a(item.label, href=item.href, class_name="chip"))
    return rx.cond(items, rx.el.div(each, class_name="chips"), rx.el.span(when_none, class_name="muted"))
