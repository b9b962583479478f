from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from pipeline_studio.services.admin import ai_settings
from pipeline_studio.services.wording import cost_text
from pipeline_studio.web.pages.shared.components import tsx
from pipeline_studio.web.pages.shared.layout import empty_state, frame, header, live, notice, table
from pipeline_studio.web.pages.shared.state import Address, PageState

_FIGURES = ("Calls", "Answers reused", "Cost")


@dataclass
class SpendLine:
    month: str
    feed: str
    figures: list[str]


@dataclass
class Settings:
    overridden: str = ""
    spend: list[SpendLine] = field(default_factory=list)


class SettingsState(PageState, rx.State):
    view: Settings = Settings()

    def _read(self, address: Address) -> Settings:
        return Settings(", ".join(ai_settings.overriding_variables()), [*map(_line, ai_settings.monthly_spend())])


def _line(line: ai_settings.MonthlySpend) -> SpendLine:
    name = line.feed.name if line.feed else "Tests, run and deleted feeds"
    return SpendLine(line.month, name, [f"{line.spent.calls:,}", f"{line.spent.reused:,}", cost_text(line.spent)])


def settings_page() -> Any:
    view = SettingsState.view
    ai_service = rx.el.section(
        rx.el.h2("AI service"),
        rx.cond(
            view.overridden, notice("amber", f"Set in the environment, which overrides this form: {view.overridden}")
        ),
        tsx("settings/forms", "AiForm"),
        class_name="card padded stack tight",
    )
    alerts = rx.el.section(
        rx.el.h2("Alerts"),
        rx.el.p(
            "One is sent when a feed pauses, stops, is held, has a spike of failures or a source that keeps failing, "
            "and another when it recovers.",
            class_name="muted small",
        ),
        tsx("settings/forms", "AlertsForm"),
        class_name="card padded stack tight",
        aria_label="Alerts",
    )
    spend = rx.cond(
        view.spend,
        table(["Month", "Feed", *_FIGURES], rx.foreach(view.spend, _row), numeric=_FIGURES),
        empty_state("coins", "Nothing has been spent", "Calls made by AI nodes are listed here, by feed and month."),
    )
    return frame(
        "/settings",
        header("Settings", "Keys and addresses here are stored encrypted, and never shown again."),
        rx.el.div(ai_service, alerts, class_name="two-columns"),
        live(
            SettingsState, rx.el.section(rx.el.h2("AI spend"), spend, class_name="stack tight", aria_label="AI spend")
        ),
    )


def _row(line: SpendLine) -> Any:
    figures = rx.foreach(line.figures, lambda each: rx.el.td(each, class_name="number"))
    return rx.el.tr(rx.el.td(line.month), rx.el.td(line.feed), figures)
