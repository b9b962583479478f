"""The Settings page: the AI service, what has been spent there, and alerts."""

from asyncio import to_thread
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

import reflex as rx

from pipeline_studio.engine.ai.endpoint import Endpoint
from pipeline_studio.services.admin import ai_settings, alert_settings
from pipeline_studio.sync.ai.session import VARIABLES, endpoint_from_environment
from pipeline_studio.sync.schedule.alerts import Alerts
from pipeline_studio.web.state.base import FormState
from pipeline_studio.web.wording import cost_text


@dataclass
class SpendLine:
    month: str
    feed: str
    calls: str
    reused: str
    cost: str


def _line(line: ai_settings.MonthlySpend) -> SpendLine:
    name = line.feed.name if line.feed else "Tests, run and deleted feeds"
    return SpendLine(line.month, name, f"{line.spent.calls:,}", f"{line.spent.reused:,}", cost_text(line.spent))


class SettingsState(FormState, rx.State):
    overridden: str = ""
    spend: list[SpendLine] = []

    @rx.event
    async def load(self) -> Any:
        self._open_form(Endpoint.model_json_schema(), await to_thread(ai_settings.ai_form))
        self.overridden = ", ".join(VARIABLES[name] for name in endpoint_from_environment())
        self.spend = [_line(line) for line in await to_thread(ai_settings.monthly_spend)]
        return AlertsState.load

    @rx.event
    async def save(self, values: str) -> AsyncIterator[Any]:
        async for event in self._submit(self._saved(ai_settings.save_ai_settings, values, SettingsState.load)):
            yield event

    @rx.event
    async def check(self, values: str) -> AsyncIterator[Any]:
        async for event in self._submit(self._checked(ai_settings.check_ai_settings, values)):
            yield event


class AlertsState(FormState, rx.State):
    @rx.event
    async def load(self) -> None:
        self._open_form(Alerts.model_json_schema(), await to_thread(alert_settings.alert_form))

    @rx.event
    async def save(self, values: str) -> AsyncIterator[Any]:
        async for event in self._submit(self._saved(alert_settings.save_alert_settings, values, AlertsState.load)):
            yield event

    @rx.event
    async def check(self, values: str) -> AsyncIterator[Any]:
        async for event in self._submit(self._checked(alert_settings.send_test_alert, values)):
            yield event
