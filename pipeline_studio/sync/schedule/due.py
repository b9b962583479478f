"""The process that the scheduler starts for a due feed: `python -m pipeline_studio.sync.schedule.due FEED_ID`."""

import os
import signal
import sys
from contextlib import suppress

from pipeline_studio.common import logs
from pipeline_studio.common.tuning import tune_for_streaming

_BEHIND_THE_DASHBOARD = 10


def main(feed_id: int) -> None:
    os.nice(_BEHIND_THE_DASHBOARD)
    tune_for_streaming()
    logs.set_up()
    # Imported here because spawned workers import this module too, and need no database.
    from pipeline_studio.common.errors import AlreadySyncing, NotFound
    from pipeline_studio.sync.feed_sync import sync_feed_if_due

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(AlreadySyncing, NotFound):
        sync_feed_if_due(feed_id)


if __name__ == "__main__":
    main(int(sys.argv[1]))
