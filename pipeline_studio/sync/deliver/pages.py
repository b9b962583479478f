"""Runs pages of jobs through a feed's pipeline, in a sync's own process or on a cluster's worker."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from pipeline_studio.common.errors import StopSync, TryAgain
from pipeline_studio.destinations.base import Prepare
from pipeline_studio.engine.ai.questions import CallHeld
from pipeline_studio.store.ledger import Page
from pipeline_studio.sync.deliver.batch import Done
from pipeline_studio.sync.executors import Chunk, map_chunks
from pipeline_studio.sync.fetch import reconversion
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.report import Tally
from pipeline_studio.sync.transform import Result, transform_stored, transform_stored_async, transformer

if TYPE_CHECKING:
    from pipeline_studio.engine.ai.endpoint import Endpoint

CLUSTER_VARIABLE = "PIPELINE_STUDIO_CLUSTER"
_PAGES_AHEAD = 18  # they keep the workers busy while a batch is sent

Sink = Callable[[list[Done]], None]


@dataclass
class Unfinished:
    """What a delivery left waiting, and why."""

    for_ai: Counter[str] = field(default_factory=Counter)  # jobs, by the reason
    for_lost_fields: int = 0
    for_mapping: int = 0
    mapping_holds: list[str] = field(default_factory=list)  # their messages
    fault: StopSync | TryAgain | None = None

    def add(self, other: Unfinished) -> None:
        self.for_ai += other.for_ai
        self.for_lost_fields += other.for_lost_fields
        self.for_mapping += other.for_mapping
        self.mapping_holds += other.mapping_holds
        self.fault = self.fault or other.fault


def run_pages(
    plan: Plan,
    pages: Sequence[Page],
    sink: Sink,
    tally: Tally,
    endpoint: Endpoint | None = None,
    prepare: Prepare | None = None,
) -> Unfinished:
    if not pages:
        return Unfinished()
    if transformer(plan.recipe).waits:
        return _run_with_ai(plan, pages, sink, tally, endpoint)
    chunks = (Chunk(*plan.ledger.work(page)) for page in pages)
    transform = partial(transform_stored, plan.recipe, prepare=prepare)
    with closing(map_chunks(transform, chunks, _PAGES_AHEAD, tally.progress)) as results:
        for work, page_results in results:
            sink(list(zip(work, page_results, strict=True)))
    return Unfinished()


def _run_with_ai(plan: Plan, pages: Sequence[Page], sink: Sink, tally: Tally, endpoint: Endpoint | None) -> Unfinished:
    # Other syncs start faster without these libraries.
    from pipeline_studio.sync.ai.accounts import Payer
    from pipeline_studio.sync.ai.session import ai_session

    run, recipe, unfinished = tally.run, plan.recipe, Unfinished()
    spent_before = run.spent  # a rebuild or a rerun may have come first
    unanswered: list[Done] = []  # failures only if no outage follows
    pending = (each for page in pages for each in zip(*plan.ledger.work(page), strict=True))
    with (
        ExitStack() as on_exit,
        ai_session(Payer(plan.feed.id, run.id, plan.feed.fresh_after), endpoint) as session,
    ):

        def note_spent() -> None:
            run.note_spent(spent_before.plus(session.accounts.total))

        on_exit.callback(note_spent)
        answers = reconversion.answers_for(plan.feed.id, session)
        for ended in session.as_they_end(
            lambda each: transform_stored_async(recipe, answers(each[0]), each[1]), pending
        ):
            unfinished.for_ai.update(str(result) for _, result in ended if isinstance(result, CallHeld))
            done = [(work, result) for (work, _), result in ended if isinstance(result, Result)]
            unanswered += (each for each in done if each[1].may_be_outage)
            note_spent()
            sink([each for each in done if not each[1].may_be_outage])
    unfinished.fault = session.service.final_fault
    if not unfinished.fault:
        sink(unanswered)
    return unfinished
