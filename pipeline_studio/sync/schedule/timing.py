"""When a feed syncs next."""

from datetime import datetime, timedelta

from pipeline_studio.store.tables import Feed, Scope, now

RETRY_MINUTES = (1, 5, 15, 60)
_PAUSED_CHECK_MINUTES = 15


def next_regular_run(feed: Feed) -> datetime | None:
    return now() + timedelta(minutes=feed.every_minutes) if feed.every_minutes else None


def schedule(feed: Feed, moment: datetime | None) -> None:
    """For a sync that nobody asked for. Setting only `next_run_at` asks for one."""
    feed.next_run_at = feed.scheduled_at = moment


def is_asked_for(feed: Feed) -> bool:
    return feed.next_run_at != feed.scheduled_at


def takes_reads_after(feed: Feed) -> datetime:
    """For a feed that is due. On its schedule it takes any recent read that it has not used yet."""
    due_at = feed.next_run_at or now()
    if is_asked_for(feed):
        return due_at
    return max(due_at - timedelta(minutes=feed.every_minutes or 1) / 2, feed.read_at or due_at)


def follow_reads(feed: Feed, read_times: list[datetime]) -> None:
    """The interval counts from the read, so feeds that shared one are next due together."""
    feed.read_at = max(read_times)
    if feed.every_minutes and not is_asked_for(feed):
        schedule(feed, min(read_times) + timedelta(minutes=feed.every_minutes))


def is_paused(feed: Feed) -> bool:
    """Whether the retries are used up. The feed then only checks the connection, and resumes when that passes."""
    return feed.failures_in_a_row > len(RETRY_MINUTES)


def is_before_retry(feed: Feed) -> bool:
    return feed.retry_at is not None and now() < feed.retry_at


def retry_later(feed: Feed, scope: Scope = "sources", is_extra_try: bool = False) -> None:
    """An extra try, such as a webhook post causes, uses up no retry."""
    if not is_extra_try:
        feed.failures_in_a_row += 1
        minutes = _PAUSED_CHECK_MINUTES if is_paused(feed) else RETRY_MINUTES[feed.failures_in_a_row - 1]
        feed.retry_at = now() + timedelta(minutes=minutes)
    if scope == "edits":
        feed.deliver_at = feed.deliver_at or feed.retry_at
    elif not is_due(feed):  # else the user asked for a sync meanwhile
        schedule(feed, feed.retry_at)


def retry_while_retries_last(feed: Feed, is_extra_try: bool) -> None:
    """For a source's temporary error. It never pauses the feed or delays its schedule: other sources still work."""
    feed.failures_in_a_row = min(feed.failures_in_a_row, len(RETRY_MINUTES))
    if not is_extra_try:
        feed.retry_at = None
        if feed.failures_in_a_row < len(RETRY_MINUTES):
            feed.retry_at = now() + timedelta(minutes=RETRY_MINUTES[feed.failures_in_a_row])
            feed.failures_in_a_row += 1
    if feed.retry_at and (feed.next_run_at is None or feed.retry_at < feed.next_run_at):
        schedule(feed, feed.retry_at)


def is_due(feed: Feed) -> bool:
    return feed.next_run_at is not None and feed.next_run_at <= now()


def is_delivery_due(feed: Feed) -> bool:
    return feed.deliver_at is not None and feed.deliver_at <= now()


def due_scope(feed: Feed, may_read: bool = True) -> Scope | None:
    """Of the sync that the scheduler should start now, if there is one."""
    if feed.is_paused_by_user:
        return None
    if is_due(feed) and may_read:
        return "sources"
    if not is_delivery_due(feed):
        return None
    if is_due(feed):  # a source may be half read, and the whole sync follows anyway
        return None if feed.rebuild else "edits"
    return "stored" if feed.delivers_all or feed.rebuild else "edits"  # a rebuild keeps two indexes in step


def repeat(feed: Feed, scope: Scope) -> None:
    """Make a sync that was cut short due again."""
    if scope == "sources":
        feed.next_run_at = now()
    else:
        feed.deliver_at = now()
        feed.delivers_all |= scope == "stored"
