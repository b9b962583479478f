"""The `run` command for a pipeline with an AI node. It shares the database's saved answers."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from functools import partial

from pipeline_studio.common.documents import encode
from pipeline_studio.engine.graph import Graph
from pipeline_studio.services.project.run_input import RunInput
from pipeline_studio.services.project.run_output import RunOutput, run_record_async
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.records import Unreadable
from pipeline_studio.store.tables import Spent
from pipeline_studio.sync.ai.accounts import Payer
from pipeline_studio.sync.ai.session import ai_session
from pipeline_studio.sync.transform import Recipe


def run_file_async(
    pipeline: Graph, jobs: RunInput, budget: float, on_spent: Callable[[Spent], None]
) -> Generator[RunOutput]:
    recipe, read_error = Recipe(encode(pipeline.as_data())), RunOutput()

    def records() -> Iterator[Record]:
        try:
            yield from jobs.records()
        except Unreadable as error:
            read_error.unreadable.append(str(error))

    payer = Payer(budget=budget, budget_advice="Run again with a higher --budget; the answers so far are saved")
    with ExitStack() as on_exit, ai_session(payer) as session:
        on_exit.callback(lambda: on_spent(session.accounts.total))
        yield from session.in_order(partial(run_record_async, recipe, session.service), records())
    session.raise_fault()
    yield read_error
