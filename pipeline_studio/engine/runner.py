"""Runs jobs through a pipeline that was compiled once.

Nodes with no AI node before them run at once, in topological order. The rest run as tasks, so that calls overlap.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Literal, NamedTuple

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError, job_error
from pipeline_studio.engine.ai.questions import JobAiContext, Question
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes.base import ABSENT, Filtered
from pipeline_studio.engine.validation import configured

Status = Literal["success", "filtered", "failed", "skipped", "unasked"]  # the last is for an AI node with no answer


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
    line: int | None = None  # of the template, for a failure


Trace = dict[str, NodeReport]


@dataclass(frozen=True, slots=True)
class _Step:
    node: str
    parents: tuple[str, ...]
    optional: tuple[bool, ...]
    call: Callable[..., Any]
    calls_model: bool


@dataclass(slots=True)
class _JobState:
    """One job's state. A node that gave no value holds the Outcome that stopped it."""

    values: dict[str, Any]
    trace: Trace | None
    tolerated_failure: Outcome | None = None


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
            step = _Step(node.id, parents, optional, kind.compile(), kind.calls_model)
            if kind.calls_model or not self._deferred.keys().isdisjoint(parents):
                self._deferred[node.id] = step
            else:
                self._immediate.append(step)
        steps = [*self._immediate, *self._deferred.values()]
        self._output = steps[-1].node
        self._required = _required_nodes(steps)
        self.waits = bool(self._deferred)

    def run(self, job: Document, trace: Trace | None = None) -> Outcome:
        """For a pipeline in which no node calls a model."""
        return self._outcome(self._begin(job, trace))

    async def run_async(self, job: Document, ai_context: JobAiContext, trace: Trace | None = None) -> Outcome:
        """For any pipeline. Raises JobWaits if a call that the job needs may not be made."""
        import asyncio  # a pipeline that calls no model starts faster without it

        state = self._begin(job, trace)
        tasks: dict[str, asyncio.Task[None]] = {}
        for node, step in self._deferred.items():
            before: list[Awaitable[None]] = [tasks[parent] for parent in step.parents if parent in tasks]
            tasks[node] = asyncio.create_task(self._run_deferred(step, before, state, ai_context))
        # Let every branch end before raising: a call in flight is paid for either way.
        for result in await asyncio.gather(*tasks.values(), return_exceptions=True):
            if result is not None:
                raise result
        return self._outcome(state)

    def _begin(self, job: Document, trace: Trace | None) -> _JobState:
        values: dict[str, Any] = {_JOB: job}
        state, steps = _JobState(values, trace), iter(self._immediate)
        for step in steps if trace is None else ():  # the fast path, until a node stops the job
            parents = step.parents
            result = _call(step, (values[parents[0]],) if len(parents) == 1 else [values[each] for each in parents])
            if isinstance(result, _STOPS):
                _record(step, state, result, 0)
                break
            values[step.node] = result
        for step in steps:
            if (inputs := _inputs(step, state)) is not None:
                started = perf_counter()
                _record(step, state, _call(step, inputs), started)
        return state

    async def _run_deferred(
        self, step: _Step, before: list[Awaitable[None]], state: _JobState, ai_context: JobAiContext
    ) -> None:
        for task in before:
            await task
        values = state.values
        if step.calls_model and (
            lost := [values[node] for node in self._required if type(values.get(node)) is Outcome]
        ):
            _skip(step, state, lost)  # no answer could reach Output, so none is paid for
        elif (inputs := _inputs(step, state)) is not None:
            started = perf_counter()
            result = _call(step, [*inputs, step.node] if step.calls_model else inputs)
            _record(step, state, await ai_context.ask(result) if type(result) is Question else result, started)

    def _outcome(self, state: _JobState) -> Outcome:
        result = state.values[self._output]
        if type(result) is Outcome:
            return result
        if state.tolerated_failure:
            return state.tolerated_failure._replace(document=result)
        return Outcome("success", result)


def _inputs(step: _Step, state: _JobState) -> list[Any] | None:
    """None if the step is skipped."""
    inputs = [state.values[parent] for parent in step.parents]
    if Outcome in map(type, inputs):
        stops = [
            (value, optional) for value, optional in zip(inputs, step.optional, strict=True) if type(value) is Outcome
        ]
        if required := [stop for stop, optional in stops if not optional]:
            _skip(step, state, required)
            return None
        failures = (stop for stop, _ in stops if stop.status == "failed")
        state.tolerated_failure = next(failures, state.tolerated_failure)
        inputs = [ABSENT if type(value) is Outcome else value for value in inputs]
    return inputs


def _call(step: _Step, inputs: Sequence[Any]) -> Any:
    """The node's result. An error is returned, as it fails only this job."""
    try:
        return step.call(*inputs)
    except Exception as error:
        return job_error(error)


def _record(step: _Step, state: _JobState, result: Any, started: float) -> None:
    line = None
    if type(result) is Filtered:
        result = Outcome("filtered", None, step.node, result.reason)
    elif isinstance(result, JobError):
        result, line = Outcome("failed", None, step.node, str(result)), result.line
    state.values[step.node] = result
    if state.trace is not None:
        status, output, _, reason = result if type(result) is Outcome else Outcome("success", result)
        state.trace[step.node] = NodeReport(status, output, reason, perf_counter() - started, line)


def _skip(step: _Step, state: _JobState, stops: list[Outcome]) -> None:
    # Filtered outranks failed: a job that does not belong in the index must leave it.
    stop = next((stop for stop in stops if stop.status == "filtered"), stops[0])
    state.values[step.node] = stop
    if state.trace is not None:
        verb = "filtered the job out" if stop.status == "filtered" else "failed"
        state.trace[step.node] = NodeReport("skipped", reason=f"“{stop.node}” {verb}")


def _required_nodes(steps: list[_Step]) -> list[str]:
    """The nodes without whose result nothing reaches Output."""
    required = {steps[-1].node}
    for step in reversed(steps):
        if step.node in required:
            required.update(
                parent for parent, optional in zip(step.parents, step.optional, strict=True) if not optional
            )
    return [step.node for step in steps if step.node in required]
