"""Liquid's expressions as Python source. No text of a template enters it: its values are bound to names."""

from collections.abc import Callable
from functools import partial
from typing import Any

from liquid import BoundTemplate, RenderContext, Undefined
from liquid.builtin.expressions import Path, logical
from liquid.builtin.expressions.primitive import Literal
from liquid.expression import Expression

from pipeline_studio.engine.liquid.environment import walk
from pipeline_studio.engine.liquid.expressions import COMPUTED, FilterChain, settled
from pipeline_studio.engine.liquid.text import to_text
from pipeline_studio.engine.liquid.work import LONG_TEXT

MISSING = Undefined("")

Locals = dict[str, str]  # by Liquid name: the Python names of the loop variables in reach


def _equal(left: object, right: object) -> bool:
    return left == right if isinstance(left, str) and isinstance(right, str) else logical._eq(left, right)


def _contains(token: Any, left: object, right: object) -> bool:
    if isinstance(right, str) and type(left) in (str, list):
        return right in left  # type: ignore[operator]
    return logical._contains(token, left, right)


# python-liquid's own functions (two with a shortcut for text), with the operands as its expressions pass them.
_COMPARISONS: dict[type, tuple[Callable[..., bool], str]] = {
    logical.EqExpression: (_equal, "{call}({left}, {right})"),
    logical.NeExpression: (_equal, "(not {call}({left}, {right}))"),
    logical.LeExpression: (logical._le, "{call}({left}, {right})"),
    logical.GeExpression: (logical._le, "{call}({right}, {left})"),
    logical.LtExpression: (logical._lt, "{call}({token}, {left}, {right})"),
    logical.GtExpression: (logical._lt, "{call}({token}, {right}, {left})"),
    logical.ContainsExpression: (_contains, "{call}({token}, {left}, {right})"),
}
_CONNECTIVES: dict[type, str] = {logical.LogicalAndExpression: "and", logical.LogicalOrExpression: "or"}


class Translator:
    """The source reads `context`, and uses `v` for the value at hand."""

    def __init__(self, template: BoundTemplate) -> None:
        nodes = list(walk(template))
        self._loop_variables = {str(name) for node in nodes for name in node.block_scope()}
        self._assigned = {str(name) for node in nodes for name in node.template_scope()}
        self.names: dict[str, Any] = {"MISSING": MISSING, "item": _item, "is_truthy": logical.is_truthy}

    def name(self, value: object) -> str:
        self.names[name := f"k{len(self.names)}"] = value
        return name

    def test(self, condition: Any, local: Locals) -> str:
        kind = type(condition)
        if kind is logical.BooleanExpression:
            return self.test(condition.expression, local)
        if kind in _CONNECTIVES:
            return f"({self.test(condition.left, local)} {_CONNECTIVES[kind]} {self.test(condition.right, local)})"
        if kind in _COMPARISONS:
            call, source = _COMPARISONS[kind]
            left, right = self.value(condition.left, local), self.value(condition.right, local)
            return source.format(call=self.name(call), token=self.name(condition.token), left=left, right=right)
        return f"((v := {self.value(condition, local)}) is True or v is not False and is_truthy(v))"

    def matches(self, when: Any, local: Locals) -> str:
        """How many of a `when`'s options equal the value of its `case`."""
        equal, left = self.name(_equal), self.value(when.left, local)
        return " + ".join(f"{equal}({left}, {self.value(option, local)})" for option in when.expressions)

    def value(self, expression: Expression, local: Locals) -> str:
        if isinstance(expression, Literal):
            return self.name(expression.value)
        if type(expression) is FilterChain:
            return self._filtered(expression, local)
        if type(expression) is Path and isinstance(expression.path[0], str):
            return self._path(expression, local)
        return f"{self.name(expression.evaluate)}(context)"

    def _filtered(self, chain: FilterChain, local: Locals) -> str:
        source = self.value(chain.left, local)
        for parsed, function, _, keeps_kind in chain.lazy_calls():
            settle = self.name(partial(settled, keeps_kind=keeps_kind, position=parsed.token.start_index))
            arguments = [self.value(each.value, local) for each in parsed.args if not hasattr(each, "name")]
            named = [
                f"{self.name(each.name)}: {self.value(each.value, local)}"
                for each in parsed.args
                if hasattr(each, "name")
            ]
            if named:
                arguments.append(f"**{{{', '.join(named)}}}")
            if function is to_text and not arguments:  # plain text needs no call
                call = f"(v if type(v := {source}) is str else {self.name(function)}(v))"
            else:
                call = f"{self.name(function)}({', '.join([source, *arguments])})"
            source = f"(v if type(v := {call}) is str and len(v) <= {LONG_TEXT} else {settle}(context, v))"
        return source

    def _path(self, path: Path, local: Locals) -> str:
        root, *keys = path.path
        source = local.get(str(root)) or self._variable(str(root))
        for key in keys:
            if isinstance(key, Path):
                source = f"item(context, {source}, {self.value(key, local)})"
            elif key in COMPUTED:
                source = f"item(context, {source}, {self.name(key)})"
            else:
                name = self.name(key)
                source = f"(v.get({name}, MISSING) if type(v := {source}) is dict else item(context, v, {name}))"
        return source

    def _variable(self, root: str) -> str:
        name = self.name(root)
        anywhere = f"context.get([{name}], token=None)"
        if root in self._loop_variables:
            return anywhere
        place = "context.locals" if root in self._assigned else "context.globals"
        return f"({place}[{name}] if {name} in {place} else {anywhere})"


def _item(context: RenderContext, value: object, key: object) -> object:
    try:
        return context.get_item(value, key)
    except KeyError, TypeError, IndexError:
        return MISSING
