"""Runs jobs through a pipeline that was compiled once.

Nodes that no I/O precedes run straight away, in Kahn's order;
the rest run as tasks, so branches that wait overlap and the others pay nothing for it.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from time import perf_counter
from typing import Any, Literal, NamedTuple

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError, job_error
from pipeline_studio.engine.ai.questions import JobAiContext
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes.base import ABSENT, Filtered
from pipeline_studio.engine.validation import configured

Status = Literal["success", "filtered", "failed", "skipped"]


class Outcome(NamedTuple):
    """What became of a job. A failed job has a document when only an optional branch failed."""

    status: Status
    document: Document | None = None
    node: str = ""
    reason: str = ""


class NodeReport(NamedTuple):
    status: Status
    output: Any = None
    reason: str = ""
    seconds: float = 0.0


Trace = dict[str, NodeReport]


@dataclass(frozen=True, slots=True)
class _Step:
    node: str
    parents: tuple[str, ...]
    optional: tuple[bool, ...]
    call: Callable[..., Any]
    waits: bool
    read: Callable[[dict[str, Any]], Any]  # its parents' values


@dataclass(slots=True)
class _Passage:
    """One job's way through the graph. A node that gave no value holds the Outcome that stopped it."""

    values: dict[str, Any]
    trace: Trace | None
    tolerated_failure: Outcome | None = None
    ai_context: JobAiContext | None = None


_STOPS = (Filtered, JobError)
_JOB = ""  # the Input node's parent; no node can have this id


class Runner:
    def __init__(self, graph: Graph) -> None:
        """The graph is valid, or the `runnable_part` of a draft."""
        self._immediate: list[_Step] = []
        self._deferred: dict[str, _Step] = {}
        self.reads_clock = False
        for node in graph.in_order():
            kind = configured(node)
            self.reads_clock |= kind.reads_clock()
            sources = {edge.target_handle: edge.source for edge in graph.edges if edge.target == node.id}
            parents = tuple(sources[handle] for handle in kind.handles) or (_JOB,)
            optional = tuple(kind.is_optional(handle) for handle in kind.handles) or (False,)
            step = _Step(node.id, parents, optional, kind.compile(), kind.waits, itemgetter(*parents))
            if kind.waits or not self._deferred.keys().isdisjoint(parents):
                self._deferred[node.id] = step
            else:
                self._immediate.append(step)
        steps = [*self._immediate, *self._deferred.values()]
        self._output = steps[-1].node
        self._vital = _vital_nodes(steps)
        self.waits = bool(self._deferred)

    def run(self, job: Document, trace: Trace | None = None) -> Outcome:
        """For a pipeline in which no node `waits`."""
        return self._outcome(self._begin(job, trace))

    async def run_async(self, job: Document, ai_context: JobAiContext, trace: Trace | None = None) -> Outcome:
        """For any pipeline. Raises JobWaits if a call that the job needs may not be made."""
        passage = self._begin(job, trace)
        passage.ai_context = ai_context
        tasks: dict[str, asyncio.Task[None]] = {}
        for node, step in self._deferred.items():
            before = [tasks[parent] for parent in step.parents if parent in tasks]
            tasks[node] = asyncio.create_task(self._take_later(step, before, passage))
        # Let every branch end before raising: a call in flight is paid for either way.
        for result in await asyncio.gather(*tasks.values(), return_exceptions=True):
            if result is not None:
                raise result
        return self._outcome(passage)

    def _begin(self, job: Document, trace: Trace | None) -> _Passage:
        values: dict[str, Any] = {_JOB: job}
        passage, steps = _Passage(values, trace), iter(self._immediate)
        for step in steps if trace is None else ():  # until a node stops the job, there is nothing to decide
            try:
                result = step.call(*step.read(values)) if len(step.parents) > 1 else step.call(step.read(values))
            except Exception as error:
                result = job_error(error)
            if isinstance(result, _STOPS):
                _record(step, passage, result, 0)
                break
            values[step.node] = result
        for step in steps:
            _take(step, passage)
        return passage

    async def _take_later(self, step: _Step, before: list[asyncio.Task[None]], passage: _Passage) -> None:
        for task in before:
            await task
        values = passage.values
        if step.waits and (lost := [values[node] for node in self._vital if type(values.get(node)) is Outcome]):
            _skip(step, passage, lost)  # no answer could reach Output, so none is paid for
            return
        if not step.waits:
            _take(step, passage)
        elif (inputs := _inputs(step, passage)) is not None:
            started = perf_counter()
            try:
                result = await step.call(*inputs, step.node, passage.ai_context)
            except JobError as error:  # any other is the service's or the database's, and no fault of this job
                result = error
            _record(step, passage, result, started)

    def _outcome(self, passage: _Passage) -> Outcome:
        result = passage.values[self._output]
        if type(result) is Outcome:
            return result
        if passage.tolerated_failure:
            return passage.tolerated_failure._replace(document=result)
        return Outcome("success", result)


def _inputs(step: _Step, passage: _Passage) -> list[Any] | None:
    """None if the step is skipped."""
    inputs = [passage.values[parent] for parent in step.parents]
    if Outcome in map(type, inputs):
        stops = [
            (value, optional) for value, optional in zip(inputs, step.optional, strict=True) if type(value) is Outcome
        ]
        if required := [stop for stop, optional in stops if not optional]:
            _skip(step, passage, required)
            return None
        failures = (stop for stop, _ in stops if stop.status == "failed")
        passage.tolerated_failure = next(failures, passage.tolerated_failure)
        inputs = [ABSENT if type(value) is Outcome else value for value in inputs]
    return inputs


def _take(step: _Step, passage: _Passage) -> None:
    if (inputs := _inputs(step, passage)) is None:
        return
    started = perf_counter()
    try:
        result = step.call(*inputs)
    except Exception as error:
        result = job_error(error)
    _record(step, passage, result, started)


def _record(step: _Step, passage: _Passage, result: Any, started: float) -> None:
    if type(result) is Filtered:
        result = Outcome("filtered", None, step.node, result.reason)
    elif isinstance(result, JobError):
        result = Outcome("failed", None, step.node, str(result))
    passage.values[step.node] = result
    if passage.trace is not None:
        status, output, _, reason = result if type(result) is Outcome else Outcome("success", result)
        passage.trace[step.node] = NodeReport(status, output, reason, perf_counter() - started)


def _skip(step: _Step, passage: _Passage, stops: list[Outcome]) -> None:
    # Filtered outranks failed: a job that does not belong in the index must leave it.
    stop = next((stop for stop in stops if stop.status == "filtered"), stops[0])
    passage.values[step.node] = stop
    if passage.trace is not None:
        verb = "filtered the job out" if stop.status == "filtered" else "failed"
        passage.trace[step.node] = NodeReport("skipped", reason=f"“{stop.node}” {verb}")


def _vital_nodes(steps: list[_Step]) -> list[str]:
    """The nodes without whose result nothing reaches Output."""
    vital = {steps[-1].node}
    for step in reversed(steps):
        if step.node in vital:
            vital.update(parent for parent, optional in zip(step.parents, step.optional, strict=True) if not optional)
    return [step.node for step in steps if step.node in vital]
