"""Liquid's expressions as Python source. No text of a template enters it: its values are bound to names."""

from collections.abc import Callable
from functools import partial
from typing import Any

from liquid import Expression, Template, expressions

from pipeline_studio.engine.liquid import values
from pipeline_studio.engine.liquid.expressions import Constant, FilterChain, settled
from pipeline_studio.engine.liquid.parser import walk
from pipeline_studio.engine.liquid.text import to_text
from pipeline_studio.engine.liquid.work import LONG_TEXT

type Locals = dict[str, str]  # by Liquid name: the Python names of the loop variables in reach

_COMPARISONS: dict[type, tuple[Callable[..., bool], str]] = {
    expressions.Eq: (values.equal, "{call}({left}, {right})"),
    expressions.Ne: (values.equal, "(not {call}({left}, {right}))"),
    expressions.Le: (values.less_or_equal, "{call}({left}, {right})"),
    expressions.Ge: (values.less_or_equal, "{call}({right}, {left})"),
    expressions.Lt: (values.less, "{call}({left}, {right})"),
    expressions.Gt: (values.less, "{call}({right}, {left})"),
    expressions.Contains: (values.contains, "{call}({left}, {right})"),
}
_CONNECTIVES: dict[type, str] = {expressions.LogicalAnd: "and", expressions.LogicalOr: "or"}


class Translator:
    """The source reads `context`, and uses `v` for the value at hand."""

    def __init__(self, template: Template) -> None:
        nodes = list(walk(template.nodes))
        self._loop_variables = {str(name) for node in nodes for name in node.block_scope()}
        self._assigned = {str(name) for node in nodes for name in node.template_scope()}
        self.names: dict[str, Any] = {"MISSING": values.MISSING, "item": values.item, "is_truthy": values.is_truthy}

    def name(self, value: object) -> str:
        self.names[name := f"k{len(self.names)}"] = value
        return name

    def test(self, condition: Any, local: Locals) -> str:
        kind = type(condition)
        if kind in _CONNECTIVES:
            return f"({self.test(condition.left, local)} {_CONNECTIVES[kind]} {self.test(condition.right, local)})"
        if kind in _COMPARISONS:
            call, source = _COMPARISONS[kind]
            left, right = self.value(condition.left, local), self.value(condition.right, local)
            return source.format(call=self.name(call), left=left, right=right)
        return f"((v := {self.value(condition, local)}) is True or v is not False and is_truthy(v))"

    def matches(self, value: Expression, options: list[Expression], local: Locals) -> str:
        """How many of a `when`'s options equal the value of its `case`."""
        equal, left = self.name(values.equal), self.value(value, local)
        return " + ".join(f"{equal}({left}, {self.value(option, local)})" for option in options)

    def value(self, expression: Expression, local: Locals) -> str:
        if isinstance(expression, Constant):
            return self.name(expression.value)
        if type(expression) is FilterChain:
            return self._filtered(expression, local)
        if type(expression) is expressions.Variable and type(expression.root) is expressions.Name:
            return self._path(expression.root.value, expression.selectors or [], local)
        return f"{self.name(expression.evaluate)}(context)"

    def _filtered(self, chain: FilterChain, local: Locals) -> str:
        source = self.value(chain.left, local)
        for call in chain.lazy_calls():
            settle = self.name(partial(settled, keeps_kind=call.keeps_kind, position=call.token[1]))
            function, arguments = self.name(call.function), [self.value(each, local) for each in call.arguments]
            if named := [f"{self.name(name)}: {self.value(each, local)}" for name, each in call.named.items()]:
                arguments.append(f"**{{{', '.join(named)}}}")
            if call.function is to_text and not arguments:  # plain text needs no call
                tested, settling = source, f"{function}(v)"
            else:
                tested, settling = f"{function}({', '.join([source, *arguments])})", "v"
            source = f"(v if type(v := {tested}) is str and len(v) <= {LONG_TEXT} else {settle}(context, {settling}))"
        return source

    def _path(self, root: str, keys: list[Any], local: Locals) -> str:
        source = local.get(root) or self._variable(root)
        for key in keys:
            if isinstance(key, expressions.VariableSegment):
                source = f"item({source}, {self.value(key.var, local)})"
            elif key.value in values.COMPUTED:
                source = f"item({source}, {self.name(key.value)})"
            else:
                name = self.name(str(key.value) if isinstance(key.value, str) else key.value)
                source = f"(v.get({name}, MISSING) if type(v := {source}) is dict else item(v, {name}))"
        return source

    def _variable(self, root: str) -> str:
        name = self.name(root)
        anywhere = f"(context.scope[{name}] if {name} in context.scope else MISSING)"
        if root in self._loop_variables:
            return anywhere
        place = "context.locals" if root in self._assigned else "context.globals"
        return f"({place}[{name}] if {name} in {place} else {anywhere})"
