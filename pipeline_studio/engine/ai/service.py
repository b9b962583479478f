"""Answers questions: from a saved answer, from an equal call in flight, or else by a paid call."""

import asyncio
import logging
from contextlib import suppress
from time import monotonic
from typing import Any

from tenacity import AsyncRetrying, RetryCallState, retry_if_result, wait_exponential_jitter

from pipeline_studio.common.documents import excerpt
from pipeline_studio.common.errors import JobError, StopSync, TryAgain, job_error
from pipeline_studio.engine.ai.breaker import Breaker
from pipeline_studio.engine.ai.budget import Budget
from pipeline_studio.engine.ai.client import ChatClient
from pipeline_studio.engine.ai.endpoint import NO_KEY, Catalogue, Endpoint, Model, catalogue, find_model
from pipeline_studio.engine.ai.questions import Accounts, Answer, Charge, Exchange, JobWaits, Question, Usage
from pipeline_studio.engine.ai.replies import Reply, json_in
from pipeline_studio.engine.ai.throttle import Throttle

log = logging.getLogger(__name__)

ATTEMPTS = 3
_THROTTLED_ATTEMPTS = 6  # it can take several rounds to find how many calls at once the service accepts
OUTAGE_AFTER = 10  # questions that used up their attempts while no call at all succeeded
_MAX_WAIT_SECONDS = 300
_backoff = wait_exponential_jitter(multiplier=0.5, jitter=0.5)


