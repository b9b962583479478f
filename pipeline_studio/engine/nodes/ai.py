import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, Literal

from pydantic import Field, JsonValue, field_validator

from pipeline_studio.common.documents import decode, encode, encode_sorted
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.limits import MAX_AI_SECONDS
from pipeline_studio.common.paths import joined, key_like, parse_path, read_path
from pipeline_studio.common.settings import FieldPath, widget
from pipeline_studio.common.text.html_text import plain_text
from pipeline_studio.common.values import is_empty
from pipeline_studio.engine.ai.questions import Question
from pipeline_studio.engine.ai.schemas import OutputSchema
from pipeline_studio.engine.conditions import Conditions
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.nodes import NODE_TYPES
from pipeline_studio.engine.nodes.base import Filtered, NodeType, Read, Remark

_INPUT = re.compile(r"\{\{\s*input\s*\}\}")
_ANY_PLACEHOLDER = re.compile(r"\{\{\s*[\w.]+\s*\}\}")
_FIELDS_OF_A_WHOLE_JOB = 8
_MEANS_FIELD = {
    "company": {"employer"},
    "compensation": {"pay", "salary"},
    "location": {"city", "country", "place"},
    "is_remote": {"remote"},
}


@lru_cache(maxsize=64)
def _output_schema(schema: bytes) -> OutputSchema:
    return OutputSchema(decode(schema))


