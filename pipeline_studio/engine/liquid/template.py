"""A Liquid template that renders a JSON value."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from itertools import takewhile
from typing import Any, cast

import msgspec
from liquid.exceptions import LiquidError, LoopIterationLimitError

from pipeline_studio.common.errors import JobError, SettingError
from pipeline_studio.common.limits import MAX_LOOP_ITERATIONS
from pipeline_studio.common.paths import Path
from pipeline_studio.engine.liquid.buffers import JsonBuffer, RenderError, TracingBuffer
from pipeline_studio.engine.liquid.checks import check_template, dates_a_clock_word
from pipeline_studio.engine.liquid.environment import StudioEnvironment
from pipeline_studio.engine.liquid.expressions import COMPUTED
from pipeline_studio.engine.liquid.filters import CLOCK_WORDS
from pipeline_studio.engine.liquid.specialise import specialise
from pipeline_studio.engine.liquid.work import TooMuchWork
from pipeline_studio.jobs.dates import utc_text

_ENVIRONMENT = StudioEnvironment()
_CONTEXT_BYTES = 30
_UNCLOSED = re.compile(r"\{[{%](?=(?:(?!\}\}|%\}|\{[{%]).)*+(?:\{[{%]|\Z))", re.DOTALL)


class JsonTemplate:
    def __init__(self, source: str) -> None:
        """Raises ValueError, naming the line, for a template that cannot be used."""
        self._source = source
        try:
            self._template = _ENVIRONMENT.from_string(source)
            check_template(self._template)
            self._specialised = specialise(_ENVIRONMENT.from_string(source), into_json=True)
        except LiquidError as error:
            if unclosed := _UNCLOSED.search(source):
                message = f"this {unclosed[0]} is not closed. Add {'}}' if unclosed[0] == '{{' else '%}'}"
                raise SettingError(
                    self._on_line(unclosed.start(), message), self._line(unclosed.start()), None
                ) from None
            token = error.token if error.token and error.token.start_index >= 0 else None
            line = self._line(token.start_index if token else len(source.rstrip()))
            raise SettingError(self._explain(error), line, token.value if token else None) from None
        except RecursionError:
            raise ValueError("a condition is too long. Split it up") from None
        variables = self._template.analyze().globals
        self._has_clock_variable = not variables.keys().isdisjoint(CLOCK_WORDS)
        self.reads_clock = self._has_clock_variable or dates_a_clock_word(self._template)
        # Each with the line of its first use.
        unknown = variables.keys() - {"data", *CLOCK_WORDS}
        self.unknown_variables = {name: self._line(variables[name][0].span.index) for name in sorted(unknown)}
        self.data_paths: dict[Path, int] = {}
        for variable in variables.get("data", ()):
            fixed = takewhile(lambda each: not isinstance(each, list) and each not in COMPUTED, variable.segments[1:])
            self.data_paths.setdefault(cast(Path, tuple(fixed)), self._line(variable.span.index))

    def render(self, data: Any) -> Any:
        variables = {"data": data}
        if self._has_clock_variable:  # python-liquid's own are in local time
            now = utc_text(datetime.now(UTC))
            variables |= {"now": now, "today": now[:10]}
        buffer = JsonBuffer()
        try:
            self._specialised(self._template.context_class(self._template, globals=variables), buffer)
            return buffer.parsed()
        except TooMuchWork as error:
            raise JobError(self._on_line(error.position, str(error))) from None
        except Exception:
            return self.render_plainly(variables)

    def render_plainly(self, variables: dict[str, Any]) -> Any:
        """As python-liquid walks its tree, and with the place of any fault."""
        buffer: Any = TracingBuffer()
        try:
            self._template.render_with_context(self._template.context_class(self._template, globals=variables), buffer)
            return buffer.parsed()
        except LiquidError as error:
            raise JobError(self._explain(error)) from None
        except RenderError as error:
            raise JobError(self._on_line(error.position, str(error))) from None
        except msgspec.DecodeError as error:
            raise JobError(self._explain_invalid_json(buffer, error)) from None
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise JobError(f"the template cannot handle this job's values: {error}") from None

    def _line(self, position: int) -> int:
        return self._source.count("\n", 0, max(position, 0)) + 1

    def _on_line(self, position: int, message: str) -> str:
        return f"line {self._line(position)}: {message}"

    def _explain(self, error: LiquidError) -> str:
        message = str(error.message)
        if isinstance(error, LoopIterationLimitError):
            message = f"loops pass the limit of {MAX_LOOP_ITERATIONS:,} rounds"
        at_end = error.token is None or error.token.start_index < 0
        return self._on_line(
            len(self._source.rstrip()) if at_end or not error.token else error.token.start_index, message
        )

    def _explain_invalid_json(self, buffer: TracingBuffer, error: msgspec.DecodeError) -> str:
        output = buffer.text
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
