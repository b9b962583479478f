from collections.abc import Callable
from typing import Any

from pydantic import Field

from pipeline_studio.common.documents import Document
from pipeline_studio.common.paths import parse_path, read_path, reader
from pipeline_studio.common.settings import FieldPath, widget
from pipeline_studio.common.values import as_number
from pipeline_studio.engine.nodes.base import NodeType, Read, require_object
from pipeline_studio.jobs.pay import currency_of, period_of, read_pay
from pipeline_studio.jobs.pay.amounts import as_pay, tidy
from pipeline_studio.jobs.pay.descriptions import FoundPay, find_pay
from pipeline_studio.jobs.pay.periods import is_plausible, period_by_size

_NO_PAY = as_pay(None, None, None, None)


class Pay(NodeType):
    """Fills in pay from the description where the source gave none, and adds yearly figures for sorting."""

    label = "Pay"
    icon = "banknote"
    palette_order = 24
    passes_job_on = True
    is_beyond_liquid = True

    source: FieldPath = Field(
        "description",
        alias="from",
        title="From",
        description="The text to read: HTML, Markdown or plain.",
        json_schema_extra=widget("path"),
    )
    hours_per_week: float = Field(
        40, gt=0, le=168, alias="hoursPerWeek", title="Hours per week", description="Turns hourly pay into yearly."
    )

    def compile(self) -> Callable[[Any], Document]:
        in_a_year = {"hourly": 52 * self.hours_per_week, "daily": 260, "weekly": 52, "monthly": 12, "yearly": 1}
        read = reader(self.source)

        def with_pay(value: Any) -> Document:
            job = require_object(value)
            found = _pay_of(job, read(job))
            pay = found.pay if found else _NO_PAY
            times = in_a_year.get(pay["period"], 0)
            yearly = {"yearly_min": tidy((pay["min"] or 0) * times), "yearly_max": tidy((pay["max"] or 0) * times)}
            given = job.get("compensation")
            return job | {"compensation": (given if isinstance(given, dict) else {}) | pay | yearly}

        return with_pay

    def explain(self, value: Any) -> str:
        found = _pay_of(value, reader(self.source)(value))
        if found and not found.sentence:
            return "The source gave this pay."
        dropped = "The source's pay is not plausible, so it was dropped. " if _given(value, None) else ""
        return dropped + (f"Read from: “{found.sentence}”" if found else f"No pay was found in {self.source}.")

    def reads(self) -> list[Read]:
        return [Read(self.source, parse_path(self.source))]

    def writes(self) -> list[str]:
        return ["compensation"]

    def summary(self) -> str:
        return f"From {self.source}"


def _pay_of(job: Document, text: object) -> FoundPay | None:
    country = read_path(job, ("location", "country"))
    country = country if isinstance(country, str) else None
    if (given := _given(job, country)) and is_plausible(*given.values()):
        return FoundPay(given, "")
    return find_pay(text, country) if isinstance(text, str) else None


def _given(job: Document, country: str | None) -> Document | None:
    """The source's own pay, plausible or not."""
    given = job.get("compensation")
    if isinstance(given, str):
        return read_pay(given, country)
    if not isinstance(given, dict):
        return None
    low, high = (as_number(given.get(end)) or None for end in ("min", "max"))
    if not (low or high) or max(abs(low or 0), abs(high or 0)) > 10**15:
        return None
    low, high = (high, low) if low and high and low > high else (low, high)
    sign, stated = (str(given.get(name) or "") for name in ("currency", "period"))
    currency = currency_of(sign, country) or sign or None
    return as_pay(low, high, currency, period_of(stated) if stated else period_by_size(low, high, currency))
