"""A new mapping or release can change the prompts of jobs that were paid for. Paying again waits for approval."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from pipeline_studio.common.documents import content_hash
from pipeline_studio.engine.ai.questions import AnswerProvider, CallHeld, Exchange
from pipeline_studio.sources.base import Source
from pipeline_studio.sources.producers import SHAPE_VERSION
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.ledger import Work
from pipeline_studio.store.tables import Feed, SourceRow

if TYPE_CHECKING:
    from pipeline_studio.sync.ai.session import AiSession

HELD = (
    "their source's jobs are now converted differently, so they need new AI answers. Their live documents are kept. "
    "Approve the calls on the feed's page, or with sync --allow-ai-calls"
)


def note(row: SourceRow, source: Source) -> None:
    """Call before a read stores any job."""
    conversion = content_hash([SHAPE_VERSION, source.conversion_settings()]).hex()
    if conversion == row.conversion:
        return
    with writing() as session:
        catalog.by_id(session, SourceRow, row.id).conversion = conversion
        if row.job_count and not source.is_billed:  # a billed source sends only the jobs that have changed
            for feed in catalog.feeds_reading(session, row.id):
                feed.ai_needs_approval = True
    row.conversion = conversion


def answers_for(feed_id: int, session: AiSession) -> Callable[[Work], AnswerProvider]:
    """Call once the pending jobs are known. A job that has had no answer yet is paid for as usual."""
    with reading() as database:
        needs_approval = catalog.by_id(database, Feed, feed_id).ai_needs_approval
    saved_only = _SavedOnly(session)
    return lambda work: saved_only if needs_approval and work.answer_ids else session.service


def settle(feed_id: int, sources: Sequence[SourceRow]) -> None:
    """Call after a sync that read these sources to the end and left no job waiting: nothing needs approval then."""
    with writing() as session:
        if all(catalog.by_id(session, SourceRow, each.id).revision == each.revision for each in sources):
            catalog.by_id(session, Feed, feed_id).ai_needs_approval = False


class _SavedOnly:
    def __init__(self, session: AiSession) -> None:
        self._session = session

    async def answer(self, exchange: Exchange) -> Any:
        if not await self._session.accounts.find(exchange.question):
            raise CallHeld(HELD)
        return await self._session.service.answer(exchange)
