"""python-liquid's parser, adapted to build a tree that prints into our buffers and bounds its work."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from liquid import Block, Expression, LegacyParser, Markup, Token, expressions, token_value
from liquid.exceptions import LiquidSyntaxError
from liquid.tags import CaseTag, CycleTag, ForTag, IfTag, RawTag, TableRowTag, UnlessTag
from liquid.tokens import TOKEN_INT, TOKEN_TAG_END, TOKEN_TAG_NAME, TOKEN_WC

from pipeline_studio.common.limits import MAX_TEMPLATE_NESTING
from pipeline_studio.engine.liquid.expressions import BoundedRange, FilterChain
from pipeline_studio.engine.liquid.text import Syntax
from pipeline_studio.engine.liquid.work import BoundedCase, LoopStart, TimeCheck

_TAGS_BETWEEN_CHECKS = 20
_LOOP_ENDS = {"endfor", "endtablerow"}
_PRINT_NO_BLANKS = {*_LOOP_ENDS, "endcapture", "endifchanged"}  # a block of only spaces gives nothing
_MARKUP = re.compile(
    r"""\{%-?\s*+(?P<unparsed>raw|comment|doc)\s*+-?%\}.*?(?:\{%-?\s*+end(?P=unparsed)\s*+-?%\}|\Z)
      | \{\{(?P<output>.*?)(?:\}\}|\Z)
      | \{%(?P<tag>.*?)(?:%\}|\Z)""",
    re.DOTALL | re.VERBOSE,
)
_UNUSUAL_IN_A_NAME = re.compile(r"[^\W\0-\x7f]|\b[0-9](?=[0-9]*+[^\W0-9])")


def for_the_lexer(source: str) -> str:
    """A copy with the same offsets, which is all that a token holds.

    python-liquid's lexer ends an output at a single `}`, even in `'\\d{4}'`, and refuses `data.città` and `data.401k`.
    """

    def masked(markup: re.Match[str]) -> str:
        if markup["unparsed"]:
            return markup[0]
        inside = _UNUSUAL_IN_A_NAME.sub("_", markup["output"] or markup["tag"] or "").replace("}", "@")
        return markup[0][:2] + inside + markup[0][2 + len(inside) :]

    return _MARKUP.sub(masked, source)


class StudioParser(LegacyParser):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._depth = self._tags = 0
        self._ends: dict[int, int] = {}  # where each tag and output ends in the source, by its `id`

    def parse_block(self, end: Collection[str]) -> Block:
        start = self.current()
        if self._depth > MAX_TEMPLATE_NESTING:
            raise self._error(f"tags can be nested at most {MAX_TEMPLATE_NESTING} deep", start)
        self._depth += 1
        nodes = list(self._adapted(super().parse_block(end), start[1]))
        self._depth -= 1
        if _PRINT_NO_BLANKS.intersection(end) and all(n.isspace() if isinstance(n, str) else n.blank for n in nodes):
            nodes = [node for node in nodes if not isinstance(node, str)]
        return [TimeCheck(start), *nodes] if _LOOP_ENDS.intersection(end) else nodes

    def parse_line_statements(self) -> Block:
        return list(self._adapted(super().parse_line_statements(), 0))

    def _adapted(self, nodes: Block, position: int) -> Iterator[str | Markup]:
        """Marks the template's own text, and adds checks of the time. A short template with no loop gets none."""
        for node in filter(None, nodes):
            if isinstance(node, str):
                position = self.source.find(node, position)
                if node.startswith(("{{", "{%")):
                    raise self._error("it is not closed", (self.eoi[0], position, position))
                yield Syntax(node, position)
                continue
            position = self._ends.get(id(node), position)
            self._tags += 1
            if self._tags % _TAGS_BETWEEN_CHECKS == 0:
                yield TimeCheck(node.token)
            if isinstance(node, ForTag | TableRowTag):
                node.expression = LoopStart(node.expression)
            yield node

    def parse_output(self) -> Markup:
        return self._ended(super().parse_output())

    def parse_tag(self) -> Markup:
        tag = super().parse_tag()
        if isinstance(tag, CaseTag):
            tag = BoundedCase(tag.token, tag.expression, tag.blocks)
        elif isinstance(tag, IfTag | UnlessTag):
            for branch in tag.blocks:
                if branch.tag == "elsif" and branch.blank:
                    branch.filter_strings()
        elif isinstance(tag, RawTag):
            tag.text = Syntax(tag.text, self.source.find(tag.text, tag.token[2]))
        elif isinstance(tag, CycleTag):  # those with the same items share their place
            tag.static_key = str([str(each) for each in tag.items])
        return self._ended(tag)

    def _ended(self, node: Markup) -> Markup:
        self._ends[id(node)] = self.current()[1]
        return node

    def parse_filtered_expression(self, *arguments: Any, **named: Any) -> Expression:
        if self.tokens[self.pos - 1][0] == TOKEN_TAG_NAME and self.kind() in (TOKEN_TAG_END, TOKEN_WC):  # a bare `echo`
            return expressions.StringLiteral(self.current(), Syntax("", 0), self.current())
        return FilterChain(super().parse_filtered_expression(*arguments, **named), self)

    def parse_identifier(self) -> expressions.Name:
        if self.kind() == TOKEN_INT:
            return expressions.Name(self.current(), token_value(self.next(), self.source))
        return super().parse_identifier()

    def parse_string_literal(self) -> expressions.StringLiteral:
        literal = super().parse_string_literal()
        literal.value = Syntax(literal.value, literal.token[2])
        return literal

    def parse_range_literal(self) -> expressions.RangeLiteral:
        parsed = super().parse_range_literal()
        return BoundedRange(parsed.token, parsed.start, parsed.stop)

    def _error(self, message: str, token: Token) -> LiquidSyntaxError:
        return LiquidSyntaxError(message, token=token, source=self.source, name="")


def walk(nodes: Iterable[str | Markup]) -> Iterator[Markup]:
    """Every tag and output at and under these nodes."""
    for node in nodes:
        if not isinstance(node, str):
            yield node
            yield from walk(node.children())


def blocks_of(node: Markup) -> list[Block]:
    """The lists of nodes that this tag holds itself, with their text."""
    return [block for name in ("block", "default") if (block := getattr(node, name, None))]


def expressions_in(roots: Iterable[Expression]) -> Iterator[Expression]:
    for expression in roots:
        yield expression
        yield from expressions_in(expression.children())
