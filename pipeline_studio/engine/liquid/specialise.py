"""Turns a parsed template's common nodes into one Python function. All other nodes stay python-liquid's own.

The function only has to be right where the render succeeds: a failure is explained by rendering the plain tree.
"""

from collections.abc import Callable, Iterable, Iterator
from time import perf_counter
from typing import Any, Literal, NamedTuple

from liquid import BoundTemplate, RenderContext
from liquid.ast import BlockNode, Node
from liquid.builtin.content import ContentNode
from liquid.builtin.expressions import LoopExpression
from liquid.builtin.output import OutputNode
from liquid.builtin.tags.assign_tag import AssignNode
from liquid.builtin.tags.case_tag import CaseNode
from liquid.builtin.tags.for_tag import ForLoop, ForNode
from liquid.builtin.tags.if_tag import IfNode
from liquid.builtin.tags.unless_tag import UnlessNode
from liquid.exceptions import BreakLoop, ContinueLoop

from pipeline_studio.common.limits import MAX_NODE_OUTPUT
from pipeline_studio.engine.liquid.buffers import Buffer
from pipeline_studio.engine.liquid.environment import walk
from pipeline_studio.engine.liquid.python_expressions import MISSING, Locals, Translator
from pipeline_studio.engine.liquid.text import IN_STRING, to_json
from pipeline_studio.engine.liquid.work import TimeCheck

Render = Callable[[RenderContext, Any], object]

_MAX_SOURCE_LENGTH = 500_000  # about 1,000 outputs; compiling takes 100 bytes of memory a character
_IF_TOO_LARGE = f"if len(buffer.text) > {MAX_NODE_OUTPUT}: raise OverflowError"


def specialise(template: BoundTemplate, *, into_json: bool) -> Render:
    """This changes the template's tree. With `into_json`, the function takes only a JsonBuffer."""
    try:
        return _Specialiser(template).function(template.nodes, "json" if into_json else "buffer")
    except SyntaxError, RecursionError, MemoryError:  # too deep or too long for Python's compiler
        return template.render_with_context


