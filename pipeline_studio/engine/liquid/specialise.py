"""Turns a parsed template's common nodes into closures. All other nodes stay python-liquid's own.

The result only has to be right where the render succeeds: a failure is explained by rendering the plain tree.
"""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

from liquid import BoundTemplate, RenderContext, Undefined
from liquid.ast import BlockNode, Node
from liquid.builtin.content import ContentNode
from liquid.builtin.expressions import BooleanExpression, LoopExpression, Path
from liquid.builtin.expressions.logical import is_truthy
from liquid.builtin.output import OutputNode
from liquid.builtin.tags.assign_tag import AssignNode
from liquid.builtin.tags.for_tag import ForLoop, ForNode
from liquid.builtin.tags.if_tag import IfNode
from liquid.builtin.tags.unless_tag import UnlessNode
from liquid.exceptions import BreakLoop, ContinueLoop
from liquid.expression import Expression

from pipeline_studio.engine.liquid.buffers import Buffer
from pipeline_studio.engine.liquid.environment import walk
from pipeline_studio.engine.liquid.expressions import COMPUTED, FilterChain

Render = Callable[[RenderContext, Any], object]
Evaluate = Callable[[RenderContext], Any]

_OPERANDS = ("expression", "left", "right", "iterable", "inner")
_MISSING = Undefined("")


def specialise(template: BoundTemplate) -> Render:
    """This changes the template's tree."""
    return _Specialiser(template).sequence(template.nodes)


class _Closure(Expression):
    def __init__(self, original: Expression, evaluate: Evaluate) -> None:
        super().__init__(original.token)
        self.evaluate, self._text = evaluate, str(original)  # type: ignore[method-assign, assignment]

    def evaluate(self, context: RenderContext) -> object:
        raise NotImplementedError

    def children(self) -> list[Expression]:
        return []

    def __str__(self) -> str:
        return self._text


class _Rendered(Node):
    """Stands for the nodes of a block inside one of python-liquid's own tags."""

    def __init__(self, block: BlockNode, render: Render) -> None:
        super().__init__(block.token)
        self._render = render

    def render_to_output(self, context: RenderContext, buffer: Any) -> int:
        self._render(context, buffer)
        return 0


class _Nowhere(Buffer):
    def print(self, value: Any, position: int) -> None:
        pass


class _Specialiser:
    def __init__(self, template: BoundTemplate) -> None:
        nodes = list(walk(template))
        self._context = RenderContext(template)
        self._loop_variables = {str(name) for node in nodes for name in node.block_scope()}
        self._assigned = {str(name) for node in nodes for name in node.template_scope()}
        loops = (each for node in nodes for each in node.expressions() if isinstance(each, LoopExpression))
        self._loops_resume = any(loop.offset is not None for loop in loops)

    def sequence(self, nodes: Iterable[Node]) -> Render:
        steps: list[tuple[str, Evaluate | None, Render | None]] = []  # text, then a value or a tag
        text = ""
        for node in nodes:
            if type(node) is ContentNode:
                steps += [(text, None, None)] * bool(text)
                text = node.text
                continue
            if isinstance(node, OutputNode):
                steps.append((text, self._expression(node.expression).evaluate, None))
            else:
                steps.append((text, None, self._tag(node)))
            text = ""
        steps += [(text, None, None)] * bool(text)

        def render(context: RenderContext, buffer: Any) -> None:
            write = buffer.print
            for text, evaluate, tag in steps:
                if text:
                    write(text, 0)
                if evaluate:
                    write(evaluate(context), 0)
                elif tag:
                    tag(context, buffer)

        return render

    def _block(self, block: BlockNode | None) -> Render:
        render, nowhere = self.sequence(block.nodes if block else ()), _Nowhere()
        return (lambda context, buffer: render(context, nowhere)) if block and block.blank else render

    def _tag(self, node: Node) -> Render:
        if type(node) is IfNode or type(node) is UnlessNode:
            return self._branches(node)
        if type(node) is AssignNode:
            name, evaluate = str(node.name), self._expression(node.expression).evaluate
            return lambda context, buffer: context.locals.__setitem__(name, evaluate(context))
        self._specialise_within(node)
        if type(node) is ForNode and not (self._loops_resume or node.expression.limit or node.expression.reversed):
            return self._loop(node)
        return node.render

    def _specialise_within(self, node: Node) -> None:
        for expression in node.expressions():
            self._expression(expression)
        for child in node.children(self._context, include_partials=False):
            if type(child) is BlockNode:
                child.nodes = [_Rendered(child, self._block(child))]
            else:
                self._specialise_within(child)

    def _branches(self, node: IfNode | UnlessNode) -> Render:
        branches = [(node.condition, type(node) is IfNode, node.consequence)]
        branches += [(each.expression, True, each.block) for each in node.alternatives]
        tests = [(self._test(test), wanted, self._block(block)) for test, wanted, block in branches]
        otherwise = self._block(node.default)

        def render(context: RenderContext, buffer: Any) -> object:
            for test, wanted, block in tests:
                if test(context) is wanted:
                    return block(context, buffer)
            return otherwise(context, buffer)

        return render

    def _test(self, condition: Expression) -> Evaluate:
        evaluate = self._expression(
            condition.expression if type(condition) is BooleanExpression else condition
        ).evaluate
        return lambda context: value if type(value := evaluate(context)) is bool else is_truthy(value)

    def _loop(self, node: ForNode) -> Render:
        name, iterable = str(node.expression.identifier), node.expression.iterable
        loop_name, body = f"{name}-{iterable}", node.block.nodes[0].render_to_output

        def render(context: RenderContext, buffer: Any) -> None:
            items = iterable.evaluate(context)
            if type(items) is not list or not items:
                node.render(context, buffer)
                return
            context.raise_for_loop_limit(len(items))
            loop = ForLoop(loop_name, iter(items), len(items), context.parentloop() if context.loops else _MISSING)
            variables: dict[str, object] = {"forloop": loop}
            context.loops.append(loop)
            context.scope.push(variables)
            for variables[name] in items:
                loop.step()
                try:
                    body(context, buffer)
                except ContinueLoop:
                    continue
                except BreakLoop:
                    break
            context.scope.pop()
            context.loops.pop()

        return render

    def _expression(self, expression: Expression) -> Expression:
        if type(expression) is Path:
            return self._path(expression)
        for name in _OPERANDS:
            if isinstance(operand := getattr(expression, name, None), Expression):
                setattr(expression, name, self._expression(operand))
        if isinstance(expression, FilterChain):
            for argument in (argument for each in expression.filters or () for argument in each.args):
                argument.value = self._expression(argument.value)
            expression.skip_unread_text()
            if not expression.filters and isinstance(expression.left, _Closure):
                return expression.left
        return expression

    def _path(self, path: Path) -> Expression:
        root, *keys = path.path
        if not isinstance(root, str) or any(isinstance(key, Path) for key in keys):
            return path
        place = "scope" if root in self._loop_variables else "locals" if root in self._assigned else "globals"
        variables, is_plain = attrgetter(place), not any(key in COMPUTED for key in keys)

        def read(context: RenderContext) -> object:
            try:
                value = variables(context)[root]
            except KeyError:
                return path.evaluate(context)
            for key in keys:
                if type(value) is dict and is_plain:
                    value = value.get(key, _MISSING)
                else:
                    try:
                        value = context.get_item(value, key)
                    except (KeyError, TypeError, IndexError):
                        return _MISSING
            return value

        return _Closure(path, read)
