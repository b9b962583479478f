from typing import Any

import reflex as rx

from pipeline_studio.web.layout import empty_state, frame, header, notice, settings_form, table
from pipeline_studio.web.state.settings import SettingsState, SpendLine

_FIGURES = ("Calls", "Answers reused", "Cost")


def settings_page() -> Any:
    overridden = notice("amber", f"Set in the environment, which outranks this form: {SettingsState.overridden}")
    form = settings_form(SettingsState, "Save settings", on_test=SettingsState.check, test_label="Test the key")
    spend = rx.cond(
        SettingsState.spend,
        table(["Month", "Feed", *_FIGURES], rx.foreach(SettingsState.spend, _row), numeric=_FIGURES),
        empty_state("coins", "Nothing has been spent", "Calls made by AI nodes are listed here, by feed and month."),
    )
    return frame(
        "/settings",
        header("Settings", "The service that AI nodes ask. Its key is stored encrypted, and never shown again."),
        rx.el.section(
            rx.el.h2("AI service"),
            rx.cond(SettingsState.overridden, overridden),
            form,
            class_name="card padded narrow stack tight",
        ),
        rx.el.section(rx.el.h2("AI spend"), spend, class_name="stack tight", aria_label="AI spend"),
    )


def _row(line: SpendLine) -> Any:
    figures = (rx.el.td(each, class_name="number") for each in (line.calls, line.reused, line.cost))
    return rx.el.tr(rx.el.td(line.month), rx.el.td(line.feed), *figures)
