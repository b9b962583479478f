from datetime import UTC, datetime, timedelta

import time_machine


def days_later(days):
    """Moves this process's clock."""
    return time_machine.travel(datetime.now(UTC) + timedelta(days=days))
