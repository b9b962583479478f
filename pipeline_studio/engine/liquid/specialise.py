"""Turns a parsed template's common nodes into one Python function. All other nodes stay python-liquid's own.

The function only has to be right where the render succeeds: a failure is explained by rendering the plain tree.
"""

from collections.abc import Callable, Iterable, Iterator
from time import perf_counter
from typing import Any, NamedTuple

from liquid import Block, Markup, RenderContext, Template, Token
from liquid.drops import ForLoop
from liquid.tags import AssignTag, EchoTag, ForTag, IfTag, LiquidTag, OutputStatement, UnlessTag
from liquid.tags.case import WhenBlock

from pipeline_studio.common.limits import MAX_NODE_OUTPUT
from pipeline_studio.engine.liquid.parser import blocks_of, walk
from pipeline_studio.engine.liquid.python_expressions import Locals, Translator
from pipeline_studio.engine.liquid.text import IN_STRING, to_json
from pipeline_studio.engine.liquid.values import rounds
from pipeline_studio.engine.liquid.work import BoundedCase, TimeCheck

Render = Callable[[RenderContext, Any], object]

_MAX_SOURCE_LENGTH = 500_000  # about 1,000 outputs; compiling takes 100 bytes of memory a character
_IF_TOO_LARGE = f"if len(text) > {MAX_NODE_OUTPUT}: raise OverflowError"


def specialise(template: Template, *, into_json: bool) -> Render:
    """This changes the template's tree. With `into_json`, the function takes only a JsonBuffer."""
    try:
        return _Specialiser(template).function(template.nodes, into_json=into_json)
    except SyntaxError, RecursionError, MemoryError:  # too deep or too long for Python's compiler
        return template.render_with_context


class _Place(NamedTuple):
    into_json: bool
    local: Locals


class _Interrupted(Exception):
    """A `break` or a `continue`."""


class _Rendered(TimeCheck):
    """Stands for the nodes of a block inside one of python-liquid's own tags."""

    def __init__(self, token: Token, render: Render) -> None:
        self.token, self.render = token, render  # type: ignore[method-assign,assignment]


