"""A circuit breaker for each AI node: few calls until one gives a valid answer, and none once too many were wasted."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from pipeline_studio.engine.ai.endpoint import Model
from pipeline_studio.engine.ai.questions import CallHistory, JobWaits, Question
from pipeline_studio.engine.ai.replies import Reply

FIRST_CALLS = 8
MAX_WASTED = 28


@dataclass
class _Node:
    key: str
    model: str
    in_flight: int = 0
    is_proven: bool = False  # it has given a valid answer in this run


class Breaker:
    def __init__(self, history: CallHistory, endpoint_url: str) -> None:
        self.advice = ""  # set once it has refused a call
        self._wasted, self._url = history.wasted, endpoint_url
        self._nodes: dict[tuple[bytes, float], _Node] = {}
        self._call_ended = asyncio.Event()

    @asynccontextmanager
    async def admit(self, question: Question, model: Model) -> AsyncIterator[None]:
        """Raises JobWaits if the node may make no more calls."""
        node = self._node(question)
        while not self._has_room(node, model):
            peers = self._peers(node)
            if not any(each.in_flight for each in peers):  # else one of those may still succeed
                count, reason = max(self._wasted.get(each.key, (0, "")) for each in peers)
                self.advice = (
                    f"Node “{question.node}” ({question.model}) gave no usable answer in {count} paid calls in a row, "
                    f"so it makes no more. The last: {reason.rstrip('.')}. Change the node's model, prompt or limits, "
                    "or sync again yourself to try once more"
                )
                raise JobWaits(self.advice)
            await self._call_ended.wait()
        node.in_flight += 1
        try:
            yield
        finally:
            node.in_flight -= 1
            self._call_ended.set()
            self._call_ended = asyncio.Event()

    def answered(self, question: Question) -> None:
        node = self._node(question)
        node.is_proven = True
        self._wasted.pop(node.key, None)

    def wasted(self, question: Question, reply: Reply, reason: str, is_retry: bool) -> None:
        """Once a node has answered well, outages and the retries of slow jobs are not counted."""
        node = self._node(question)
        model_caused_it = reply.verdict != "try_again" or reply.is_timeout
        if not node.is_proven or (model_caused_it and not is_retry):
            self._wasted[node.key] = self._count(node) + 1, reason

    def _node(self, question: Question) -> _Node:
        settings = question.task, question.timeout
        if settings not in self._nodes:
            self._nodes[settings] = _Node(f"{self._url} {question.task.hex()} {question.timeout:g}", question.model)
        return self._nodes[settings]

    def _peers(self, node: _Node) -> list[_Node]:
        """Nodes that ask the same unproven model share one allowance."""
        alike = (each for each in self._nodes.values() if each.model == node.model and not each.is_proven)
        return [node] if node.is_proven else list(alike)

    def _count(self, node: _Node) -> int:
        return self._wasted.get(node.key, (0, ""))[0]

    def _has_room(self, node: _Node, model: Model) -> bool:
        if node.is_proven:
            return self._count(node) < MAX_WASTED
        at_risk = sum(self._count(each) + each.in_flight for each in self._peers(node))
        return at_risk < MAX_WASTED and node.in_flight < (FIRST_CALLS if model.price else 1)
