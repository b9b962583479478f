"""Our Liquid environment: python-liquid parses, and the tree is then adapted to print into our buffers."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from liquid import BoundTemplate, Environment, RenderContext
from liquid.ast import BlockNode, Node
from liquid.builtin.content import ContentNode
from liquid.builtin.expressions import FilteredExpression
from liquid.builtin.expressions.logical import EqExpression, NeExpression
from liquid.builtin.expressions.primitive import Blank, RangeLiteral, StringLiteral
from liquid.builtin.output import OutputNode
from liquid.builtin.tags.assign_tag import AssignNode
from liquid.builtin.tags.case_tag import CaseNode, MultiExpressionBlockNode
from liquid.builtin.tags.cycle_tag import CycleNode
from liquid.builtin.tags.for_tag import ForNode
from liquid.builtin.tags.tablerow_tag import TablerowNode
from liquid.expression import Expression
from liquid.token import TOKEN_OUTPUT

from pipeline_studio.common.limits import MAX_LOOP_ITERATIONS
from pipeline_studio.engine.liquid.buffers import Recorder
from pipeline_studio.engine.liquid.expressions import BlankBeside, FilterChain, KeptWhole, RangeEnd
from pipeline_studio.engine.liquid.filters import our_filters
from pipeline_studio.engine.liquid.text import Syntax
from pipeline_studio.engine.liquid.work import BoundedContext, BoundedWhen, TimeCheck

_NODES_BETWEEN_CHECKS = 20


class _PrintNode(OutputNode):
    def render_to_output(self, context: RenderContext, buffer: Any) -> int:
        buffer.print(self.expression.evaluate(context), self.token.start_index)
        return 1


class _Template(BoundTemplate):
    context_class = BoundedContext

    def _get_buffer(self) -> Any:
        return Recorder()


class StudioEnvironment(Environment):
    """A template's own `render` gives plain text; template.py renders into a JsonBuffer instead."""

    loop_iteration_limit = MAX_LOOP_ITERATIONS
    template_class = _Template

    def setup_tags_and_filters(self, *, extra: bool = False) -> None:
        super().setup_tags_and_filters()
        self.filters.update(our_filters(self.filters))
        for name in (TOKEN_OUTPUT, "echo"):
            self.tags[name].node_class = _PrintNode  # type: ignore[attr-defined]

    def from_string(self, source: str, *arguments: Any, **named: Any) -> BoundTemplate:
        template = super().from_string(source, *arguments, **named)
        nodes = list(walk(template))
        for node in nodes:
            self._adapt(node)
        _add_time_checks(template, nodes)
        return template

    def _adapt(self, node: Node) -> None:
        for expression in list(expressions_in(node.expressions())):
            if isinstance(expression, StringLiteral):
                expression.value = Syntax(expression.value, expression.token.start_index)
            elif isinstance(expression, RangeLiteral):
                expression.stop = RangeEnd(expression.start, expression.stop)
            elif isinstance(expression, EqExpression | NeExpression):
                left, right = expression.left, expression.right
                expression.left, expression.right = _facing(left, right), _facing(right, left)
        if isinstance(node, ContentNode):
            node.text = Syntax(node.text, node.token.source.find(node.text, node.token.start_index))
        elif isinstance(node, OutputNode | AssignNode) and isinstance(node.expression, FilteredExpression):
            node.expression = FilterChain(node.expression, self)
        elif isinstance(node, CycleNode):
            node.args = [KeptWhole(argument) for argument in node.args]
        elif isinstance(node, MultiExpressionBlockNode):
            when = node.expression
            when.expressions = [_facing(option, when.left) for option in when.expressions]
        elif isinstance(node, CaseNode):
            node.blocks = [
                each if isinstance(each, BlockNode) else BoundedWhen(each.token, each.block, each.expression)
                for each in node.blocks
            ]


def _add_time_checks(template: BoundTemplate, nodes: list[Node]) -> None:
    """A short template with no loop gets none."""
    counter = itertools.count(1)
    blocks: list[BoundTemplate | BlockNode] = [template, *(node for node in nodes if isinstance(node, BlockNode))]
    for block in blocks:
        checked: list[Node] = []
        for node in block.nodes:
            is_due = not isinstance(node, ContentNode) and next(counter) % _NODES_BETWEEN_CHECKS == 0
            checked += [TimeCheck(node.token), node] if is_due else [node]
        block.nodes = checked
    for loop in (node for node in nodes if isinstance(node, ForNode | TablerowNode)):
        loop.block.nodes = [TimeCheck(loop.token), *loop.block.nodes]


def _facing(side: Expression, other: Expression) -> Expression:
    return BlankBeside(other) if isinstance(side, Blank) else side


def walk(template: BoundTemplate, nodes: Iterable[Node] | None = None) -> Iterator[Node]:
    """Every node of the template, or every node at and under the given ones."""
    context = RenderContext(template)
    for node in template.nodes if nodes is None else nodes:
        yield node
        yield from walk(template, node.children(context, include_partials=False))


def expressions_in(expressions: Iterable[Expression]) -> Iterator[Expression]:
    for expression in expressions:
        yield expression
        yield from expressions_in(expression.children())
