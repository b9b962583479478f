"""Times and states in the dashboard's words."""

from datetime import datetime

from pipeline_studio.engine.nodes.base import counted
from pipeline_studio.store.tables import Run, now

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))
_STATUSES = {
    "running": ("Syncing", "indigo"),
    "succeeded": ("Succeeded", "green"),
    "partial": ("Some jobs failed", "amber"),
    "held": ("Held", "amber"),
    "cancelled": ("Cancelled", "gray"),
    "failed": ("Failed", "red"),
}


def when(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    seconds = (now() - moment).total_seconds()
    for unit, length in _UNITS:
        if abs(seconds) >= length:
            amount = counted(round(abs(seconds) / length), unit)
            return f"{amount} ago" if seconds > 0 else f"in {amount}"
    return "just now" if seconds >= 0 else "in under a minute"


def duration_text(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def dollars(amount: float) -> str:
    """Cents, or four places for a sum that cents would hide."""
    if 0.00005 <= amount < 0.1:
        return f"${amount:.4f}"
    return "under $0.0001" if 1e-12 < amount < 0.1 else f"${max(amount, 0):,.2f}"


def ai_text(calls: int, reused: int, cost: float) -> str:
    if not (calls or reused or cost):
        return ""
    return f"{counted(calls, 'AI call')} for {dollars(cost)}; {counted(reused, 'saved answer')} reused."


def schedule_text(minutes: int | None) -> str:
    if not minutes:
        return "Only on request"
    unit, length = next((unit, length) for unit, length in _UNITS if minutes * 60 % length == 0)
    return f"Every {unit}" if minutes * 60 == length else f"Every {counted(minutes * 60 // length, unit)}"


def status_of(run: Run | None) -> tuple[str, str]:
    """A run's status as a label and a colour."""
    return _STATUSES[run.status] if run else ("Not synced yet", "gray")
