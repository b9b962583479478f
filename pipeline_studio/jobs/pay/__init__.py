"""Reads pay from a pay field's text, or finds it in a description."""

from pipeline_studio.jobs.pay.amounts import read_pay
from pipeline_studio.jobs.pay.currencies import currency_of
from pipeline_studio.jobs.pay.periods import period_of

__all__ = ["currency_of", "period_of", "read_pay"]
