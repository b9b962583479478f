"""The process that the scheduler starts: `python -m pipeline_studio.sync.schedule.due TASK ID [AFTER]`."""

import os
import signal
import sys
from contextlib import suppress
from datetime import datetime
from typing import Literal

from pipeline_studio.common import logs
from pipeline_studio.common.tuning import tune_for_streaming

# A feed's sync; the delivery of its edited and posted jobs; or a read of a source for the feeds that wait on it.
Task = Literal["sync", "deliver", "read"]

_BEHIND_THE_DASHBOARD = 10


def main(task: str, number: str, after: str = "") -> None:
    if task != "deliver":
        os.nice(_BEHIND_THE_DASHBOARD)
    tune_for_streaming()
    logs.set_up()
    # Imported here because spawned workers import this module too, and need no database.
    from pipeline_studio.common.errors import AlreadySyncing, NotFound
    from pipeline_studio.common.home import home_folder
    from pipeline_studio.sync.executors import share_workers
    from pipeline_studio.sync.feed_sync import sync_feed_if_due
    from pipeline_studio.sync.shared_reads import read_source

    share_workers(home_folder("locks") / "workers")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(AlreadySyncing, NotFound, KeyboardInterrupt):
        if task == "read":
            read_source(int(number), datetime.fromisoformat(after))
        else:
            sync_feed_if_due(int(number), may_read=task == "sync")


if __name__ == "__main__":
    main(*sys.argv[1:])
