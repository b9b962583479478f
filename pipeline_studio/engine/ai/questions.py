"""What an AI node asks and gets, and what it needs from the world around the engine."""

import hashlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pipeline_studio.engine.documents import encode_sorted

if TYPE_CHECKING:  # jsonschema is imported only by pipelines that use it
    from pipeline_studio.engine.ai.schemas import OutputSchema


class JobWaits(Exception):
    """The job needs a call that may not be made now. It has not failed."""


@dataclass(frozen=True)
class Question:
    node: str
    model: str
    system: str
    user: str
    temperature: float
    max_tokens: int
    schema: "OutputSchema | None"
    task: bytes  # a digest of the node's settings, the same for every job
    subject: bytes  # a digest of what the job put in the prompts, whatever its key order

    def key(self, endpoint: str) -> bytes:
        return hashlib.sha256(encode_sorted([endpoint, self.task, self.subject])).digest()


class Usage(NamedTuple):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0.0
    seconds: float = 0.0


class Answer(NamedTuple):
    value: Any
    raw: str
    usage: Usage
    id: int = 0  # given when it is saved


@dataclass
class Exchange:
    """One node's dealings with the model over one job, filled in as they go."""

    question: Question
    raw: str | None = None
    usage: Usage | None = None
    answer_id: int | None = None
    was_reused: bool = False
    went_unanswered: bool = False  # every attempt met a passing fault, which may prove to be an outage

    def reuse(self, saved: Answer) -> Any:
        self.raw, self.usage, self.answer_id, self.was_reused = saved.raw, saved.usage, saved.id, True
        return saved.value


class Oracle(Protocol):
    async def answer(self, exchange: Exchange) -> Any: ...


@dataclass
class Consultation:
    """One job's way to the model."""

    oracle: Oracle
    exchanges: dict[str, Exchange] = field(default_factory=dict)

    async def ask(self, question: Question) -> Any:
        self.exchanges[question.node] = Exchange(question)
        return await self.oracle.answer(self.exchanges[question.node])


class Accounts(Protocol):
    """Saved answers and the budget."""

    async def find(self, key: bytes) -> Answer | None: ...

    async def reserve(self, node: str, most: float, least: float) -> float | None:
        """Set aside as much of `most` as the budget has left. None if that is less than `least`."""

    async def settle(
        self, question: Question, reserved: float, cost: float | None, saved: tuple[bytes, Answer] | None
    ) -> int:
        """In one step, turn a reservation into its cost (None: not served) and save the answer. Gives its id."""

    def count_reuse(self, node: str) -> None: ...
