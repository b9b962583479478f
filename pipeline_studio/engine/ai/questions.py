"""What an AI node asks and gets, and what it needs from the world around the engine."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pipeline_studio.common.documents import encode_sorted
from pipeline_studio.common.errors import JobError

if TYPE_CHECKING:  # jsonschema is imported only by pipelines that use it
    from pipeline_studio.engine.ai.schemas import OutputSchema


class JobWaits(Exception):
    """The job needs a call that may not be made now. It has not failed."""


class CallHeld(JobWaits):
    """The call waits for a budget or a price. The message says what the user has to give."""


@dataclass(frozen=True)
class Question:
    node: str
    model: str
    system: str
    user: str
    temperature: float | None
    max_tokens: int
    timeout: float
    schema: OutputSchema | None
    task_with: Callable[[int], bytes]  # a digest of the node's settings, given its max_tokens; the same for every job
    subject: bytes  # a digest of what the job put in the prompts, whatever its key order
    reasoning_effort: str | None = None

    @property
    def task(self) -> bytes:
        return self.task_with(self.max_tokens)

    def key(self, endpoint: str, max_tokens: int | None = None) -> bytes:
        task = self.task_with(max_tokens or self.max_tokens)
        return hashlib.sha256(encode_sorted([endpoint, task, self.subject])).digest()


class Usage(NamedTuple):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0.0
    seconds: float = 0.0


class Charge(NamedTuple):
    """How a call's reservation was settled."""

    calls: int = 0
    billed: float = 0.0
    set_aside: float = 0.0  # for a call that may have been billed, but whose cost was not reported


@dataclass
class CallHistory:
    """What a feed has learned from its earlier calls."""

    wasted: dict[str, tuple[int, str]] = field(default_factory=dict)  # by node settings: calls in a row, and why
    unpriced: set[str] = field(default_factory=set)  # models whose replies state no cost


class Answer(NamedTuple):
    value: Any
    raw: str
    usage: Usage
    id: int = 0  # given when it is saved


@dataclass
class Exchange:
    """One node's request and response for one job, filled in as the call proceeds."""

    question: Question
    raw: str | None = None
    usage: Usage | None = None
    answer_id: int | None = None
    was_reused: bool = False
    attempts: int = 0
    went_unanswered: bool = False  # every attempt met a temporary error, which may be an outage

    def reuse(self, saved: Answer) -> Any:
        self.raw, self.usage, self.answer_id, self.was_reused = saved.raw, saved.usage, saved.id, True
        schema = self.question.schema
        return schema.trimmed(saved.value) if schema else saved.value


class AnswerProvider(Protocol):
    async def answer(self, exchange: Exchange) -> Any: ...


@dataclass
class JobAiContext:
    """One job's access to the model, and the calls that it made."""

    answer_provider: AnswerProvider
    exchanges: dict[str, Exchange] = field(default_factory=dict)

    async def ask(self, question: Question) -> Any:
        """The answer, or the JobError that fails this job. Other errors are not the job's, and are raised."""
        self.exchanges[question.node] = Exchange(question)
        try:
            return await self.answer_provider.answer(self.exchanges[question.node])
        except JobError as error:
            return error


class Accounts(Protocol):
    """Saved answers and the budget."""

    history: CallHistory
    budget_reached: str  # what to tell the user then

    async def find(self, question: Question) -> Answer | None: ...

    async def reserve(self, node: str, wanted: float, minimum: float) -> float | None:
        """Set aside as much of `wanted` as the budget has left. None if that is less than `minimum`."""

    async def settle(self, question: Question, reserved: float, charge: Charge, answer: Answer | None) -> int:
        """In one step, turn a reservation into its charge and save the answer. Gives its id."""

    def count_reuse(self, node: str) -> None: ...
