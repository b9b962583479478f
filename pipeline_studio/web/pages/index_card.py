"""The destination card's buttons and dialogs about the index itself."""

from typing import Any

import reflex as rx

from pipeline_studio.destinations.shared.search_fields import ROLES
from pipeline_studio.web.layout import notice, table
from pipeline_studio.web.state.index_card import FieldLine, IndexCardState

State = IndexCardState


def index_card() -> Any:
    fields = _button("Search fields", "sliders-horizontal", "fields", State.open_fields)
    leftovers = _button("Leftovers", "list-x", "leftovers", State.open_leftovers)
    row = rx.el.div(
        fields,
        rx.cond(State.has_leftovers, leftovers),
        _fields_dialog(),
        _leftovers_dialog(),
        class_name="actions index-card",
    )
    return rx.fragment(rx.cond(State.has_search_fields, row), on_mount=State.load)


def takeover_dialog(title: str, view: Any, on_close: Any, more: Any, *buttons: Any) -> Any:
    """`view` is a TakeoverView."""
    figures = (("Replaced", view.replaced), ("Added", view.added), ("Left over", view.leftovers))
    examples = rx.el.div(
        rx.el.p("Leftovers are the documents that no job stands for, such as:"),
        rx.el.ul(rx.foreach(view.examples, lambda example: rx.el.li(rx.el.bdi(example)))),
        class_name="examples small",
    )
    counts = rx.el.dl(
        rx.cond(view.own, _figure("This feed's", view.own)), *(_figure(*each) for each in figures), class_name="figures"
    )
    return _dialog(
        title,
        view.summary,
        view.summary != "",
        on_close,
        [
            rx.cond(view.consent, counts),
            rx.cond(view.leftovers, examples),
            rx.foreach(view.notes, lambda note: notice("amber", note)),
            more,
        ],
        buttons,
        "620px",
    )


def _figure(name: str, count: Any) -> Any:
    return rx.el.div(rx.el.dt(name), rx.el.dd(f"{count:,}"))


def _button(label: str, icon: str, work: str, on_click: Any) -> Any:
    return rx.button(
        rx.icon(icon, size=15),
        label,
        variant="soft",
        color_scheme="gray",
        loading=State.working_on == work,
        on_click=on_click,
    )


def _dialog(title: str, lead: Any, is_open: Any, on_close: Any, content: list[Any], buttons: Any, width: str) -> Any:
    cancel = rx.button("Cancel", variant="soft", color_scheme="gray", on_click=on_close)
    return rx.dialog.root(
        rx.dialog.content(
            rx.dialog.title(title),
            rx.el.div(rx.dialog.description(lead, font_size="14px"), *content, class_name="stack tight"),
            rx.el.div(cancel, *buttons, class_name="dialog-actions"),
            max_width=width,
        ),
        open=is_open,
        on_open_change=on_close,
    )


def _leftovers_dialog() -> Any:
    view = State.leftovers
    remove = rx.button(
        f"Remove {view.leftovers:,} from the index",
        color_scheme="red",
        loading=State.working_on == "removing",
        on_click=State.remove_leftovers(view.consent),
    )
    what = rx.el.p(
        rx.cond(view.leftovers, "No sync touches them. Removing them cannot be undone.", "Nothing is left over."),
        class_name="muted small",
    )
    return takeover_dialog("Leftovers", view, State.close, what, rx.cond(view.can_remove, remove))


def _fields_dialog() -> Any:
    roles = [role.title() for role in ROLES]
    meanings = (rx.el.p(rx.el.strong(f"{role.title()}: "), State.meanings[role]) for role in ROLES)
    fields = table(["Field", "Example", "Filled", *roles], rx.foreach(State.lines, _field), numeric=("Filled",))
    searched = State.chosen["searchable"]
    order = rx.cond(searched.length() > 1, rx.el.p(f"Searched in the order ticked: {searched.join(', ')}"))
    content = [rx.el.div(fields, class_name="field-table"), rx.el.div(*meanings, order, class_name="muted small")]
    save = rx.button("Save and apply", loading=State.working_on == "saving", on_click=State.save_fields)
    return _dialog("Search fields", State.sample_note, State.is_choosing, State.close, content, [save], "900px")


def _field(line: FieldLine) -> Any:
    def box(role: str) -> Any:
        chosen = State.chosen[role]
        tick = rx.el.input(
            type="checkbox",
            checked=chosen.contains(line.path),
            on_change=lambda is_on: State.tick(role, line.path, is_on),
            aria_label=f"{line.path} is {role}",
        )
        return rx.el.td(tick)

    return rx.el.tr(
        rx.el.td(rx.el.code(line.path)),
        rx.el.td(rx.el.div(line.sample, dir="auto", class_name="clipped muted small")),
        rx.el.td(line.filled, class_name="number"),
        *map(box, ROLES),
    )
