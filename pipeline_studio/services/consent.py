"""Asking a person before something is lost or paid for.

A service raises its question. The dashboard shows it, and sends the same request again with the answer, so the
question is always about how things stand now. Commands and API clients are not asked.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pipeline_studio.common.errors import UserError
from pipeline_studio.services.views import Summary, View


class Answer(View):
    label: str
    value: str = "yes"  # to bind the answer to what was shown, put that in here
    is_destructive: bool = False


class Question(View):
    topic: str
    title: str
    text: str
    answers: list[Answer]  # the last is the main one
    summary: Summary = Summary()


class NeedsAnswer(UserError):
    def __init__(self, question: Question) -> None:
        super().__init__(question.title)
        self.question = question


class Cancelled(Exception):
    """The person gave up waiting. It is no UserError, which would be taken for a source's own."""


@dataclass(frozen=True)
class Consent:
    answers: Mapping[str, str] | None = None  # by topic; None if there is nobody to ask
    is_cancelled: Callable[[], bool] = lambda: False

    def answer(self, topic: str) -> str:
        return (self.answers or {}).get(topic, "")

    def is_open(self, topic: str) -> bool:
        """Whether a question on this topic is still to be asked."""
        return self.answers is not None and topic not in self.answers

    def require(self, question: Question) -> None:
        if self.answers is not None and self.answer(question.topic) not in (each.value for each in question.answers):
            raise NeedsAnswer(question)

    def confirm_deletion(self, name: str, consequence: str, verb: str = "Delete") -> None:
        answers = [Answer(label=verb, is_destructive=True)]
        self.require(Question(topic="delete", title=f"{verb} “{name}”?", text=consequence, answers=answers))

    def require_not_cancelled(self) -> None:
        """Call between slow checks and the change that they lead to."""
        if self.is_cancelled():
            raise Cancelled


UNASKED = Consent()
