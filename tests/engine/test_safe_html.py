from html.parser import HTMLParser

import pytest

from pipeline_studio.common.text.html_text import plain_text
from pipeline_studio.common.text.safe_html import markdown, safe_html
from tests.support.studio import chain, liquid

LINK = '<a href="https://a.example" rel="nofollow noopener noreferrer">a</a>'
PADDING = "<p>Weld</p>" * 1000


@pytest.mark.parametrize("padding", ["", PADDING], ids=["short", "long"])
@pytest.mark.parametrize("clean", [safe_html, markdown])
@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<p onclick="x()" style="position:fixed">a</p><script>x()</script><!-- b -->', "<p>a</p>"),
        ('<img src=x onerror=x()><iframe src="//a.example"></iframe><style>p{}</style>', ""),
        ('<a href=" jaVascript:x()">a</a>', '<a rel="nofollow noopener noreferrer">a</a>'),
        ('<a href="https://a.example" target=_top>a</a>', LINK),
        ("</div><ul><li>1 < 2 &amp; R&D<li><b>b", "<ul><li>1 &lt; 2 &amp; R&amp;D</li><li><b>b</b></li></ul>"),
    ],
)
def test_only_harmless_markup_stays(clean, padding, markup, expected):
    assert clean(padding + markup) == padding + expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Role\n\n* **C\\+\\+**", "<h2>Role</h2>\n<ul>\n<li><strong>C++</strong></li>\n</ul>"),
        ("[a](https://a.example)<br>**b**", f"<p>{LINK}<br><strong>b</strong></p>"),
        ("[a](javascript:x())", '<p><a rel="nofollow noopener noreferrer">a</a></p>'),
        ("", ""),
    ],
)
def test_markdown(text, expected):
    assert markdown(text) == expected


@pytest.mark.parametrize(
    "markup",
    ["<div>\n\n    <p>2 *a* 3</p>\n\n</div>", "Hello\n\n    <p>**b**</p>", "Needs:<br>\n\n    <b>TIG</b>\n- a<br>"],
)
def test_markdown_leaves_html_intact(markup):
    assert markdown(markup) == markup


class Depth(HTMLParser):
    now = deepest = 0

    def handle_starttag(self, tag, attributes):
        self.now += 1
        self.deepest = max(self.deepest, self.now)

    def handle_endtag(self, tag):
        self.now -= 1


@pytest.mark.parametrize(
    "hostile",
    [
        "<ul><li>" * 20_000,
        "> " * 20_000,
        "".join(f"<p><b id={number}></p>" for number in range(2_000)),
        f'<p><a href="https://a.example/{"a" * 50_000}">' + "<div>x</div>" * 400,
        f'<p><a href="https://a.example/{"a" * 20_000}">' + "<div>x</div>" * 400,
    ],
    ids=["lists", "quotes", "reopened tags", "copied link", "copied link in a short text"],
)
def test_hostile_nesting_is_flattened_and_not_multiplied(hostile):
    result, depth = markdown(hostile + "the end"), Depth()
    depth.feed(result)
    assert depth.deepest <= 40
    assert len(result) < 3 * len(hostile)
    assert plain_text(result).endswith("the end")


def test_a_long_text_keeps_every_entity():
    assert safe_html("a &eacute;&#233;&amp;" * 10_000) == "a éé&amp;" * 10_000


def test_they_are_filters_and_mapper_types(studio):
    job = {"a": '<p>"A"</p><script>x()</script>', "b": "*b*"}
    template = '{"a": "{{ data.a | safe_html }}", "b": "{{ data.b | markdown }}"}'
    mappings = [{"from": "a", "to": "a", "type": "safe_html"}, {"from": "b", "to": "b", "type": "markdown"}]
    for node in (liquid(template), ("field_mapper", {"mappings": mappings})):
        assert studio.run(chain(node), [job]).documents == [{"a": '<p>"A"</p>', "b": "<p><em>b</em></p>"}]
