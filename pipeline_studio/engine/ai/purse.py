"""Keeps calls within the budget: the most that a call can cost is set aside before it is made."""

import asyncio

from pipeline_studio.engine.ai.endpoint import Model, Price
from pipeline_studio.engine.ai.questions import Accounts, Answer, JobWaits, Question, Usage
from pipeline_studio.engine.ai.replies import Reply
from pipeline_studio.engine.documents import Document, encode
from pipeline_studio.engine.values import as_number

BUDGET_REACHED = "the feed's AI budget for this month is reached"
_DEAREST = Price(15e-6, 75e-6)  # assumed of a model with no listed price, until a reply has shown its cost
_SMALLEST_SUM = 1e-9


class Purse:
    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts
        self._open = 0
        self._settlements = 0
        self._settled = asyncio.Event()
        self._highest_cost: dict[str, float] = {}
        self._refused_sum = float("inf")

    async def reserve(self, question: Question, model: Model) -> float:
        """Raises JobWaits if the budget cannot cover the call even once the calls in flight are settled."""
        while True:
            most, least = self._sums(question, model)
            if least >= self._refused_sum:
                raise JobWaits(BUDGET_REACHED)
            settled, settlements = self._settled, self._settlements
            if (reserved := await self._accounts.reserve(question.node, most, least)) is not None:
                self._open += 1
                return reserved
            if self._open:
                await settled.wait()
            elif settlements == self._settlements:
                self._refused_sum = min(least, self._refused_sum)

    async def settle(
        self, question: Question, reserved: float, cost: float | None, saved: tuple[bytes, Answer] | None
    ) -> int:
        try:
            return await self._accounts.settle(question, reserved, cost, saved)
        finally:
            self._open -= 1
            self._settlements += 1
            self._settled.set()
            self._settled = asyncio.Event()

    def usage_of(self, reply: Reply, model: Model, reserved: float, seconds: float) -> Usage:
        """The cost is the service's figure; failing that, the tokens at list price, or all that was set aside."""
        if reply.usage is None and reply.verdict != "answered":
            return Usage(cost=reserved, seconds=seconds)
        told = reply.usage or {}
        tokens = (int(_amount(told, "prompt_tokens")), int(_amount(told, "completion_tokens")))
        if as_number(told.get("cost")) is not None:
            own_key = _amount(told.get("cost_details"), "upstream_inference_cost") if told.get("is_byok", True) else 0
            cost = _amount(told, "cost") + (own_key if own_key != _amount(told, "cost") else 0)
        else:
            cost = (model.price.of(*tokens) if any(tokens) else reserved) if model.price else 0.0
        self._highest_cost[model.id] = max(cost, self._highest_cost.get(model.id, 0))
        return Usage(*tokens, cost, seconds)

    def _sums(self, question: Question, model: Model) -> tuple[float, float]:
        """The sum to set aside, and the least that will do."""
        # No token is shorter than a byte.
        prompt = len(encode([question.system, question.user, question.schema and question.schema.strict]))
        highest = self._highest_cost.get(model.id)
        if model.price:
            most = max(model.price.of(prompt, question.max_tokens), highest or 0)
        elif highest is not None:
            most = 2 * highest
        else:
            return _DEAREST.of(prompt, question.max_tokens), _SMALLEST_SUM
        return most, most


def _amount(told: Document | None, name: str) -> float:
    return max(as_number(told.get(name)) or 0, 0) if isinstance(told, dict) else 0
