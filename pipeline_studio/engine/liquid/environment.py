"""Our Liquid environment: our parser, filters and rules for values, in python-liquid's interpreter."""

import sys
from collections.abc import Callable
from typing import Any

from liquid import Environment, RenderContext, ResourceLimits, Token

from pipeline_studio.engine.liquid import values
from pipeline_studio.engine.liquid.buffers import Recorder, RenderError
from pipeline_studio.engine.liquid.filters import all_filters
from pipeline_studio.engine.liquid.parser import StudioParser, for_the_lexer
from pipeline_studio.engine.liquid.text import Fragment, Printed

# Ours apply, which name the line. python-liquid counts each line of a `liquid` tag as a level of nesting.
_NO_LIMITS = ResourceLimits(max_block_depth=sys.maxsize, max_expression_depth=sys.maxsize, max_context_depth=100)


def _comparing(compare: Callable[[Any, Any], bool]) -> Callable[..., bool]:
    def method(_: Environment, left: object, right: object, context: RenderContext, span: Token) -> bool:
        try:
            return compare(left, right)
        except TypeError as error:
            raise RenderError(str(error), span[1]) from None

    return method


class StudioEnvironment(Environment):
    """Its templates render with a BoundedContext, into one of our buffers."""

    eq = _comparing(values.equal)
    lt = _comparing(values.less)
    le = _comparing(values.less_or_equal)
    contains = _comparing(values.contains)

    def __init__(self, **options: Any) -> None:
        super().__init__(parser=StudioParser, resource_limits=_NO_LIMITS, undefined=values.Missing, **options)
        self.filters = all_filters(self)
        self.buffer_factory = Recorder  # type: ignore[assignment]

    def tokenize(self, source: str) -> list[Token]:
        return super().tokenize(for_the_lexer(source))

    def serialize(self, obj: object, context: RenderContext, span: Token) -> Any:
        """An output's value reaches the buffer as it is."""
        return Printed(obj, span[1])

    def to_str(self, obj: object, context: RenderContext, span: Token) -> str:
        """So does that of a `cycle`."""
        return Fragment([Printed(obj, span[1])])

    def to_array(self, obj: object, context: RenderContext, span: Token) -> Any:
        return values.rounds(obj)

    def truthy(self, obj: object, context: RenderContext) -> bool:
        return values.is_truthy(obj)