class _Specialiser:
    def __init__(self, template: Template) -> None:
        self._python = Translator(template)
        self._python.names |= {"to_json": to_json, "enter": _enter_loop, "clock": perf_counter}
        self._python.names |= {"rounds": rounds, "Interrupted": _Interrupted}
        self._loops_resume = any(isinstance(node, ForTag) and node.offset for node in walk(template.nodes))

    def function(self, nodes: Block, *, into_json: bool) -> Render:
        body = _indented(self._sequence(nodes, _Place(into_json, {})))
        source = "\n".join(["def render(context, buffer):", " text = buffer.text" if into_json else "", *body])
        if len(source) > _MAX_SOURCE_LENGTH:
            raise MemoryError
        exec(source, self._python.names)
        render: Render = self._python.names["render"]
        return render

    def _sequence(self, nodes: Block | None, place: _Place) -> Iterator[str]:
        name, value = self._python.name, self._python.value
        for node in nodes or ():
            if isinstance(node, str):
                yield from self._text(node, place)
            elif type(node) is TimeCheck:
                yield f"if clock() > context.next_check: context.check_time({node.token[1]:d})"
            elif isinstance(node, OutputStatement | EchoTag):
                yield from _printing(value(node.expression, place.local), place)
            elif type(node) is AssignTag:
                yield f"context.locals[{name(node.name.value)}] = {value(node.expression, place.local)}"
            elif type(node) is LiquidTag:
                yield from self._sequence(node.block, place)
            elif type(node) is IfTag or type(node) is UnlessTag:
                yield from self._branches(node, place)
            elif type(node) is ForTag and not self._loops_resume:
                yield from self._loop(node, place)
            elif type(node) is BoundedCase:
                yield from self._cases(node, place)
            else:
                self._specialise_within(node)
                yield f"{name(node.render)}(context, buffer)"
                yield f"if context.interrupts: {'raise Interrupted' if place.local else 'return'}"

    def _text(self, text: Any, place: _Place) -> Iterator[str]:
        name = self._python.name
        if place.into_json:
            yield f"text += {name(text.encoded)}; buffer.state = {name(text.state_after)}[buffer.state]"
            yield _IF_TOO_LARGE
        else:
            yield from _printing(name(text), place)

    def _specialise_within(self, node: Markup) -> None:
        for block in blocks_of(node):
            block[:] = [_Rendered(node.token, self.function(block, into_json=False))]

    def _branches(self, node: IfTag | UnlessTag, place: _Place) -> Iterator[str]:
        keyword = "if" if type(node) is IfTag else "if not"
        for branch in node.blocks:
            yield f"{keyword} {self._python.test(branch.expression, place.local)}:"
            yield from _indented(self._sequence(branch.block, place))
            keyword = "elif"

    def _cases(self, node: BoundedCase, place: _Place) -> Iterator[str]:
        has_matched = f"matched_{self._python.name(node)}"
        yield f"{has_matched} = False"
        for branch in node.blocks:
            if isinstance(branch, WhenBlock):
                yield f"times = {self._python.matches(node.expression, branch.right, place.local)}"
                yield f"for _ in range(times) if times < 2 else context.repeats(times, {branch.token[1]:d}):"
                yield from _indented([f"{has_matched} = True", *self._sequence(branch.block, place)])
            else:
                yield f"if not {has_matched}:"
                yield from _indented(self._sequence(branch.block, place))

    def _loop(self, node: Any, place: _Place) -> Iterator[str]:
        name, variable = self._python.name, node.name.value
        label = name(node.offset_key)
        items, loop, scope, each = (f"{part}_{label}" for part in ("items", "loop", "scope", "each"))
        inside = place._replace(local=place.local | {"forloop": loop} | {variable: each})
        one_round = [
            f"{loop}.index += 1; {scope}[{name(variable)}] = {each}",
            "try:",
            *_indented(self._sequence(node.block, inside)),
            "except Interrupted:",
            " if context.interrupts.pop() == 'break': break",
        ]
        over = self._python.value(node.expression.inner, place.local)
        yield f"{items} = v if type(v := {over}) is list else rounds(v)"
        if node.limit:  # as in the tag itself, 0 is no limit
            limit = f"context.env.to_int({self._python.value(node.limit, place.local)}, context, {name(node.token)})"
            yield f"if v := {limit}: {items} = {items}[: max(v, 0)]"
        if node.reversed:
            yield f"{items} = {items}[::-1]"
        yield f"if {items}:"
        yield f" {scope} = enter(context, {label}, len({items})); {loop} = {scope}['forloop']"
        yield from _indented([f"for {each} in {items}:", *_indented(one_round)])
        yield " context.scope.pop(); context.loops.pop()"
        yield "else:"
        yield from _indented(self._sequence(node.default, place))


def _printing(value: str, place: _Place) -> list[str]:
    if not place.into_json:
        return [f"buffer.print({value}, 0)"]
    return [
        f"if type(v := {value}) is str and buffer.state == {IN_STRING}: text += to_json(v)[1:-1]",
        "else: buffer.print(v, 0)",
        _IF_TOO_LARGE,
    ]


def _indented(lines: Iterable[str]) -> list[str]:
    return [f" {line}" for line in lines] or [" pass"]


def _enter_loop(context: RenderContext, label: str, length: int) -> dict[str, object]:
    """The loop's variables, which are now in scope."""
    context.raise_for_loop_limit(length)
    loop = ForLoop(label, length, context.parent_loop() if context.loops else None)
    variables: dict[str, object] = {"forloop": loop}
    context.loops.append(loop)
    context.scope.push(variables)
    return variables