class _Place(NamedTuple):
    prints_to: Literal["json", "buffer", "nowhere"]
    local: Locals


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
        self._context, self._python = RenderContext(template), Translator(template)
        self._python.names |= {"to_json": to_json, "nowhere": _Nowhere(), "enter": _enter_loop, "clock": perf_counter}
        self._python.names |= {"BreakLoop": BreakLoop, "ContinueLoop": ContinueLoop}
        loops = (each for node in walk(template) for each in node.expressions() if isinstance(each, LoopExpression))
        self._loops_resume = any(loop.offset is not None for loop in loops)

    def function(self, nodes: Iterable[Node], prints_to: Literal["json", "buffer", "nowhere"]) -> Render:
        body = _indented(self._sequence(nodes, _Place(prints_to, {})))
        source = "\n".join(["def render(context, buffer):", *body])
        if len(source) > _MAX_SOURCE_LENGTH:
            raise MemoryError
        exec(source, self._python.names)
        render: Render = self._python.names["render"]
        return render

    def _sequence(self, nodes: Iterable[Node], place: _Place) -> Iterator[str]:
        name, value = self._python.name, self._python.value
        for node in nodes:
            if type(node) is ContentNode:
                yield from self._text(node.text, place)
            elif type(node) is TimeCheck:
                yield f"if clock() > context.next_check: context.check_time({node.token.start_index:d})"
            elif isinstance(node, OutputNode):
                yield from _printing(value(node.expression, place.local), place)
            elif type(node) is AssignNode:
                yield f"context.locals[{name(str(node.name))}] = {value(node.expression, place.local)}"
            elif type(node) is IfNode or type(node) is UnlessNode:
                yield from self._branches(node, place)
            elif type(node) is ForNode:
                yield from self._loop(node, place)
            elif type(node) is CaseNode:
                yield from self._cases(node, place)
            else:
                self._specialise_within(node)
                yield f"{name(node.render)}(context, {'nowhere' if place.prints_to == 'nowhere' else 'buffer'})"

    def _text(self, text: Any, place: _Place) -> Iterator[str]:
        name = self._python.name
        if place.prints_to == "json":
            yield f"buffer.text += {name(text.encoded)}; buffer.state = {name(text.state_after)}[buffer.state]"
            yield _IF_TOO_LARGE
        else:
            yield from _printing(name(text), place)

    def _block(self, block: BlockNode | None, place: _Place) -> Iterator[str]:
        is_blank = block and block.blank
        return self._sequence(block.nodes if block else (), place._replace(prints_to="nowhere") if is_blank else place)

    def _specialise_within(self, node: Node) -> None:
        for child in node.children(self._context, include_partials=False):
            if type(child) is BlockNode:
                child.nodes = [_Rendered(child, self.function(child.nodes, "nowhere" if child.blank else "buffer"))]
            else:
                self._specialise_within(child)

    def _branches(self, node: IfNode | UnlessNode, place: _Place) -> Iterator[str]:
        branches = [("if" if type(node) is IfNode else "if not", node.condition, node.consequence)]
        branches += [("elif", each.expression, each.block) for each in node.alternatives]
        for keyword, condition, block in branches:
            yield f"{keyword} {self._python.test(condition, place.local)}:"
            yield from _indented(self._block(block, place))
        yield "else:"
        yield from _indented(self._block(node.default, place))

    def _cases(self, node: CaseNode, place: _Place) -> Iterator[str]:
        has_matched = f"matched_{self._python.name(node)}"
        yield f"{has_matched} = False"
        for branch in node.blocks:
            if isinstance(branch, BlockNode):
                yield f"if not {has_matched}:"
                yield from _indented(self._block(branch, place))
            else:
                times, token = self._python.matches(branch.expression, place.local), self._python.name(branch.token)
                yield f"times = {times}"
                yield f"for _ in range(times) if times < 2 else context.repeats(times, {token}):"
                yield from _indented([f"{has_matched} = True", *self._block(branch.block, place)])

    def _loop(self, node: ForNode, place: _Place) -> Iterator[str]:
        over, name = node.expression, self._python.name
        is_plain = not (self._loops_resume or over.limit or over.reversed)
        items = self._python.value(over.iterable, place.local) if is_plain else "None"
        label, variable = name(f"{over.identifier}-{over.iterable}"), str(over.identifier)
        loop, scope, each = (f"{part}_{label}" for part in ("loop", "scope", "each"))
        inside = place._replace(local=place.local | {"forloop": loop} | {variable: each})
        one_round = [
            f"{loop}.step(); {scope}[{name(variable)}] = {each}",
            "try:",
            *_indented(self._block(node.block, inside)),
            "except ContinueLoop: continue",
            "except BreakLoop: break",
        ]
        yield f"if {scope} := enter(context, {name(over)}, {label}, {items}):"
        yield f" {loop} = {scope}['forloop']"
        yield from _indented([f"for {each} in {loop}.it:", *_indented(one_round)])
        yield " context.scope.pop(); context.loops.pop()"
        yield "else:"
        yield from _indented(self._block(node.default, place))


def _printing(value: str, place: _Place) -> list[str]:
    if place.prints_to == "json":
        return [
            f"if type(v := {value}) is str and buffer.state == {IN_STRING}: buffer.text += to_json(v)[1:-1]",
            "else: buffer.print(v, 0)",
            _IF_TOO_LARGE,
        ]
    return [value if place.prints_to == "nowhere" else f"buffer.print({value}, 0)"]


def _indented(lines: Iterable[str]) -> list[str]:
    return [f" {line}" for line in lines] or [" pass"]


def _enter_loop(context: RenderContext, over: LoopExpression, label: str, items: object) -> dict[str, object] | None:
    """The loop's variables, which are now in scope; None if it has no rounds."""
    rounds, length = (iter(items), len(items)) if type(items) is list else over.evaluate(context)
    if not length:
        return None
    context.raise_for_loop_limit(length)
    loop = ForLoop(label, rounds, length, context.parentloop() if context.loops else MISSING)
    variables: dict[str, object] = {"forloop": loop}
    context.loops.append(loop)
    context.scope.push(variables)
    return variables
