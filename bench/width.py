"""Many feeds on one source of many slow boards, under a real server, while jobs are posted to a webhook."""

import itertools
import statistics
import time
from datetime import timedelta

from sqlmodel import col, delete, func, select

from bench.measuring import megabytes_of
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.tables import Feed, Run, SharedRead
from tests.support.servers import Dashboard, wait_until
from tests.support.source_servers import Boards

_MAX_BOARDS, _MAX_FEEDS, _JOBS_PER_BOARD = 449, 50, 20
_SECRET = "0123456789abcdef"
_SECONDS_BETWEEN_POSTS = 4
_numbers = itertools.count()


class _SlowBoards(Boards):
    def answer(self, request):
        time.sleep(0.5)
        return super().answer(request)


def measure(studio, count):
    boards, feeds = min(count // _JOBS_PER_BOARD, _MAX_BOARDS), min(count // 200 + 1, _MAX_FEEDS)
    hook = {"name": "hook", "type": "webhook", "secret": _SECRET}
    posted = {
        "name": "posted",
        "source": "hook",
        "destination": {"type": "builtin", "public": True, "requests_per_minute": 10**6},
        "every_minutes": None,
    }
    studio.apply(sources=[hook], feeds=[posted])
    studio.sync(feed="posted")
    dashboard = Dashboard(studio.folder)
    with _SlowBoards() as server, dashboard.running() as process:
        providers = itertools.cycle(("greenhouse", "ashby"))  # Lever asks for a second between requests
        addresses = [server.publish(next(providers), f"b{at}", range(_JOBS_PER_BOARD)) for at in range(boards)]
        studio.apply(
            sources=[{"name": "boards", "type": "job_boards", "boards": addresses}],
            feeds=[{"name": f"f{at}", "source": "boards", "destination": {"type": "builtin"}} for at in range(feeds)],
        )
        for number, name in enumerate(("First syncs", "Next round"), 1):
            server.requests.clear()
            started, peak, waits = time.monotonic(), 0, []
            while _whole_syncs() < number * feeds + 1:
                waits.append(_post(dashboard))
                for _ in range(4 * _SECONDS_BETWEEN_POSTS):
                    peak = max(peak, megabytes_of(process.pid))
                    time.sleep(0.25)
            print(
                f"{name} of {feeds} feeds on {boards} boards: {time.monotonic() - started:.0f} s, "
                f"{len(server.requests):,} requests, {peak:.0f} MB with the server. A post is searchable after "
                f"{statistics.median(waits):.1f} s (slowest of {len(waits)}: {max(waits):.1f} s)"
            )
            _skip_an_interval()


def _whole_syncs():
    with reading() as session:
        return session.exec(select(func.count()).where(Run.scope == "sources", Run.status == "succeeded")).one()


def _post(dashboard):
    word, started = f"posted{next(_numbers)}x", time.monotonic()
    headers = {"Authorization": f"Bearer {_SECRET}"}
    dashboard.http.post("/api/webhooks/hook", json={"id": word, "title": word}, headers=headers).raise_for_status()
    wait_until(lambda: dashboard.http.get("/public/posted/search", params={"q": word}).json()["total"])
    return time.monotonic() - started


def _skip_an_interval():
    with writing() as session:
        for feed in session.exec(select(Feed).where(col(Feed.next_run_at).is_not(None))):
            for name in ("next_run_at", "scheduled_at", "read_at"):
                setattr(feed, name, getattr(feed, name) - timedelta(minutes=15))
        session.exec(delete(SharedRead))
