"""The expressions that stand in for python-liquid's own in a parsed template."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from liquid import Environment, RenderContext, Undefined
from liquid.builtin.expressions import FilteredExpression
from liquid.builtin.expressions.filtered import Filter
from liquid.builtin.expressions.primitive import Blank, Literal
from liquid.exceptions import LiquidError, UnknownFilterError
from liquid.expression import Expression

from pipeline_studio.common.errors import JobError
from pipeline_studio.common.limits import MAX_INTEGER_BITS, MAX_LIST_ITEMS, MAX_LOOP_ITERATIONS, MAX_NODE_OUTPUT
from pipeline_studio.common.settings import suggestion
from pipeline_studio.common.values import as_number
from pipeline_studio.engine.liquid.buffers import RenderError
from pipeline_studio.engine.liquid.excerpts import lazily
from pipeline_studio.engine.liquid.text import Fragment, Printed

KEEP_SYNTAX = ("default", "join")  # after any other filter a literal or a capture is plain text
COMPUTED = ("size", "first", "last")  # Liquid gives these for any list
_KEEP_KIND = (*KEEP_SYNTAX, "json")


class Call(NamedTuple):
    parsed: Filter
    function: Callable[..., Any]
    constants: list[Any] | None  # its arguments, if they are all constant
    keeps_kind: bool


class FilterChain(FilteredExpression):
    """A value and its filters, with each filter looked up once and each result bounded."""

    __slots__ = ("_calls",)

    def __init__(self, parsed: FilteredExpression, environment: Environment) -> None:
        super().__init__(parsed.token, parsed.left, parsed.filters)
        self._calls = [_bind(each, environment) for each in parsed.filters or ()]

    def lazy_calls(self) -> list[Call]:
        """Where a filter keeps only the start of a text, the one before it makes only that much."""
        calls = list(self._calls)
        for at, (maker, cutter) in enumerate(pairwise(calls)):
            if (
                maker.constants == []
                and cutter.constants
                and (lazy := lazily(maker.parsed.name, cutter.parsed.name, cutter.constants))
            ):
                calls[at] = maker._replace(function=lazy)
        return calls

    def evaluate(self, context: RenderContext) -> object:
        value = self.left.evaluate(context)
        for each, function, constants, keeps_kind in self._calls:
            try:
                if constants is None:
                    arguments, named = each.evaluate_args(context)
                    value = function(value, *arguments, **named)
                else:
                    value = function(value, *constants)
            except (
                LiquidError,
                JobError,
                TypeError,
                ValueError,
                ArithmeticError,
                LookupError,
                AttributeError,
            ) as error:
                raise RenderError(
                    f"{each.name}: {_reason(error).removeprefix(f'{each.name}: ')}", each.token.start_index
                ) from None
            value = settled(context, value, keeps_kind, each.token.start_index)
        return value


def _bind(parsed: Filter, environment: Environment) -> Call:
    if parsed.name not in environment.filters:
        advice = suggestion(parsed.name, sorted(environment.filters))
        raise UnknownFilterError(f"there is no filter “{parsed.name}”. {advice}", token=parsed.token)
    function = environment.filters[parsed.name]
    if getattr(function, "with_environment", False):
        function = partial(function, environment=environment)
    constants = [
        each.value.value for each in parsed.args if isinstance(each.value, Literal) and not hasattr(each, "name")
    ]
    return Call(parsed, function, constants if len(constants) == len(parsed.args) else None, parsed.name in _KEEP_KIND)


def _reason(error: Exception) -> str:
    message = str(error.message if isinstance(error, LiquidError) else error)
    return "it has too many or too few arguments" if "positional argument" in message else message


def settled(context: Any, value: object, keeps_kind: bool, position: int) -> object:
    """A filter's result, as the next one gets it."""
    if (
        (isinstance(value, str) and len(value) > MAX_NODE_OUTPUT)
        or (isinstance(value, list) and len(value) > MAX_LIST_ITEMS)
        or (isinstance(value, int) and value.bit_length() > MAX_INTEGER_BITS)
    ):
        raise RenderError("a value grew past the limit for a text, list or number", position)
    if not isinstance(value, str):
        context.check_time(position)
        return value
    context.count_text(len(value), position)
    return value if keeps_kind else str(value)


class _Around(Expression):
    __slots__ = ("inner",)

    def __init__(self, inner: Expression) -> None:
        super().__init__(inner.token)
        self.inner = inner

    def children(self) -> list[Expression]:
        return [self.inner]


class BlankBeside(_Around):
    """`blank`, compared with `inner`. As in Shopify's Liquid, it also equals nil and false."""

    def evaluate(self, context: RenderContext) -> object:
        other = self.inner.evaluate(context)
        return other if other is None or other is False or isinstance(other, Undefined) else Blank(self.token)


class RangeEnd(_Around):
    """Bounds a range as it is made, since `limit`, `reversed` and `contains` would walk all of it."""

    def __init__(self, start: Expression, stop: Expression) -> None:
        super().__init__(stop)
        self._start = start

    def __str__(self) -> str:
        return str(self.inner)

    def evaluate(self, context: RenderContext) -> object:
        stop = self.inner.evaluate(context)
        first, last = (as_number(each) or 0 for each in (self._start.evaluate(context), stop))
        if last - first >= MAX_LIST_ITEMS:
            limits = f"{MAX_LIST_ITEMS:,} items, and a loop over it the limit of {MAX_LOOP_ITERATIONS:,} rounds"
            raise RenderError(f"a range passes the limit of {limits}", self.token.start_index)
        return stop


class KeptWhole(_Around):
    """Carries a value past a stock tag that would turn it into text."""

    def evaluate(self, context: RenderContext) -> object:
        return Fragment([Printed(self.inner.evaluate(context), self.token.start_index)])
