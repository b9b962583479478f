"""Which identities a feed's ledger lays claim to in the live index."""

from collections.abc import Iterator

from sqlalchemy import false, or_, select

from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import LEDGER

row = LEDGER.c
_PAGE = 5_000


def claimed(feed_id: int) -> Iterator[list[tuple[str, bool]]]:
    """In pages: each identity with whether the feed may have written it. The others are of failed jobs."""
    is_present = row.present_since.is_not(None)
    query = select(row.key, is_present).where(
        row.feed_id == feed_id, row.of_rebuild == false(), or_(is_present, row.state == "failed")
    )
    after = ""
    while True:
        with reading() as session:
            found = session.connection().execute(query.where(row.key > after).order_by(row.key).limit(_PAGE))
            page = [(key, bool(present)) for key, present in found]
        if not page:
            return
        yield page
        after = page[-1][0]