class AiService:
    """Lives on one event loop. After `fault` is set it starts no call, and jobs that need one wait."""

    def __init__(self, endpoint: Endpoint, accounts: Accounts) -> None:
        self.fault: StopSync | TryAgain | None = None
        self._endpoint, self._accounts = endpoint, accounts
        self._client, self._budget = ChatClient(endpoint), Budget(accounts, endpoint)
        self._throttle, self._breaker = Throttle(endpoint.concurrency), Breaker(accounts.history, endpoint.url)
        self._in_flight: dict[bytes, tuple[Exchange, asyncio.Task[Any]]] = {}
        self._catalogue: asyncio.Future[Catalogue | None] | None = None
        self._stopped = asyncio.Event()
        self._answered = self._unanswered_in_a_row = 0

    @property
    def final_fault(self) -> StopSync | TryAgain | None:
        """An unusable node stops only its own calls, so it is reported once all other work is done."""
        return self.fault or (StopSync(self._breaker.advice) if self._breaker.advice else None)

    async def answer(self, exchange: Exchange) -> Any:
        key = exchange.question.key(self._endpoint.url)
        if key not in self._in_flight:
            task = asyncio.create_task(self._find_or_ask(key, exchange))
            task.add_done_callback(lambda _: self._in_flight.pop(key))
            self._in_flight[key] = exchange, task
        first, task = self._in_flight[key]
        try:
            value = await task
        finally:
            exchange.raw, exchange.usage, exchange.answer_id = first.raw, first.usage, first.answer_id
            exchange.went_unanswered = first.went_unanswered
        exchange.was_reused |= first is not exchange
        if exchange.was_reused:
            self._accounts.count_reuse(exchange.question.node)
        return value

    def _stop(self, fault: StopSync | TryAgain | None = None) -> None:
        self.fault = self.fault or fault
        self._stopped.set()
        self._throttle.release_all()

    async def close(self) -> None:
        """Start no more calls. Those in flight end, and their answers are saved."""
        self._stop()
        if self._in_flight:
            log.warning("Waiting for the AI calls in flight. Quitting now would lose answers that are paid for")
        await asyncio.gather(*(task for _, task in self._in_flight.values()), return_exceptions=True)
        await self._client.close()

    async def _find_or_ask(self, key: bytes, exchange: Exchange) -> Any:
        if saved := await self._accounts.find(exchange.question):
            return exchange.reuse(saved)
        if self._endpoint.lacks_key:
            self._stop(StopSync(NO_KEY))
        self._require_running()
        question, answered_before = exchange.question, self._answered

        def others_were_answered() -> bool:
            return self._answered > answered_before

        self._catalogue = self._catalogue or asyncio.ensure_future(asyncio.to_thread(catalogue, self._endpoint))
        model = find_model(self._endpoint, await self._catalogue, question.model)
        retrying = AsyncRetrying(
            retry=retry_if_result(lambda attempt: attempt[0].verdict == "try_again"),
            stop=lambda state: _is_last_attempt(state, others_were_answered()),
            wait=_pause,
            sleep=self._sleep,
            retry_error_callback=_last_result,
        )
        try:
            last: tuple[Reply, Answer | None] = await retrying(self._attempt, key, exchange, model)
        finally:
            self._throttle.forget(key)
        reply, answer = last
        if answer:
            return answer.value
        exchange.went_unanswered = reply.verdict == "try_again"
        raise self._error_for(reply, exchange, others_were_answered())

    async def _attempt(self, key: bytes, exchange: Exchange, model: Model) -> tuple[Reply, Answer | None]:
        question, answer = exchange.question, None
        async with self._throttle.slot(key), self._breaker.admit(question, model):
            self._require_running()
            reserved = await self._budget.reserve(question, model)
            charge = Charge()
            try:
                self._require_running()
                charge, started = Charge(1, set_aside=reserved), monotonic()
                reply = await self._client.send(question, model)
                self._react_to(reply, key, question)
                charge, usage = self._budget.charge_for(reply, model, reserved, monotonic() - started)
                exchange.usage = usage
                answer = self._answer_in(reply, exchange, usage)
            finally:
                exchange.attempts += 1
                # Inside the slot, so that a kill never loses more answers than there are calls at once.
                answer_id = await self._budget.settle(question, reserved, charge, answer)
        exchange.answer_id = answer_id if answer else None
        return reply, answer

    def _answer_in(self, reply: Reply, exchange: Exchange, usage: Usage) -> Answer | None:
        """Raises JobError for an answer that does not fit."""
        question, is_retry = exchange.question, bool(exchange.attempts)
        if reply.verdict != "answered":
            if reply.is_billed:
                self._breaker.wasted(question, reply, reply.text, is_retry)
            return None
        exchange.raw = reply.text
        try:
            value = _value_of(reply.text, question)
        except JobError as error:
            self._breaker.wasted(question, reply, str(error), is_retry)
            raise
        self._breaker.answered(question)
        return Answer(value, reply.text, usage)

    def _react_to(self, reply: Reply, key: bytes, question: Question) -> None:
        if reply.verdict == "stop":
            self._stop(StopSync(f"Node “{question.node}” ({question.model}): {reply.text}"))
        elif reply.retry_after > _MAX_WAIT_SECONDS:
            self._stop(
                TryAgain(f"The AI service asks for a pause of {reply.retry_after / 60:.0f} minutes: {reply.text}")
            )
        elif reply.is_throttled:
            self._throttle.throttled(key, reply.retry_after)
        elif reply.verdict != "try_again":
            self._answered, self._unanswered_in_a_row = self._answered + 1, 0
            self._throttle.answered()

    def _error_for(self, reply: Reply, exchange: Exchange, others_were_answered: bool) -> Exception:
        if reply.verdict == "this_job":
            return JobError(reply.text)
        self._unanswered_in_a_row += not others_were_answered
        if self._unanswered_in_a_row >= OUTAGE_AFTER:
            self._stop(TryAgain(f"The AI service is not answering for {exchange.question.model}: {reply.text}"))
        self._require_running()
        return JobError(f"no answer in {exchange.attempts} attempts: {reply.text}")

    def _require_running(self) -> None:
        if self._stopped.is_set():
            raise JobWaits(str(self.fault or "the work was stopped"))

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)


def _value_of(content: str, question: Question) -> Any:
    try:
        value = json_in(content)
        return question.schema.accepted(value) if question.schema else value
    except Exception as error:
        raise JobError(f"{job_error(error)}. The model said: {excerpt(content, 300)}") from None


def _last_result(state: RetryCallState) -> Any:
    return state.outcome and state.outcome.result()


def _is_last_attempt(state: RetryCallState, others_were_answered: bool) -> bool:
    reply = _last_result(state)[0]
    was_crowded_out = others_were_answered and reply.is_throttled and not reply.is_billed
    return state.attempt_number >= (_THROTTLED_ATTEMPTS if was_crowded_out else ATTEMPTS)


def _pause(state: RetryCallState) -> float:
    return max(float(_last_result(state)[0].retry_after), _backoff(state))
