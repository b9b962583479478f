"""A Liquid template that renders a JSON value."""

import logging
import re
from datetime import UTC, datetime
from functools import lru_cache
from itertools import takewhile
from typing import Any, cast

import msgspec
from liquid import Template, token_value
from liquid.exceptions import DetailedLiquidError, LiquidError

from pipeline_studio.common.errors import JobError, SettingError
from pipeline_studio.common.paths import Path, key_like
from pipeline_studio.engine.liquid.buffers import JsonBuffer, RenderError, TracingBuffer
from pipeline_studio.engine.liquid.checks import check_template, formats_current_date
from pipeline_studio.engine.liquid.environment import StudioEnvironment
from pipeline_studio.engine.liquid.filters.standard import CLOCK_WORDS
from pipeline_studio.engine.liquid.specialise import specialise
from pipeline_studio.engine.liquid.values import COMPUTED
from pipeline_studio.engine.liquid.work import BoundedContext, TooMuchWork
from pipeline_studio.jobs.dates import utc_text

log = logging.getLogger(__name__)

_ENVIRONMENT = StudioEnvironment()
_CONTEXT_BYTES = 30
_LOOP_WORDS = ("forloop", "tablerowloop", "continue")  # python-liquid lists them as variables that nothing sets
_UNCLOSED = re.compile(r"\{[{%](?=(?:(?!\}\}|%\}|\{[{%]).)*+(?:\{[{%]|\Z))", re.DOTALL)


class JsonTemplate:
    def __init__(self, source: str) -> None:
        """Raises ValueError, naming the line, for a template that cannot be used."""
        self._source = source
        self._has_logged_fallback = False
        try:
            self._template = _ENVIRONMENT.parse(source)
            check_template(self._template)
            self._specialised = specialise(_ENVIRONMENT.parse(source), into_json=True)
        except LiquidError as error:
            if unclosed := _UNCLOSED.search(source):
                message = f"this {unclosed[0]} is not closed. Add {'}}' if unclosed[0] == '{{' else '%}'}"
                position, token = unclosed.start(), None
            else:
                position, message = self._explain(error)
                token = (token_value(error.token, source) or None) if isinstance(error, DetailedLiquidError) else None
            raise SettingError(str(self._error_at(position, message)), self._line(position), token) from None
        except RecursionError:
            raise ValueError("a condition is too long. Split it up") from None
        # On one line, since the analysis walks all the lines for each variable.
        one_line = Template(
            _ENVIRONMENT, source.replace("\n", " "), "", self._template.nodes, globals=None, matter=None
        )
        variables = one_line.analyze().globals
        self._has_clock_variable = not variables.keys().isdisjoint(CLOCK_WORDS)
        self.reads_clock = self._has_clock_variable or formats_current_date(self._template)
        # Each with the line of its first use.
        unknown = variables.keys() - {"data", *CLOCK_WORDS, *_LOOP_WORDS}
        self.unknown_variables = {name: self._line(variables[name][0]["start_index"]) for name in sorted(unknown)}
        self.data_paths: dict[Path, int] = {}
        for variable in variables.get("data", ()):
            fixed = takewhile(
                lambda each: isinstance(each, str | int) and each not in COMPUTED, variable["segments"][1:]
            )
            path = cast(Path, tuple(str(each) if isinstance(each, str) else each for each in fixed))
            self.data_paths.setdefault(path, self._line(variable["start_index"]))
        # A template that uses `data` whole would print the aliases too.
        self._columns = set() if () in self.data_paths else {str(path[0]) for path in self.data_paths}

    def render(self, data: Any) -> Any:
        if type(data) is dict and not self._columns <= data.keys():  # a table's columns match in any case
            data = data | {
                name: data[key] for name in self._columns - data.keys() if (key := key_like(name, data)) in data
            }
        variables = {"data": data}
        if self._has_clock_variable:
            now = utc_text(datetime.now(UTC))
            variables |= {"now": now, "today": now[:10]}
        buffer = JsonBuffer()
        try:
            self._specialised(BoundedContext(self._template, variables), buffer)
            return buffer.parsed()
        except TooMuchWork as error:
            raise self._error_at(error.position, str(error)) from None
        except Exception:
            result = self.render_plainly(variables)  # raises the same error, with its line
            if not self._has_logged_fallback:
                self._has_logged_fallback = True
                log.exception("A compiled template failed where the interpreter did not. Please report this bug")
            return result

    def render_plainly(self, variables: dict[str, Any]) -> Any:
        """With python-liquid's interpreter, which is slower but knows the line of an error."""
        buffer: Any = TracingBuffer()
        try:
            self._template.render_with_context(BoundedContext(self._template, variables), buffer)
            return buffer.parsed()
        except LiquidError as error:
            raise self._error_at(*self._explain(error)) from None
        except RenderError as error:
            raise self._error_at(error.position, str(error)) from None
        except msgspec.DecodeError as error:
            raise self._invalid_json(buffer, error) from None
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise JobError(f"the template cannot handle this job's values: {error}") from None

    def _line(self, position: int) -> int:
        return self._source.count("\n", 0, max(position, 0)) + 1

    def _error_at(self, position: int, message: str) -> JobError:
        return JobError(f"line {self._line(position)}: {message}", self._line(position))

    def _explain(self, error: LiquidError) -> tuple[int, str]:
        end = len(self._source.rstrip())
        return (
            (min(error.token[1], end), str(error.message))
            if isinstance(error, DetailedLiquidError)
            else (end, str(error))
        )

    def _invalid_json(self, buffer: TracingBuffer, error: msgspec.DecodeError) -> JobError:
        output = buffer.text
        where = re.search(r"\(byte (\d+)\)", str(error))
        offset = int(where[1]) if where else len(output.rstrip())
        reason = str(error).removeprefix("JSON is malformed: ").split(" (byte")[0]
        if "truncated" in reason:
            reason = "it ends too early; a quote or bracket is not closed"
        before = output[max(0, offset - _CONTEXT_BYTES) : offset].decode(errors="ignore")
        after = output[offset : offset + _CONTEXT_BYTES].decode(errors="ignore")
        shown = " ".join(f"{before}▶{after}".split())
        return self._error_at(buffer.origin(offset), f"the result is not valid JSON ({reason}) at: {shown}")


@lru_cache(maxsize=256)
def compile_template(source: str) -> JsonTemplate:
    return JsonTemplate(source)
