"""A stand-in for OpenRouter: a real HTTP server that refuses what the service refuses, and plays scripted faults."""

import asyncio
import inspect
import json
import threading
import time
from contextlib import contextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from tests.support.servers import accepts, free_port, wait_until

KEY = "sk-or-stand-in-0123456789"
COST = 0.0002  # of each call: 1,000 tokens in and 100 out, at the prices below
_EVERYTHING = ["structured_outputs", "response_format", "temperature", "max_tokens", "reasoning"]
_PARAMETERS = {
    "vendor/plain": _EVERYTHING,
    "vendor/retiring": _EVERYTHING,
    "vendor/no-schemas": ["temperature", "max_tokens"],
    "~openai/gpt-mini-latest": ["structured_outputs", "response_format", "max_tokens", "reasoning"],
}
_STRICT_KEYWORDS = {"type", "properties", "required", "additionalProperties", "items", "enum", "anyOf", "description"}


def strictness_fault(schema, is_root=True):
    """Why OpenAI or Anthropic would refuse this schema in strict mode, if they would."""
    if unknown := schema.keys() - _STRICT_KEYWORDS:
        return f"{unknown} is not supported"
    if is_root and schema.get("type") != "object":
        return "the root must be an object"
    if ("anyOf" in schema) == ("type" in schema):
        return "a schema needs either a type or anyOf"
    if "enum" in schema and isinstance(schema.get("type"), list):
        return "Enum value does not match declared type"
    if is_root and _unions_in(schema) > 16:
        return "Schemas contains too many parameters with union types"
    fields = schema.get("properties", {})
    if "object" in schema.get("type", ()) and (
        schema.get("additionalProperties") is not False or set(schema.get("required", ())) != set(fields)
    ):
        return "objects must be closed, with every property required"
    return next(filter(None, (strictness_fault(child, False) for child in _children(schema))), None)


def _children(schema):
    items = [schema["items"]] if "items" in schema else []
    return [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *items]


def _unions_in(schema):
    return ("anyOf" in schema or isinstance(schema.get("type"), list)) + sum(map(_unions_in, _children(schema)))


def example_of(schema):
    if "anyOf" in schema:
        return example_of(schema["anyOf"][0])
    if "enum" in schema:
        return schema["enum"][0]
    kind = schema["type"] if isinstance(schema["type"], str) else schema["type"][0]
    if kind == "object":
        return {name: example_of(field) for name, field in schema["properties"].items()}
    return [example_of(schema["items"])] if kind == "array" else {"string": "text", "boolean": True}.get(kind, 1)


def completion(content, finish="stop", cost=COST, **choice):
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": text, "refusal": None}, **choice}
    tokens = {"prompt_tokens": 1000, "completion_tokens": 100 if text else 0}
    stated = {} if cost is None else {"cost": cost if text else 0}
    return JSONResponse({"id": "gen-1", "choices": [choice], "usage": tokens | stated})


def error(code, message="It failed", status=None, retry_after=None, **metadata):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return JSONResponse({"error": {"code": code, "message": message, "metadata": metadata}}, status or code, headers)


def endless_white_space():
    async def drip():
        for _ in range(100):
            yield b"\n "
            await asyncio.sleep(0.05)

    return StreamingResponse(drip())


async def until(condition, seconds=30):
    """For a script that holds its reply. It gives up quietly, and leaves the failing to the test."""
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        await asyncio.sleep(0.01)


class OpenRouter:
    """`script(request)` may give a response, or an answer; None gives an answer that fits the schema."""

    def __init__(self, port=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}/api/v1"
        self.parameters, self.has_catalogue = dict(_PARAMETERS), True
        self.states_prices = True  # other OpenAI-compatible servers state none, in their list or their replies
        self.refused_by_provider = set()  # parameters, although the list of models has them
        self.script, self.seconds = lambda request: None, 0
        self.requests, self.in_flight, self.most_in_flight = [], 0, 0

    def play(self, *replies):
        """These in turn, and then good answers."""
        remaining = list(replies)
        self.script = lambda request: remaining.pop(0) if remaining else None

    @contextmanager
    def running(self):
        routes = [
            Route("/api/v1/chat/completions", self._chat, methods=["POST"]),
            Route("/api/v1/models", self._models),
            Route("/api/v1/key", self._key),
        ]
        server = uvicorn.Server(
            uvicorn.Config(Starlette(routes=routes), port=self.port, log_level="critical", timeout_graceful_shutdown=1)
        )
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        wait_until(lambda: accepts(self.port))
        yield self
        server.should_exit = True
        thread.join()

    async def _models(self, request):
        pricing = {"prompt": "0.00000015", "completion": "0.0000005", "request": "0"}
        models = [
            {"id": name, "name": name.title(), "pricing": pricing, "supported_parameters": parameters}
            | {"expiration_date": "2027-03-01" if "retiring" in name else None}
            for name, parameters in self.parameters.items()
        ]
        models = models if self.states_prices else [{"id": name, "object": "model"} for name in self.parameters]
        return JSONResponse({"data": models}) if self.has_catalogue else error(503)

    async def _key(self, request):
        return _bad_key(request) or JSONResponse({"data": {"limit": 20, "limit_remaining": 12.5}})

    async def _chat(self, http_request):
        request = await http_request.json() | {"arrived": time.monotonic(), "connection": http_request.client}
        self.requests.append(request)
        if refusal := _bad_key(http_request) or self._refusal(request):
            return refusal
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            reply = self.script(request)
            reply = await reply if inspect.isawaitable(reply) else reply
            if isinstance(reply, Response):
                return reply
            await asyncio.sleep(self.seconds)
        finally:
            self.in_flight -= 1
        schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
        answer = reply if reply is not None else example_of(schema) if schema else {"note": "no schema"}
        return completion(answer, cost=COST if self.states_prices else None)

    def _refusal(self, request):
        if request["model"] not in self.parameters:
            return error(400, f"{request['model']} is not a valid model ID")
        if not request.keys() & {"max_tokens", "max_completion_tokens"}:
            return error(402, "This request requires more credits, or fewer max_tokens")
        schema = request.get("response_format", {}).get("json_schema")
        sent = request.keys() & set(_EVERYTHING) | ({"structured_outputs"} if schema else set())
        if not sent <= set(self.parameters[request["model"]]):
            return error(404, "No endpoints found that can handle the requested parameters")
        for name in request.keys() & self.refused_by_provider:
            reason = {"error": {"message": f"Unsupported parameter: '{name}' is not supported with this model."}}
            return error(400, "Provider returned error", raw=json.dumps(reason))
        if fault := schema and (strictness_fault(schema["schema"]) if schema["strict"] else "not strict"):
            return error(400, "Provider returned error", raw=json.dumps({"error": {"message": fault}}))
        return None


def _bad_key(request):
    given = request.headers.get("Authorization", "")
    return None if given == f"Bearer {KEY}" else error(401, f"No such key: {given.removeprefix('Bearer ')}")


def prompt(request):
    return request["messages"][1]["content"]


def ai(schema=None, user="{{input}}", model="vendor/plain", **config):
    """An AI step. By default it asks for one text, `tag`."""
    schema = (
        {"type": "object", "properties": {"tag": {"type": "string"}}, "required": ["tag"]} if schema is None else schema
    )
    return "ai", {"model": model, "systemPrompt": "Be brief.", "userPrompt": user, "outputSchema": schema, **config}
