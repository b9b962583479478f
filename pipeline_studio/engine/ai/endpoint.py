"""The AI service's address, its list of models, and the key check."""

import math
import time
from contextlib import suppress
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

import httpx
from pydantic import Field, model_validator

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.settings import Key, Settings, WebAddress, widget
from pipeline_studio.common.values import as_number

OPENROUTER = "https://openrouter.ai/api/v1"
NO_KEY = "No OpenRouter key is set. Enter one on the Settings page, or set OPENROUTER_API_KEY"
_SECONDS = 10
_CATALOGUE_CACHE_SECONDS, _FAILURE_CACHE_SECONDS = 3600, 30


class Endpoint(Settings):
    api_key: Key | None = Field(
        None, title="OpenRouter API key", description="Calls are billed to it. A local model may need none."
    )
    base_url: WebAddress = Field(
        OPENROUTER,
        title="Base URL",
        description="Any OpenAI-compatible server works, such as http://127.0.0.1:8080/v1 for a local model.",
        json_schema_extra=widget("text", placeholder=OPENROUTER),
    )
    concurrency: int = Field(
        32,
        ge=1,
        le=1024,
        title="Concurrent calls",
        description="The limit for each sync. It is lowered while the service rate-limits.",
    )
    input_price: float | None = Field(
        None,
        ge=0,
        allow_inf_nan=False,
        title="Input price",
        description="US dollars for a million tokens, for models that the server lists no price for. 0 if it is local.",
    )
    output_price: float | None = Field(
        None, ge=0, allow_inf_nan=False, title="Output price", description="The same for the tokens of an answer."
    )

    @model_validator(mode="after")
    def _has_both_prices_or_none(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both the input price and the output price, or neither")
        return self

    @property
    def url(self) -> str:
        return self.base_url.rstrip("/")

    @property
    def is_openrouter(self) -> bool:
        return urlsplit(self.url).hostname == urlsplit(OPENROUTER).hostname

    @property
    def lacks_key(self) -> bool:
        return self.is_openrouter and not self.api_key

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.api_key.get_secret_value()}"} if self.api_key else {}

    def without_key(self, text: str) -> str:
        """Some servers quote the key in their errors."""
        return text.replace(self.api_key.get_secret_value(), "[key]") if self.api_key else text


class Price(NamedTuple):
    """In US dollars."""

    prompt_token: float
    completion_token: float
    request: float = 0.0

    def of(self, prompt_tokens: float, completion_tokens: float) -> float:
        return prompt_tokens * self.prompt_token + completion_tokens * self.completion_token + self.request


class Model(NamedTuple):
    id: str
    name: str = ""
    price: Price | None = None
    parameters: frozenset[str] | None = None  # None where the service does not say
    max_completion_tokens: int | None = None
    retires_on: str | None = None
    may_state_cost: bool = True  # in its replies; a server that prices no model in its list will not

    def takes(self, parameter: str) -> bool:
        return self.parameters is None or parameter in self.parameters


Catalogue = dict[str, Model]
_catalogues: dict[str, tuple[float, Catalogue | None]] = {}


def catalogue(endpoint: Endpoint) -> Catalogue | None:
    """The service's models by id. Empty if it keeps no list, and None if the list is unavailable."""
    expires_at, models = _catalogues.get(endpoint.url, (-math.inf, None))
    if time.monotonic() > expires_at:
        with suppress(httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError):
            reply = httpx.get(f"{endpoint.url}/models", headers=endpoint.headers, timeout=_SECONDS)
            listed = [] if reply.status_code == httpx.codes.NOT_FOUND else reply.json()["data"]
            models = {each["id"]: _model(each) for each in listed}
        _catalogues[endpoint.url] = (
            time.monotonic() + (_CATALOGUE_CACHE_SECONDS if models else _FAILURE_CACHE_SECONDS),
            models,
        )
    return models


def find_model(endpoint: Endpoint, models: Catalogue | None, model_id: str) -> Model:
    """With its listed price, or else the one that the user gave."""
    listed = models or {}
    # An ending such as `:nitro` chooses a route, and has no entry of its own.
    model = listed.get(model_id) or listed.get(model_id.partition(":")[0]) or Model(model_id)
    if model.price:
        return model
    if endpoint.input_price is not None and endpoint.output_price is not None:
        return model._replace(price=Price(endpoint.input_price / 1e6, endpoint.output_price / 1e6))
    return model._replace(may_state_cost=models is None or any(each.price for each in models.values()))


def no_price(model_id: str) -> str:
    return (
        f"the AI service gives no price for {model_id}, so no budget can be kept. Enter its input and output price "
        "(0 for a local model) in Settings, or set PIPELINE_STUDIO_AI_INPUT_PRICE and PIPELINE_STUDIO_AI_OUTPUT_PRICE"
    )


def _model(listed: dict[str, Any]) -> Model:
    pricing, parameters = listed.get("pricing") or {}, listed.get("supported_parameters")
    prompt, completion = (as_number(pricing.get(name)) for name in ("prompt", "completion"))
    is_priced = prompt is not None and completion is not None and min(prompt, completion) >= 0  # a router's is -1
    return Model(
        id=listed["id"],
        name=listed.get("name") or listed["id"],
        price=Price(prompt or 0, completion or 0, as_number(pricing.get("request")) or 0) if is_priced else None,
        parameters=None if parameters is None else frozenset(parameters),
        max_completion_tokens=(listed.get("top_provider") or {}).get("max_completion_tokens"),
        retires_on=listed.get("expiration_date"),
    )


def check_key(endpoint: Endpoint) -> str:
    """Describes the key's status. No model is run."""
    if endpoint.lacks_key:
        raise UserError("Enter a key first")
    try:
        reply = httpx.get(f"{endpoint.url}/key", headers=endpoint.headers, timeout=_SECONDS)
        if is_other_service := reply.status_code == 404:
            reply = httpx.get(f"{endpoint.url}/models", headers=endpoint.headers, timeout=_SECONDS)
        if reply.status_code in (401, 403):
            raise UserError("The service refused the key. Check that it is complete and not disabled")
        data = reply.raise_for_status().json()["data"]
        if is_other_service:
            return f"The server answers, and lists {len(data):,} models. It has no key check of its own."
        remaining = data.get("limit_remaining")
    except httpx.TransportError:
        raise UserError(f"{endpoint.url} cannot be reached") from None
    except httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError:
        raise UserError(
            f"{endpoint.url} does not answer as an OpenAI-compatible server does. Check the base URL"
        ) from None
    return "The key works. " + (
        "It has no spending cap." if remaining is None else f"${remaining:,.2f} of its cap is left."
    )
