"""What a reply means. HTTP 200 is not success: once a model has started, failures travel in the body."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.common.errors import JobError

Verdict = Literal["answered", "try_again", "this_job", "stop"]

_TEMPORARY_STATUSES = {408, 409, 425, 429}
_INPUT_ERROR = re.compile(
    r"context[_ ](length|size|window)|string_too_long|too long|too many tokens|max_tokens_exceeded|refusal"
    r"|content[_ ]?(management )?(policy|filter)|prohibited_content|invalid_prompt|data_inspection_failed",
    re.I,
)
_FENCED = re.compile(r"```(?:json)?(.*?)```", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    verdict: Verdict
    text: str  # the model's content, or what went wrong
    usage: Document | None = None
    is_billed: bool = False  # with no usage, the whole reservation stays set aside
    is_throttled: bool = False
    retry_after: float = 0.0
    is_timeout: bool = False
    is_bad_request: bool = False  # it may succeed with other parameters


def read_reply(status: int, retry_after: str | None, body: bytes) -> Reply:
    reply = _object(body)
    choice = _object(next(iter(reply["choices"]), None) if isinstance(reply.get("choices"), list) else None)
    message, finish = _object(choice.get("message")), choice.get("finish_reason")
    usage = _object(reply.get("usage")) or None
    error = reply.get("error") or choice.get("error")
    if error or status >= 300:
        details = _object(error) or {"message": error or reply.get("message") or ""}
        return _failure(status, details, _seconds(retry_after), usage)
    if not reply:
        return Reply("try_again", "the reply was cut off", is_billed=True)
    if finish == "error":
        return Reply("try_again", "the provider failed part-way")
    if finish == "length":
        return Reply("this_job", "the answer was cut off. Raise Max tokens, or ask for less", usage, True)
    if finish == "content_filter" or message.get("refusal"):
        return Reply(
            "this_job", f"the model refused this job: {message.get('refusal') or 'content filter'}", usage, True
        )
    content = message.get("content")
    if not isinstance(content, str) or not content.strip():
        return Reply("try_again", "the answer was empty", usage, bool(usage and usage.get("completion_tokens")))
    return Reply("answered", content, usage, True)


def _failure(http_status: int, error: Document, retry_after: float, usage: Document | None) -> Reply:
    metadata, availability = _object(error.get("metadata")), _object(error.get("availability"))
    codes = (error.get("code"), error.get("http_status"), http_status)
    status = next((int(str(code)) for code in codes if re.fullmatch("[3-5][0-9][0-9]", str(code))), 502)
    message = str(error.get("message") or "no reason given")
    if raw := metadata.get("raw"):  # the provider's own reason
        message += f": {_object(_object(raw).get('error')).get('message') or raw}"
    said = f"{message[:400].rstrip('.')} (HTTP {status})"

    is_throttled = status == 429 or metadata.get("reason") == "in_flight_budget_exhausted"
    if error.get("code") == "insufficient_quota":  # OpenAI's spent credit comes as a 429
        status, is_throttled = 402, False
    if is_throttled or status in _TEMPORARY_STATUSES or status >= 500 or availability.get("retryable"):
        wait = retry_after or _seconds(availability.get("retry_after"))
        return Reply("try_again", said, usage, bool(usage and usage.get("cost")), is_throttled, wait)
    kinds = f"{message} {error.get('code')} {error.get('error_type')} {metadata.get('error_type')} {raw}"
    is_flagged = metadata.get("reasons") or metadata.get("flagged_input") or message.startswith("Request blocked")
    if status in (413, 422) or (status == 403 and is_flagged) or (status in (400, 403) and _INPUT_ERROR.search(kinds)):
        return Reply("this_job", f"the service refused this job: {said}")
    return Reply("stop", f"{said}. {_advice(status, message)}", is_bad_request=status in (400, 404))


def _advice(status: int, message: str) -> str:
    if status == 401:
        return "Enter a valid key on the Settings page, or in OPENROUTER_API_KEY"
    if status == 402:
        return "Add credit to the account, then sync again"
    if status == 403:
        return (
            "Raise the key's spending cap"
            if message.startswith("Key limit")
            else "Check the key's guardrails and permissions"
        )
    if status == 404:
        return "Choose another model in the node, or check the base URL"
    return "Check the node's model and output schema"


def json_in(content: str) -> Any:
    """The JSON of an answer, also where it is in a Markdown fence or among prose."""
    fenced = _FENCED.search(content)
    spans = (content[content.find(opening) : content.rfind(closing) + 1] for opening, closing in ("{}", "[]"))
    for candidate in (content, fenced[1] if fenced else "", *sorted(spans, key=len, reverse=True)):
        with suppress(msgspec.DecodeError, RecursionError):
            return decode(candidate)
    raise JobError("the answer is not JSON")


def _object(value: Any) -> Document:
    if isinstance(value, str | bytes):
        with suppress(ValueError, RecursionError):
            value = decode(value)
    return value if isinstance(value, dict) else {}


def _seconds(value: Any) -> float:
    with suppress(TypeError, ValueError):
        return float(value) if math.isfinite(float(value)) else 0.0
    return 0.0
