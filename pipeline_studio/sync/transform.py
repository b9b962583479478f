"""The work of one chunk. The same functions run in this process and in workers, so they touch no database."""

from functools import lru_cache
from typing import NamedTuple

from pipeline_studio.engine.documents import Document, content_hash, decode, encode, title_of
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.job_filters import JobFilters
from pipeline_studio.engine.runner import Outcome, Runner, Status
from pipeline_studio.errors import JobError
from pipeline_studio.sources.base import Record
from pipeline_studio.sources.formats.records import Unreadable, parse_job

FEED_FILTERS = "feed filters"


class Recipe(NamedTuple):
    """A feed's filters and pipeline as JSON: cheap to send to a worker, which compiles it once."""

    graph: bytes | None
    filters: bytes = b"{}"


class Result(NamedTuple):
    status: Status
    body: bytes | None
    output_hash: bytes | None
    node: str
    reason: str


class Printout(NamedTuple):
    """What `run` prints for a chunk of records."""

    documents: bytes
    written: int
    filtered: int
    failures: list[str]
    unreadable: list[str]


class _Transformer:
    def __init__(self, recipe: Recipe) -> None:
        filters = JobFilters.model_validate(decode(recipe.filters))
        self._filters = filters if filters.is_set() else None
        self._runner = Runner(Graph.model_validate(decode(recipe.graph))) if recipe.graph else None

    def run(self, job: Document) -> Outcome:
        try:
            if self._filters and (reason := self._filters.rejection(job)):
                return Outcome("filtered", None, FEED_FILTERS, reason)
        except JobError as error:
            return Outcome("failed", None, FEED_FILTERS, str(error))
        return self._runner.run(job) if self._runner else Outcome("success", job)


_transformer = lru_cache(maxsize=8)(_Transformer)


def transform_stored(recipe: Recipe, bodies: list[bytes]) -> list[Result]:
    run = _transformer(recipe).run
    return [_result(run(decode(body))) for body in bodies]


def _result(outcome: Outcome) -> Result:
    status, document, node, reason = outcome
    if document is None:
        return Result(status, None, None, node, reason)
    return Result(status, encode(document), content_hash(document), node, reason)


def transform_records(recipe: Recipe, records: list[Record]) -> Printout:
    run = _transformer(recipe).run
    lines, filtered, failures, unreadable = [], 0, [], []
    for line, raw in records:
        try:
            job = parse_job(raw)
        except Unreadable as error:
            unreadable.append(f"line {line:,}: {error}")
            continue
        except JobError as error:
            failures.append(f"line {line:,}: {error}")
            continue
        if job is None:
            continue
        status, document, node, reason = run(job)
        if document is not None:
            lines.append(encode(document))
        if status == "failed":
            name = ", ".join(str(each) for each in (job.get("id"), title_of(job)) if each)
            failures.append(f"line {line:,}{f' ({name})' if name else ''} failed at node “{node}”: {reason}")
        filtered += status == "filtered"
    return Printout(b"\n".join([*lines, b""]), len(lines), filtered, failures, unreadable)
