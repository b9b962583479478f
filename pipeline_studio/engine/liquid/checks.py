"""Refuses the templates that would silently mean something else here than in stock Liquid.

A filter's result is data. So quotes or backslashes that the author wrote as JSON syntax
must not pass through one, unless a later filter shows that they are meant as text.
"""

from liquid import BoundTemplate
from liquid.ast import Node
from liquid.builtin.content import ContentNode
from liquid.builtin.expressions import FilteredExpression, Path
from liquid.builtin.expressions.filtered import Filter
from liquid.builtin.expressions.primitive import StringLiteral
from liquid.builtin.output import OutputNode
from liquid.builtin.tags.assign_tag import AssignNode
from liquid.builtin.tags.capture_tag import CaptureNode
from liquid.builtin.tags.cycle_tag import CycleNode
from liquid.builtin.tags.include_tag import IncludeNode
from liquid.builtin.tags.render_tag import RenderNode
from liquid.exceptions import LiquidSyntaxError
from liquid.expression import Expression

from pipeline_studio.common.regex import compile_regex
from pipeline_studio.engine.liquid.environment import expressions_in, walk
from pipeline_studio.engine.liquid.expressions import KEEP_SYNTAX
from pipeline_studio.engine.liquid.filters import CLOCK_WORDS

_MEAN_TEXT = {"json", "json_escape", "escapejs", "size", "slugify", "url_encode", "base64_encode", "short_hash"}
_REPLACE = {"replace", "replace_first", "replace_last"}
_PRINT_NO_ARGUMENT = {"remove", "remove_first", "remove_last", "split", "where", "reject", "find", "find_index", "has"}
_TAKE_A_PATTERN = {"regex_extract", "regex_replace"}


def check_template(template: BoundTemplate) -> None:
    nodes = list(walk(template))
    holders = _variables_holding_syntax(template, nodes)
    for node in nodes:
        if isinstance(node, IncludeNode | RenderNode):
            raise LiquidSyntaxError("templates cannot load other files. Paste the text here", token=node.token)
        for expression in node.expressions():
            if isinstance(expression, FilteredExpression):
                _check_chain(expression, holders)
                _check_patterns(expression)


def formats_current_date(template: BoundTemplate) -> bool:
    """Whether a literal 'now' or 'today' can reach the `date` filter, at once or through a variable."""
    chains = [each for node in walk(template) for each in node.expressions() if isinstance(each, FilteredExpression)]
    words = (each.value for each in expressions_in(chains) if isinstance(each, StringLiteral))
    return any(word in CLOCK_WORDS for word in words) and any(
        each.name == "date" for chain in chains for each in chain.filters or ()
    )


def _check_chain(chain: FilteredExpression, holders: set[str]) -> None:
    filters = chain.filters or []
    last_meaning_text = max((index for index, each in enumerate(filters) if each.name in _MEAN_TEXT), default=-1)
    holds_syntax = last_meaning_text < 0 and _holds_syntax(chain.left, holders)
    for each in filters[last_meaning_text + 1 :]:
        adds_syntax = _adds_syntax(each, holders)
        if holds_syntax and each.name != "default":
            raise LiquidSyntaxError(
                f"{each.name} would turn the template's own quotes or backslashes into text. Apply it to each value "
                "before the join or inside the capture, or end with | json_escape if you mean them as text",
                token=each.token,
            )
        if adds_syntax and each.name not in KEEP_SYNTAX:
            raise LiquidSyntaxError(
                f"{each.name} adds quotes or backslashes by hand, but values are escaped for you. Remove it and write "
                "any JSON syntax outside {{ }}, or end with | json_escape if you mean them as text",
                token=each.token,
            )
        holds_syntax |= adds_syntax


def _check_patterns(chain: FilteredExpression) -> None:
    for each in chain.filters or ():
        if each.name in _TAKE_A_PATTERN and each.args and isinstance(pattern := each.args[0].value, StringLiteral):
            try:
                compile_regex(str(pattern.value))
            except ValueError as error:
                raise LiquidSyntaxError(f"{each.name}: {error}", token=each.token) from None


def _adds_syntax(applied: Filter, holders: set[str]) -> bool:
    if applied.name in _PRINT_NO_ARGUMENT | _TAKE_A_PATTERN:
        return False
    printed = applied.args[1:] if applied.name in _REPLACE else applied.args
    return any(_holds_syntax(argument.value, holders) for argument in printed)


def _holds_syntax(expression: Expression, holders: set[str]) -> bool:
    if isinstance(expression, FilteredExpression):
        holds = _holds_syntax(expression.left, holders)
        for each in expression.filters or ():
            holds = each.name in KEEP_SYNTAX and (holds or _adds_syntax(each, holders))
        return holds
    if isinstance(expression, Path):
        return len(expression.path) == 1 and str(expression.path[0]) in holders
    return isinstance(expression, StringLiteral) and _is_syntax(expression.value)


def _is_syntax(text: str) -> bool:
    return '"' in text or "\\" in text


def _prints_syntax(node: Node, holders: set[str]) -> bool:
    if isinstance(node, CycleNode):
        return any(_holds_syntax(each, holders) for each in expressions_in(node.args))
    if isinstance(node, OutputNode):
        return _holds_syntax(node.expression, holders)
    return isinstance(node, ContentNode) and _is_syntax(node.text)


def _variables_holding_syntax(template: BoundTemplate, nodes: list[Node]) -> set[str]:
    holders: set[str] = set()
    while True:
        found = {
            str(node.name)
            for node in nodes
            if (isinstance(node, AssignNode) and _holds_syntax(node.expression, holders))
            or (isinstance(node, CaptureNode) and any(_prints_syntax(each, holders) for each in walk(template, [node])))
        }
        if found == holders:
            return holders
        holders = found
