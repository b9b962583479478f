from typing import Any

import reflex as rx

from pipeline_studio.web.layout import empty_state, frame, header, notice, settings_form, table
from pipeline_studio.web.state.settings import AlertsState, SettingsState, SpendLine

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
        header("Settings", "Keys and addresses here are stored encrypted, and never shown again."),
        rx.el.div(
            rx.el.section(
                rx.el.h2("AI service"),
                rx.cond(SettingsState.overridden, overridden),
                form,
                class_name="card padded stack tight",
            ),
            _alerts(),
            class_name="two-columns",
        ),
        rx.el.section(rx.el.h2("AI spend"), spend, class_name="stack tight", aria_label="AI spend"),
    )


def _alerts() -> Any:
    return rx.el.section(
        rx.el.h2("Alerts"),
        rx.el.p(
            "One is sent when a feed pauses, stops, is held, has a spike of failures or a source that keeps failing, "
            "and another when it recovers.",
            class_name="muted small",
        ),
        settings_form(AlertsState, "Save alerts", on_test=AlertsState.check, test_label="Send a test alert"),
        class_name="card padded stack tight",
        aria_label="Alerts",
    )


def _row(line: SpendLine) -> Any:
    figures = (rx.el.td(each, class_name="number") for each in (line.calls, line.reused, line.cost))
    return rx.el.tr(rx.el.td(line.month), rx.el.td(line.feed), *figures)
