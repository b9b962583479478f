"""Refuses the templates that would silently mean something else here than in stock Liquid.

A filter's result is data. So quotes or backslashes that the author wrote as JSON syntax
must not pass through one, unless a later filter shows that they are meant as text.
"""

from liquid import Expression, Markup, Template, Token
from liquid.exceptions import LiquidSyntaxError
from liquid.expressions import StringLiteral, Variable
from liquid.tags import AssignTag, CaptureTag, CycleTag, EchoTag, IncludeTag, OutputStatement, RawTag, RenderTag

from pipeline_studio.common.regex import compile_regex
from pipeline_studio.engine.liquid.expressions import KEEP_SYNTAX, Call, FilterChain
from pipeline_studio.engine.liquid.filters.standard import CLOCK_WORDS
from pipeline_studio.engine.liquid.parser import blocks_of, expressions_in, walk

_MEAN_TEXT = {"json", "json_escape", "escapejs", "size", "slugify", "url_encode", "base64_encode", "short_hash"}
_REPLACE = {"replace", "replace_first", "replace_last"}
_PRINT_NO_ARGUMENT = {"remove", "remove_first", "remove_last", "split", "where", "reject", "find", "find_index", "has"}
_TAKE_A_PATTERN = {"regex_extract", "regex_replace"}


def check_template(template: Template) -> None:
    nodes = list(walk(template.nodes))
    holders = _variables_holding_syntax(nodes)
    for node in nodes:
        if isinstance(node, IncludeTag | RenderTag):
            raise _refusal("templates cannot load other files. Paste the text here", node.token)
        for expression in node.expressions():
            if isinstance(expression, FilterChain):
                _check_chain(expression, holders)
                _check_patterns(expression)


def formats_current_date(template: Template) -> bool:
    """Whether a literal 'now' or 'today' can reach the `date` filter, at once or through a variable."""
    chains = [each for node in walk(template.nodes) for each in node.expressions() if isinstance(each, FilterChain)]
    words = (each.value for each in expressions_in(chains) if isinstance(each, StringLiteral))
    return any(word in CLOCK_WORDS for word in words) and any(
        each.name == "date" for chain in chains for each in chain.calls
    )


def _refusal(message: str, token: Token) -> LiquidSyntaxError:
    return LiquidSyntaxError(message, token=token, source="", name="")


def _check_chain(chain: FilterChain, holders: set[str]) -> None:
    filters = chain.calls
    last_meaning_text = max((index for index, each in enumerate(filters) if each.name in _MEAN_TEXT), default=-1)
    holds_syntax = last_meaning_text < 0 and _holds_syntax(chain.left, holders)
    for each in filters[last_meaning_text + 1 :]:
        adds_syntax = _adds_syntax(each, holders)
        if holds_syntax and each.name != "default":
            raise _refusal(
                f"{each.name} would turn the template's own quotes or backslashes into text. Apply it to each value "
                "before the join or inside the capture, or end with | json_escape if you mean them as text",
                each.token,
            )
        if adds_syntax and each.name not in KEEP_SYNTAX:
            raise _refusal(
                f"{each.name} adds quotes or backslashes by hand, but values are escaped for you. Remove it and write "
                "any JSON syntax outside {{ }}, or end with | json_escape if you mean them as text",
                each.token,
            )
        holds_syntax |= adds_syntax


def _check_patterns(chain: FilterChain) -> None:
    for each in chain.calls:
        if each.name in _TAKE_A_PATTERN and each.arguments and isinstance(pattern := each.arguments[0], StringLiteral):
            try:
                compile_regex(str(pattern.value))
            except ValueError as error:
                raise _refusal(f"{each.name}: {error}", each.token) from None


def _adds_syntax(applied: Call, holders: set[str]) -> bool:
    if applied.name in _PRINT_NO_ARGUMENT | _TAKE_A_PATTERN:
        return False
    printed = applied.arguments[1:] if applied.name in _REPLACE else applied.arguments
    return any(_holds_syntax(argument, holders) for argument in printed)


def _holds_syntax(expression: Expression, holders: set[str]) -> bool:
    if isinstance(expression, FilterChain):
        holds = _holds_syntax(expression.left, holders)
        for each in expression.calls:
            holds = each.name in KEEP_SYNTAX and (holds or _adds_syntax(each, holders))
        return holds
    if isinstance(expression, Variable):
        return not expression.selectors and str(expression.location()[0]) in holders
    return isinstance(expression, StringLiteral) and _is_syntax(expression.value)


def _is_syntax(text: str) -> bool:
    return '"' in text or "\\" in text


def _prints_syntax(node: Markup, holders: set[str]) -> bool:
    if isinstance(node, CycleTag):
        return any(_holds_syntax(each, holders) for each in expressions_in(node.items))
    if isinstance(node, OutputStatement | EchoTag):
        return _holds_syntax(node.expression, holders)
    if isinstance(node, RawTag):
        return _is_syntax(node.text)
    return any(isinstance(each, str) and _is_syntax(each) for block in blocks_of(node) for each in block)


def _variables_holding_syntax(nodes: list[Markup]) -> set[str]:
    holders: set[str] = set()
    while True:
        found = {
            node.name.value
            for node in nodes
            if (isinstance(node, AssignTag) and _holds_syntax(node.expression, holders))
            or (isinstance(node, CaptureTag) and any(_prints_syntax(each, holders) for each in walk([node])))
        }
        if found == holders:
            return holders
        holders = found
