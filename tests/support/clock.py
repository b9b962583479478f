from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime, timedelta

import time_machine

from pipeline_studio.sync.schedule.scheduler import Scheduler


def days_later(days):
    """Moves this process's clock."""
    return time_machine.travel(datetime.now(UTC) + timedelta(days=days))


@contextmanager
def scheduling(preloader=None):
    """With the `preloader` fixture, its syncs start in a fraction of the time."""
    scheduler = Scheduler()
    with preloader.starting_syncs() if preloader else nullcontext():
        scheduler.start()
        try:
            yield
        finally:
            scheduler.stop()
