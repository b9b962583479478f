"""A Liquid template that renders a JSON value."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import msgspec
from liquid.exceptions import LiquidError, LoopIterationLimitError

from pipeline_studio.engine.dates import utc_text
from pipeline_studio.engine.documents import decode
from pipeline_studio.engine.limits import MAX_LOOP_ITERATIONS
from pipeline_studio.engine.liquid.buffers import JsonBuffer, RenderError
from pipeline_studio.engine.liquid.checks import check_template, dates_a_clock_word
from pipeline_studio.engine.liquid.environment import StudioEnvironment
from pipeline_studio.engine.liquid.filters import CLOCK_WORDS
from pipeline_studio.errors import JobError

_ENVIRONMENT = StudioEnvironment()
_CONTEXT_BYTES = 30


class JsonTemplate:
    def __init__(self, source: str) -> None:
        """Raises ValueError, naming the line, for a template that cannot be used."""
        self._source = source
        try:
            self._template = _ENVIRONMENT.from_string(source)
            check_template(self._template)
        except LiquidError as error:
            raise ValueError(self._explain(error)) from None
        except RecursionError:
            raise ValueError("a condition is too long. Split it up") from None
        self._globals = set(self._template.global_variables())
        self._has_clock_variable = not self._globals.isdisjoint(CLOCK_WORDS)
        self.reads_clock = self._has_clock_variable or dates_a_clock_word(self._template)
        self.unknown_variables = sorted(self._globals - {"data", *CLOCK_WORDS})

    def render(self, data: Any) -> Any:
        variables = {"data": data}
        if self._has_clock_variable:  # python-liquid's own are in local time
            now = utc_text(datetime.now(UTC))
            variables |= {"now": now, "today": now[:10]}
        buffer: Any = JsonBuffer()
        try:
            self._template.render_with_context(self._template.context_class(self._template, globals=variables), buffer)
            return buffer.finish(decode(buffer.getvalue()))
        except LiquidError as error:
            raise JobError(self._explain(error)) from None
        except RenderError as error:
            raise JobError(self._on_line(error.position, str(error))) from None
        except msgspec.DecodeError as error:
            raise JobError(self._explain_invalid_json(buffer, error)) from None
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise JobError(f"the template cannot handle this job's values: {error}") from None

    def _on_line(self, position: int, message: str) -> str:
        line = self._source.count("\n", 0, max(position, 0)) + 1
        return f"line {line}: {message}"

    def _explain(self, error: LiquidError) -> str:
        message = str(error.message)
        if isinstance(error, LoopIterationLimitError):
            message = f"loops pass the limit of {MAX_LOOP_ITERATIONS:,} rounds"
        at_end = error.token is None or error.token.start_index < 0
        return self._on_line(
            len(self._source.rstrip()) if at_end or not error.token else error.token.start_index, message
        )

    def _explain_invalid_json(self, buffer: JsonBuffer, error: msgspec.DecodeError) -> str:
        output = buffer.getvalue()
        where = re.search(r"\(byte (\d+)\)", str(error))
        offset = int(where[1]) if where else len(output.rstrip())
        reason = str(error).removeprefix("JSON is malformed: ").split(" (byte")[0]
        if "truncated" in reason:
            reason = "it ends too early; a quote or bracket is not closed"
        before = output[max(0, offset - _CONTEXT_BYTES) : offset].decode(errors="ignore")
        after = output[offset : offset + _CONTEXT_BYTES].decode(errors="ignore")
        spot = " ".join(f"{before}▶{after}".split())
        return self._on_line(buffer.origin(offset), f"the result is not valid JSON ({reason}) at: {spot}")


@lru_cache(maxsize=256)
def compile_template(source: str) -> JsonTemplate:
    return JsonTemplate(source)
