"""The expressions that stand in for python-liquid's own in a parsed template."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from liquid import Expression, Parser, RenderContext, Token
from liquid.exceptions import DetailedLiquidError, LiquidError, LiquidNameError
from liquid.expressions import (
    BooleanLiteral,
    Filtered,
    FloatLiteral,
    IntegerLiteral,
    KeywordArgument,
    RangeLiteral,
    StringLiteral,
)

from pipeline_studio.common.errors import JobError
from pipeline_studio.common.limits import MAX_INTEGER_BITS, MAX_LIST_ITEMS, MAX_LOOP_ITERATIONS, MAX_NODE_OUTPUT
from pipeline_studio.common.settings import suggestion
from pipeline_studio.engine.liquid.buffers import RenderError
from pipeline_studio.engine.liquid.filters.excerpts import excerpt_filter

Constant = StringLiteral | IntegerLiteral | FloatLiteral | BooleanLiteral

KEEP_SYNTAX = ("default", "join")  # after any other filter a literal or a capture is plain text
_KEEP_KIND = (*KEEP_SYNTAX, "json")
_FILTER_ERRORS = (LiquidError, JobError, TypeError, ValueError, ArithmeticError, LookupError, AttributeError)


class Call(NamedTuple):
    name: str
    token: Token
    function: Callable[..., Any]
    arguments: list[Expression]
    named: dict[str, Expression]

    @property
    def keeps_kind(self) -> bool:
        return self.name in _KEEP_KIND

    @property
    def constants(self) -> list[Any] | None:
        """Its arguments, if they are all constant."""
        values = [each.value for each in self.arguments if isinstance(each, Constant)]
        return values if len(values) == len(self.arguments) and not self.named else None


class FilterChain:
    """A value and its filters, with each filter looked up once and each result bounded."""

    def __init__(self, parsed: Expression, parser: Parser) -> None:
        self.token, self.span = parsed.token, parsed.span
        applied = []
        while isinstance(parsed, Filtered):
            applied.append(parsed)
            parsed = parsed.left
        self.left = parsed
        self.calls = [_bind(each, parser) for each in reversed(applied)]

    def children(self) -> list[Expression]:
        return [self.left, *(each for call in self.calls for each in (*call.arguments, *call.named.values()))]

    def lazy_calls(self) -> list[Call]:
        """Where a filter keeps only the start of a text, the one before it makes only that much."""
        calls: list[Call] = []
        for call in self.calls:
            is_pair = calls and calls[-1].constants == [] and call.constants
            if is_pair and (both := excerpt_filter(calls[-1].name, call.function, call.constants or [])):
                calls[-1] = call._replace(function=both, arguments=[])
            else:
                calls.append(call)
        return calls

    def evaluate(self, context: RenderContext) -> object:
        value = self.left.evaluate(context)
        for call in self.calls:
            arguments = [each.evaluate(context) for each in call.arguments]
            named = {name: each.evaluate(context) for name, each in call.named.items()}
            try:
                value = call.function(value, *arguments, **named)
            except _FILTER_ERRORS as error:
                raise RenderError(f"{call.name}: {_reason(error)}", call.token[1]) from None
            value = settled(context, value, call.keeps_kind, call.token[1])
        return value

    async def evaluate_async(self, context: RenderContext) -> object:
        return self.evaluate(context)


def _bind(parsed: Filtered, parser: Parser) -> Call:
    name, token, filters = parsed.name.value, parsed.name.token, parser.env.filters
    if name not in filters:
        message = f"there is no filter “{name}”. {suggestion(name, sorted(filters))}"
        raise LiquidNameError(message, token=token, source=parser.source, name="")
    arguments = [each for each in parsed.args if not isinstance(each, KeywordArgument)]
    named = {each.name.value: each.expr for each in parsed.args if isinstance(each, KeywordArgument)}
    return Call(name, token, filters[name], arguments, named)


def _reason(error: Exception) -> str:
    message = str(error.message if isinstance(error, DetailedLiquidError) else error)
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


class BoundedRange(RangeLiteral):
    """Bounds a range as it is made, since `limit`, `reversed` and `contains` would walk all of it."""

    def evaluate(self, context: RenderContext) -> Any:
        first, last = _whole(self.start.evaluate(context)), _whole(self.stop.evaluate(context))
        if last - first >= MAX_LIST_ITEMS:
            limits = f"{MAX_LIST_ITEMS:,} items, and a loop over it the limit of {MAX_LOOP_ITERATIONS:,} rounds"
            raise RenderError(f"a range passes the limit of {limits}", self.token[1])
        return range(first, last + 1) if first <= last else range(0)


def _whole(value: Any) -> int:
    with suppress(TypeError, ValueError):
        return int(value)
    return 0
