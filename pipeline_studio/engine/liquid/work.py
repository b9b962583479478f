"""Bounds all the work of one render: its processor time, the text that it makes, and a `when`'s repeats."""

from collections.abc import Iterator
from time import perf_counter, thread_time
from typing import Any

from liquid import RenderContext
from liquid.ast import Node
from liquid.builtin.tags.case_tag import MultiExpressionBlockNode
from liquid.exceptions import LoopIterationLimitError
from liquid.token import Token

from pipeline_studio.common.limits import MAX_TEMPLATE_SECONDS, MAX_TEMPLATE_TEXT_MADE
from pipeline_studio.engine.liquid.buffers import Recorder, RenderError

LONG_TEXT = 100_000  # characters. Shorter ones are not counted
_CHECK_INTERVAL_SECONDS = 0.05


class TooMuchWork(RenderError):
    pass


class BoundedContext(RenderContext):
    """The processor's clock is slow to read, so a render that ends in its first moments never reads it."""

    next_check = 0.0  # by `perf_counter`
    _deadline: float | None = None  # by `thread_time`
    _text_made = 0

    def check_time(self, position: int) -> None:
        if (moment := perf_counter()) < self.next_check:
            return
        if self.next_check:
            self._deadline = self._deadline or thread_time() + MAX_TEMPLATE_SECONDS
            if thread_time() > self._deadline:
                raise TooMuchWork(f"the template passes the limit of {MAX_TEMPLATE_SECONDS} s for one job", position)
        self.next_check = moment + _CHECK_INTERVAL_SECONDS

    def count_text(self, length: int, position: int) -> None:
        if length > LONG_TEXT:
            self._text_made += length
            if self._text_made > MAX_TEMPLATE_TEXT_MADE:
                limit = MAX_TEMPLATE_TEXT_MADE // 10**6
                raise TooMuchWork(f"the texts that the template makes pass the limit of {limit} MB in all", position)
            self.check_time(position)

    def repeats(self, times: int, token: Token) -> Iterator[None]:
        """Liquid renders a `when` once for each option that matches, which makes it a loop."""
        try:
            self.raise_for_loop_limit(times)
        except LoopIterationLimitError as error:
            error.token = token
            raise
        outer = self.loop_iteration_carry
        self.loop_iteration_carry *= max(times, 1)
        try:
            for _ in range(times):
                self.check_time(token.start_index)
                yield
        finally:
            self.loop_iteration_carry = outer

    def get_buffer(self, buf: Any = None) -> Any:
        return Recorder(self.count_text)


class TimeCheck(Node):
    """Stands among the tags and outputs, and at the start of each loop's round."""

    def render_to_output(self, context: Any, buffer: Any) -> int:
        context.check_time(self.token.start_index)
        return 0


class BoundedWhen(MultiExpressionBlockNode):
    def render_to_output(self, context: Any, buffer: Any) -> int:
        times = self.expression.evaluate(context).count(True)
        return sum(self.block.render(context, buffer) for _ in context.repeats(times, self.token)) if times else -1
