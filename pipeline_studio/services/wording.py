"""Times and amounts in words."""

from datetime import datetime

from pipeline_studio.common.text.wording import counted
from pipeline_studio.store.tables import Spent, now

_ROUNDING_ERROR = 1e-9
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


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
    return "under $0.0001" if _ROUNDING_ERROR < amount < 0.1 else f"${max(amount, 0):,.2f}"


def ai_text(spent: Spent) -> str:
    if max(spent) < _ROUNDING_ERROR:
        return ""
    return f"{counted(spent.calls, 'AI call')} for {cost_text(spent)}; {counted(spent.reused, 'saved answer')} reused."


def cost_text(spent: Spent) -> str:
    """A cost that nobody has told is never shown as zero."""
    if spent.set_aside < _ROUNDING_ERROR:
        return dollars(spent.cost)
    set_aside = f"{dollars(spent.set_aside)} set aside"
    return f"{dollars(spent.cost)} billed and {set_aside}" if spent.cost else set_aside


def schedule_text(minutes: int | None) -> str:
    if not minutes:
        return "Only on request"
    unit, length = next((unit, length) for unit, length in _UNITS if minutes * 60 % length == 0)
    return f"Every {unit}" if minutes * 60 == length else f"Every {counted(minutes * 60 // length, unit)}"
