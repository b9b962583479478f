"""Bounds all the work of one render: its processor time, the text that it makes, and a `when`'s repeats."""

from collections.abc import Iterator
from time import perf_counter, thread_time
from typing import Any

from liquid import NOTHING, AbstractTag, Expression, RenderContext, Template, Token
from liquid.expressions import Name
from liquid.tags import CaseTag
from liquid.tags.case import WhenBlock

from pipeline_studio.common.limits import MAX_LOOP_ITERATIONS, MAX_TEMPLATE_SECONDS, MAX_TEMPLATE_TEXT_MADE
from pipeline_studio.engine.liquid.buffers import RenderError
from pipeline_studio.engine.liquid.text import Fragment
from pipeline_studio.engine.liquid.values import MISSING, equal, item, rounds

LONG_TEXT = 100_000  # characters. Shorter ones are not counted
_CHECK_INTERVAL_SECONDS = 0.05


class TooMuchWork(RenderError):
    pass


class BoundedContext(RenderContext):
    """The processor's clock is slow to read, so a render that ends in its first moments never reads it."""

    next_check = 0.0  # by `perf_counter`
    _deadline: float | None = None  # by `thread_time`
    loop_position = 0  # of the loop that began last
    _text_made = 0

    def __init__(self, template: Template, variables: dict[str, Any]) -> None:
        super().__init__(template, globals=variables)
        self.scope = type(self.scope)(self.locals, variables, self.counters)  # no `self`, which is a reference cycle

    def resolve_path(self, obj: object, selectors: Any) -> tuple[object, int]:
        for selector in selectors:
            obj = item(obj, selector.value if isinstance(selector, Name) else selector)
        return NOTHING if obj is MISSING else obj, len(selectors) - 1

    def assign(self, name: str, value: object) -> None:
        if type(value) is Fragment and value.pieces:  # a capture
            self.count_text(len(value), value.pieces[0].position)
        self.locals[name] = value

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

    def raise_for_loop_limit(self, length: int) -> None:
        for loop in self.loops:
            length *= loop.length
        if length * self.loop_iteration_carry > MAX_LOOP_ITERATIONS:
            raise RenderError(f"loops pass the limit of {MAX_LOOP_ITERATIONS:,} rounds", self.loop_position)

    def repeats(self, times: int, position: int) -> Iterator[None]:
        """Liquid renders a `when` once for each option that matches, which makes it a loop."""
        self.loop_position = position
        self.raise_for_loop_limit(times)
        outer = self.loop_iteration_carry
        self.loop_iteration_carry *= max(times, 1)
        try:
            for _ in range(times):
                self.check_time(position)
                yield
        finally:
            self.loop_iteration_carry = outer


class TimeCheck(AbstractTag):
    """Stands among the tags and outputs, and at the start of each loop's round."""

    blank = True
    tag = ""

    def __init__(self, token: Token) -> None:
        self.token = token

    @classmethod
    def parse(cls, token: Token, parser: object) -> TimeCheck:
        return cls(token)

    def render(self, context: Any, buffer: object) -> None:
        context.check_time(self.token[1])

    async def render_async(self, context: Any, buffer: object) -> None:
        self.render(context, buffer)


class LoopStart:
    """What a loop goes through. It notes its place, so that an error about the rounds can name the line."""

    def __init__(self, inner: Expression) -> None:
        self.inner, self.token, self.span = inner, inner.token, inner.span

    def __str__(self) -> str:
        return str(self.inner)

    def evaluate(self, context: Any) -> object:
        context.loop_position = self.token[1]
        return rounds(self.inner.evaluate(context)) or None

    async def evaluate_async(self, context: RenderContext) -> object:
        return self.evaluate(context)

    def children(self) -> list[Expression]:
        return [self.inner]


class BoundedCase(CaseTag):
    def render(self, context: Any, buffer: Any) -> None:
        has_matched = False
        for block in self.blocks:
            times = int(not has_matched)
            if isinstance(block, WhenBlock):
                value = self.expression.evaluate(context)
                times = sum(equal(value, option.evaluate(context)) for option in block.right)
                has_matched |= times > 0
            for _ in context.repeats(times, block.token[1]):
                block.render(context, buffer)
                if context.interrupts:
                    return
