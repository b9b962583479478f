from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import time_machine

from pipeline_studio.sync.schedule.scheduler import Scheduler


def days_later(days):
    """Moves this process's clock."""
    return time_machine.travel(datetime.now(UTC) + timedelta(days=days))


@contextmanager
def scheduling():
    scheduler = Scheduler()
    scheduler.start()
    try:
        yield
    finally:
        scheduler.stop()