class Ai(NodeType):
    """Asks a language model about each job. Every valid answer is saved, and never paid for again."""

    label = "AI"
    icon = "sparkles"
    palette_order = 40
    calls_model = True
    example = {
        "model": "~openai/gpt-mini-latest",
        "systemPrompt": "You read job postings. Report only what a posting says.",
        "userPrompt": "List the skills that this job asks for.\n\n{{input}}",
        "outputSchema": {
            "type": "object",
            "properties": {"skills": {"type": "array", "items": {"type": "string"}}},
            "required": ["skills"],
        },
    }

    model: str = Field(
        min_length=1, title="Model", description="The model's id at the service.", json_schema_extra=widget("model")
    )
    system_prompt: str = Field(
        min_length=1, alias="systemPrompt", title="System prompt", json_schema_extra=widget("prompt")
    )
    user_prompt: str = Field(
        min_length=1,
        alias="userPrompt",
        title="User prompt",
        description="{{input}} becomes the node's input as JSON. Nothing in a job is ever expanded.",
        json_schema_extra=widget("prompt"),
    )
    input_fields: list[FieldPath] = Field(
        [],
        alias="inputFields",
        max_length=100,
        title="Fields to send",
        description="Only these fields go in {{input}}, with HTML as plain text. Empty sends the whole input.",
        json_schema_extra=widget("input_fields"),
    )
    output_schema: dict[str, JsonValue] | None = Field(
        None,
        alias="outputSchema",
        title="Output schema",
        description="A JSON Schema. An answer that does not fit it fails the job.",
        json_schema_extra=widget("schema"),
    )
    only_when: Conditions | None = Field(
        None,
        alias="onlyWhen",
        title="Only when",
        description="A Filter's conditions. For other jobs no call is made, and the node gives {}.",
        json_schema_extra=widget("conditions"),
    )
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = Field(
        None,
        alias="reasoningEffort",
        title="Reasoning effort",
        description="Less is cheaper and faster. Left out for models that do not take it.",
        json_schema_extra={"placeholder": "the model's default"},
    )
    temperature: float | None = Field(
        0.3,
        ge=0,
        le=2,
        title="Temperature",
        description="From 0 to 2, or null for the model's default. Left out for models that do not take it.",
        json_schema_extra=widget("optional_number", placeholder="the model's default"),
    )
    max_tokens: int = Field(
        4096, ge=1, alias="maxTokens", title="Max tokens", description="The longest answer, reasoning included."
    )
    timeout: float = Field(
        60,
        gt=0,
        le=MAX_AI_SECONDS,
        title="Timeout",
        description="Seconds to wait for an answer. A call that takes longer is still billed.",
    )

    @field_validator("output_schema")
    @classmethod
    def _has_a_strict_form(cls, schema: dict[str, JsonValue] | None) -> dict[str, JsonValue] | None:
        if schema:
            _output_schema(encode(schema))
        return schema or None

    @field_validator("only_when", mode="before")
    @classmethod
    def _a_list_must_all_hold(cls, given: Any) -> Any:
        return ({"conditions": given} if given else None) if isinstance(given, list) else given

    def compile(self) -> Callable[[Any, str], Any]:
        schema = _output_schema(encode(self.output_schema)) if self.output_schema else None
        system, user = _INPUT.split(self.system_prompt), _INPUT.split(self.user_prompt)
        task_with, uses_input = cache(self.task), len(system) + len(user) > 2
        check = self.only_when.compile() if self.only_when else None

        def ask(value: Any, node: str) -> Any:
            if check and type(check(value)) is Filtered:
                return {}
            value = self.sent_part(value)
            text = encode(value).decode()
            subject = hashlib.sha256(encode_sorted(value)).digest() if uses_input else b""
            prompts = text.join(system), text.join(user)
            return Question(
                node,
                self.model,
                *prompts,
                self.temperature,
                self.max_tokens,
                self.timeout,
                schema,
                task_with,
                subject,
                self.reasoning_effort,
            )

        return ask

    def task(self, max_tokens: int) -> bytes:
        """Saved answers are kept under this, so it must never change for the same settings."""
        prompts = [_INPUT.split(prompt) for prompt in (self.system_prompt, self.user_prompt)]
        settings = [self.model, prompts, self.output_schema, self.temperature, max_tokens]
        if self.reasoning_effort:
            settings.append(self.reasoning_effort)
        return hashlib.sha256(encode_sorted(settings)).digest()

    def sent_part(self, value: Any) -> Any:
        if not self.input_fields:
            return value
        found = {path: read_path(value, parse_path(path)) for path in self.input_fields}
        sent = {path: plain_text(each) if isinstance(each, str) else each for path, each in found.items()}
        if all(map(is_empty, sent.values())):
            raise JobError(f"there is nothing to send, as the job has no {' or '.join(self.input_fields)}")
        return sent

    def explain(self, value: Any) -> str:
        result = self.only_when.compile()(value) if self.only_when else None
        return f"No call is needed, as {result.reason}." if type(result) is Filtered else ""

    def hints(self, inputs: Sequence[Any]) -> Iterable[str]:
        yield from self.only_when.hints(inputs) if self.only_when else ()
        if self.lean_fields(inputs):
            yield "it sends whole jobs, so a change to any field is paid for again. Choose the fields to send"

    def lean_fields(self, inputs: Sequence[Any]) -> list[str]:
        """If it gets whole jobs: the title, the text, and the fields that its prompts name."""
        job = next((each for each in inputs if isinstance(each, dict)), {})
        prompts = f"{self.system_prompt} {self.user_prompt}"
        if self.input_fields or len(job) < _FIELDS_OF_A_WHOLE_JOB or not _INPUT.search(prompts):
            return []
        words = set(re.findall(r"[a-z]+", prompts.lower()))
        named = [key for key in job if key.lower() in words or not words.isdisjoint(_MEANS_FIELD.get(key, ()))]
        basics = [key_like(name, job) for name in ("title", "description")]
        return [joined("", key) for key in dict.fromkeys(basics + named)] if job.keys() >= set(basics) else []

    def reads(self) -> list[Read]:
        tested = self.only_when.reads() if self.only_when else []
        return [*tested, *(Read(path, parse_path(path)) for path in self.input_fields)]

    def summary(self) -> str:
        return self.model.rpartition("/")[2] + (", only when needed" if self.only_when else "")

    def remarks(self, graph: Graph, node_id: str) -> Iterator[Remark]:
        prompts, after = f"{self.system_prompt}\n{self.user_prompt}", graph.descendants(node_id)
        if other := _ANY_PLACEHOLDER.search(_INPUT.sub("", prompts)):
            yield Remark(f"{other[0]} is sent unchanged; only {{{{input}}}} is filled in. Shape the input earlier")
        if not _INPUT.search(prompts):
            yield Remark("no prompt holds {{input}}, so every job gets the same answer. Add it to the user prompt")
        for place in _output_schema(encode(self.output_schema)).empty_choices if self.output_schema else ():
            yield Remark(f"Output schema: {place} has no choices, so no answer could fit. Add some", blocks=True)
        if not self.output_schema:
            yield Remark("with no output schema, answers can differ in shape from job to job. Add one")
        if not any(node.id in after and len(NODE_TYPES[node.type].handles) > 1 for node in graph.nodes):
            yield Remark("its answer replaces the whole job. To keep the job's fields, make it a JSON Merge's patch")
