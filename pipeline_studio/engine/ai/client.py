"""One request to a chat-completions endpoint."""

import asyncio
import re
from dataclasses import replace

import httpx

from pipeline_studio.common.documents import Document, encode
from pipeline_studio.common.limits import MAX_JOB_BYTES
from pipeline_studio.engine.ai.endpoint import Endpoint, Model
from pipeline_studio.engine.ai.questions import Question
from pipeline_studio.engine.ai.replies import Reply, read_reply

_CONNECT_SECONDS = 15
# Servers close an idle connection after as little as 2 s, and a call that meets the closing would count as billed.
_KEEP_ALIVE = httpx.Limits(keepalive_expiry=1)
_CALLS_PER_POOL = 8  # the work of an httpx pool grows with the square of its connections
# How a refusal names each parameter that a call can do without. OpenRouter's 404 does not say which it was.
_REFUSALS = {
    "max_tokens": re.compile("max_(completion_)?tokens"),
    "temperature": re.compile("temperature|requested parameters", re.I),
    "reasoning": re.compile("reasoning|requested parameters", re.I),
    "reasoning_effort": re.compile("reasoning", re.I),
}


class ChatClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._tls = httpx.create_ssl_context()
        self._load: dict[httpx.AsyncClient, int] = {}
        self._refused: set[tuple[str, str]] = set()  # by model, the parameters that it turned out not to take

    async def send(self, question: Question, model: Model) -> Reply:
        request = self.request(question, model)
        reply = await self._post(request, question.timeout)
        # Support differs between a model's providers, so even a listed parameter can be refused.
        for name, pattern in _REFUSALS.items() if reply.is_bad_request else ():
            if name in request and pattern.search(reply.text):
                self._refused.add((model.id, name))
                return await self.send(question, model)
        return reply if reply.verdict == "answered" else replace(reply, text=self._endpoint.without_key(reply.text))

    def request(self, question: Question, model: Model) -> Document:
        system, request = question.system, Document(model=question.model)
        if question.schema and model.takes("structured_outputs"):
            schema = {"name": "answer", "strict": True, "schema": question.schema.strict}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        else:
            if question.schema:
                system += f"\n\nAnswer with JSON that fits this schema: {encode(question.schema.strict).decode()}"
            elif "json" not in system.lower():  # OpenAI refuses JSON mode unless the prompt has the word
                system += "\n\nAnswer with a JSON object."
            if model.takes("response_format"):
                request["response_format"] = {"type": "json_object"}
        request["messages"] = [{"role": "system", "content": system}, {"role": "user", "content": question.user}]
        has_only_new_name = model.takes("max_completion_tokens") and not self._takes(model, "max_tokens")
        is_renamed = has_only_new_name or (model.id, "max_tokens") in self._refused
        limit = min(question.max_tokens, model.max_completion_tokens or question.max_tokens)
        request["max_completion_tokens" if is_renamed else "max_tokens"] = limit
        if question.temperature is not None and self._takes(model, "temperature"):
            request["temperature"] = question.temperature
        is_router = self._endpoint.is_openrouter or model.parameters is not None  # others refuse OpenRouter's fields
        effort, name = question.reasoning_effort, "reasoning" if is_router else "reasoning_effort"
        if effort and self._takes(model, name):
            request[name] = {"effort": effort} if is_router else effort
        if is_router:
            request["provider"] = {"require_parameters": True}
        return request

    def _takes(self, model: Model, parameter: str) -> bool:
        return model.takes(parameter) and (model.id, parameter) not in self._refused

    async def _post(self, request: Document, seconds: float) -> Reply:
        pool = self._least_busy_pool()
        self._load[pool] += 1
        try:
            # The service sends white space while it works, so only a deadline on the whole call ever fires.
            async with (
                asyncio.timeout(seconds),
                pool.stream("POST", f"{self._endpoint.url}/chat/completions", content=encode(request)) as response,
            ):
                body = bytearray()
                async for block in response.aiter_bytes():
                    body += block
                    if len(body) > MAX_JOB_BYTES:
                        return Reply("this_job", "the reply is larger than a job may be", is_billed=True)
        except httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError:
            return Reply("try_again", f"{self._endpoint.url} cannot be reached")
        except TimeoutError:
            text = f"no answer came within {seconds:g} s. Raise the node's timeout, or choose a faster model"
            return Reply("try_again", text, is_billed=True, is_timeout=True)
        except httpx.HTTPError:
            return Reply("try_again", "the connection was lost", is_billed=True)
        finally:
            self._load[pool] -= 1
        return read_reply(response.status_code, response.headers.get("Retry-After"), bytes(body))

    def _least_busy_pool(self) -> httpx.AsyncClient:
        if min(self._load.values(), default=_CALLS_PER_POOL) >= _CALLS_PER_POOL:
            headers = self._endpoint.headers | {
                "Content-Type": "application/json",
                "X-OpenRouter-Title": "Pipeline Studio",
            }
            timeout = httpx.Timeout(None, connect=_CONNECT_SECONDS)
            self._load[httpx.AsyncClient(headers=headers, verify=self._tls, timeout=timeout, limits=_KEEP_ALIVE)] = 0
        return min(self._load, key=self._load.__getitem__)

    async def close(self) -> None:
        for pool in self._load:
            await pool.aclose()
