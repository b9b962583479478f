"""Keeps calls within the budget: a call's maximum cost is reserved before it is made."""

import asyncio

from pipeline_studio.common.documents import Document, encode
from pipeline_studio.common.values import as_number
from pipeline_studio.engine.ai.endpoint import Endpoint, Model, Price, no_price
from pipeline_studio.engine.ai.questions import Accounts, Answer, CallHeld, Charge, Question, Usage
from pipeline_studio.engine.ai.replies import Reply

_FALLBACK_PRICE = Price(15e-6, 75e-6)  # assumed of a model with no listed price, until a reply has shown its cost
_MIN_RESERVATION = 1e-9


def most_prompt_tokens(question: Question) -> int:
    """No token is shorter than a byte."""
    return len(encode([question.system, question.user, question.schema and question.schema.strict]))


class Budget:
    def __init__(self, accounts: Accounts, endpoint: Endpoint) -> None:
        self._accounts, self._url = accounts, endpoint.url
        self._open = 0
        self._settlements = 0
        self._settled = asyncio.Event()
        self._highest_cost: dict[str, float] = {}
        self._refused_amount = float("inf")

    async def reserve(self, question: Question, model: Model) -> float:
        """Raises CallHeld if the price is unknown, or the budget is too low even once the calls in flight end."""
        while True:
            if not model.price and (not model.may_state_cost or self._name(model) in self._accounts.history.unpriced):
                raise CallHeld(no_price(question.model))
            wanted, minimum = self._amounts(question, model)
            if minimum >= self._refused_amount:
                raise CallHeld(self._accounts.budget_reached)
            settled, settlements = self._settled, self._settlements
            if (reserved := await self._accounts.reserve(question.node, wanted, minimum)) is not None:
                self._open += 1
                return reserved
            if self._open:
                await settled.wait()
            elif settlements == self._settlements:
                self._refused_amount = min(minimum, self._refused_amount)

    async def settle(self, question: Question, reserved: float, charge: Charge, answer: Answer | None) -> int:
        try:
            return await self._accounts.settle(question, reserved, charge, answer)
        finally:
            self._open -= 1
            self._settlements += 1
            self._settled.set()
            self._settled = asyncio.Event()

    def charge_for(self, reply: Reply, model: Model, reserved: float, seconds: float) -> tuple[Charge, Usage]:
        """The cost is the service's figure, or else the tokens at their price. With neither, it stays reserved."""
        reported = reply.usage or {}
        tokens = (int(_amount(reported, "prompt_tokens")), int(_amount(reported, "completion_tokens")))
        if not reply.is_billed:
            return Charge(), Usage(*tokens, 0, seconds)
        if as_number(reported.get("cost")) is not None:
            own_key = (
                _amount(reported.get("cost_details"), "upstream_inference_cost") if reported.get("is_byok", True) else 0
            )
            cost = _amount(reported, "cost") + (own_key if own_key != _amount(reported, "cost") else 0)
        elif model.price and any(tokens):
            cost = model.price.of(*tokens)
        else:
            if not model.price and reply.verdict != "try_again":
                self._accounts.history.unpriced.add(self._name(model))
            held = min(_FALLBACK_PRICE.of(*tokens), reserved) if any(tokens) else reserved
            return Charge(1, set_aside=held), Usage(*tokens, 0, seconds)
        self._highest_cost[model.id] = max(cost, self._highest_cost.get(model.id, 0))
        return Charge(1, cost), Usage(*tokens, cost, seconds)

    def _name(self, model: Model) -> str:
        return f"{self._url} {model.id}"

    def _amounts(self, question: Question, model: Model) -> tuple[float, float]:
        """The amount to reserve, and the minimum that will do."""
        prompt, highest = most_prompt_tokens(question), self._highest_cost.get(model.id)
        if model.price:
            wanted = max(model.price.of(prompt, question.max_tokens), highest or 0)
        elif highest is not None:
            wanted = 2 * highest
        else:
            return _FALLBACK_PRICE.of(prompt, question.max_tokens), _MIN_RESERVATION
        return wanted, wanted


def _amount(reported: Document | None, name: str) -> float:
    return max(as_number(reported.get(name)) or 0, 0) if isinstance(reported, dict) else 0
