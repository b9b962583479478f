import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from liquid import Environment

from pipeline_studio.engine.liquid.template import JsonTemplate
from tests.engine.running import document, failure, refusal, rendered
from tests.support.strategies import awkward_text, json_values
from tests.support.studio import chain, liquid

JOB = {
    "title": 'A "b" \\',
    "tags": ["x", 'y"'],
    "company": {"name": "N", "size": None},
    "none": None,
    "n": 2**70,
    "no": [],
}


@pytest.mark.parametrize(
    "fragment",
    [
        '"{{ data.text }}"',
        '"{{ data.text | json_escape }}"',
        '"{{ data.text | json_escape | json_escape }}"',
        '"{{ data.text | escapejs }}"',
        "{{ data.text | json }}",
        '"{% echo data.text %}"',
        '"{% liquid\n assign x = data.text\n echo x %}"',
        '"{% cycle data.text, 2 %}"',
        '"{% ifchanged %}{{ data.text }}{% endifchanged %}"',
        '"{% for each in data.list %}{{ each }}{% endfor %}"',
        '{% capture x %}"{{ data.text }}"{% endcapture %}{{ x }}',
        '{% capture x %}{{ data.text }}{% endcapture %}{% capture y %}"{{ x }}"{% endcapture %}{{ y }}',
        '{% capture x %}{{ data.text }}{% endcapture %}"{{ x | append: "" }}"',
        "\"{{ '' | append: data.text }}\"",
        '"{{ data.missing | default: data.text }}"',
        "\"{{ data.list | join: ', ' }}\"",
        '"{{ data.blanks | join: data.text }}"',
    ],
)
@given(text=awkward_text)
def test_any_text_comes_through_exactly(fragment, text):
    assert rendered(fragment, text=text, list=[text], blanks=["", ""]) == text


@given(st.lists(awkward_text))
def test_a_join_between_quotes_is_a_list(tags):
    assert rendered("""["{{ data.tags | join: '","' }}"]""", tags=tags) == tags
    assert rendered("""{% assign all = data.tags | join: '", "' %}["a", "{{ all }}", "z"]""", tags=tags) == [
        "a",
        *tags,
        "z",
    ]


@given(json_values)
def test_the_json_filter_gives_any_value(value):
    assert rendered("{{ data.value | json }}", value=value) == value


@given(awkward_text)
def test_text_can_be_a_key(text):
    assert rendered('{"{{ data.text }}": 1}', text=text) == {text: 1}


@pytest.mark.parametrize(
    ("fragment", "expected"),
    [
        ("{{ data.tags }}", JOB["tags"]),
        ("{{ data.company }}", JOB["company"]),
        ("{{ data.missing }}", None),
        ("{{ data.n }}", 2**70),
        ("{% cycle data.company, 1 %}", JOB["company"]),
        ("{{ '2026-01-01' | date: '%s' }}", 1767225600),
        ("{{ data.none | default: 'null' }}", None),
        ("{{ data.none | default: '\"n/a\"' }}", "n/a"),
        ('"{{ data.tags }}"', 'xy"'),
        ('"{{ data.company }}"', '{"name":"N","size":null}'),
        ('"{{ data.company | upcase }}"', '{"NAME":"N","SIZE":NULL}'),
        ('"{{ data.tags | json }}"', '["x","y\\""]'),
        (
            "\"{{ 'a' | append: data.none | append: true }}{{ data.none | join }}{{ data.none | slice: 0, 2 }}\"",
            "atrue",
        ),
        ('["{{ data.missing | join: \'","\' }}"]', []),
        ("\"{{ data.tags | join: '\\n' }}\"", 'x\ny"'),
        ("{% if data.none == blank and data.missing == blank and data.no == blank %}1{% endif %}", 1),
        ("{% if data.title != blank and blank != 0 %}1{% endif %}", 1),
        ("{% case data.none %}{% when blank %}1{% else %}2{% endcase %}", 1),
        ('{% capture x %}say "hi"{% endcapture %}{{ x | json }}', 'say "hi"'),
        ("\"{{ data.title | replace: '\"', \"'\" | remove: '\\' }}\"", "A 'b' "),
    ],
)
def test_values(fragment, expected):
    assert rendered(fragment, **JOB) == expected


@pytest.mark.parametrize(
    ("fragment", "expected"),
    [
        ("{{ data.città }}{{ data.401k }}", 12),
        (r"{{ 'in 2026' | regex_extract: '\d{4}' }}", 2026),
        ("{% liquid\n" + "assign a = 1\n" * 40 + "%}{{ a }}", 1),
        ("{% if " + " or ".join(["data.missing"] * 150) + " or true %}1{% endif %}", 1),
        ("{{ ' a  b ' | split: ' ' }}", ["a", "b"]),
        ("{{ 'a,,' | split: ',' }}", ["a", "", ""]),
        ('"{{ "it\'s" | escape }}"', "it&#x27;s"),
        ("[{{ 2.5 | round }}, {{ '50k' | plus: 0 }}, {{ 7 | size }}, {{ data.missing | size }}]", [2, 0, 0, 0]),
        ("[{{ 'ab' | first }}, {{ data.città.size }}, {{ data.places['size'] }}]", [None, None, 2]),
        ("{{ data.places | map: 'n' | concat: data.places | sum }}", 1.5),
        ("{{ data.places | where: 'n' }}", [{"n": 1.5}]),
        ("{{ data.none | sort: 'n' }}", None),
        ("{{ 'ab' | slice: 0, 0 | json }}", ""),
        ("{% for a in 5 %}1{% else %}2{% endfor %}", 2),
        ('"{% capture a %} {% endcapture %}{{ a }}"', ""),
    ],
)
def test_results_do_not_follow_python_liquids_releases(fragment, expected):
    """Each of these differs between its versions 2 and 3. Saved templates keep the results of 2."""
    assert rendered(fragment, **{"città": 1, "401k": 2, "places": [{"n": 0}, {"n": 1.5}], "none": None}) == expected


@pytest.mark.parametrize(
    ("value", "filters", "expected"),
    [
        ("Software Engineer", "slugify", "software-engineer"),
        (" Développeur C++ (m/w/d) ", "slugify", "developpeur-c-m-w-d"),
        ("Инженер", "slugify", "inzhener"),
        ("a b  c", "truncate_words: 2", "a b..."),
        ("a b", "truncate_words: 2", "a b"),
        ("<style>\np {}\n</style><li>Go</li><li>R<b>u</b>st &amp; C</li>", "plain_text", "Go Rust & C"),
        ("<STYLE>\np {}\n</STYLE><a title='a>b'>x</a> 1 < 2 <y", "strip_html", "x 1 < 2 <y"),
        (1767225600000, "date: '%Y-%m-%d'", "2026-01-01"),
        ("1767225600", "date: '%F %H %s %%s'", "2026-01-01 00 1767225600 %s"),
        ("Tue, 01 Dec 2026 09:00:00 EST", "date: '%s'", "1796133600"),
        ("2026-12-01T23:30:00-05:00", "date: '%F'", "2026-12-01"),
        ("25/12/2026", "date: '%F'", "2026-12-25"),
        ("now", "date: '%F'", "now"),
        ("Monday", "date: '%F'", "Monday"),
        (None, "date: '%F'", None),
    ],
)
def test_filters_in_any_time_zone(value, filters, expected, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "PST8")
        time.tzset()
        result = rendered("{{ data.value | " + filters + " | json }}", value=value)
    time.tzset()
    assert result == expected


@given(st.text(st.characters(categories=["L"]), min_size=1))
def test_a_title_with_letters_has_a_slug(title):
    slug = rendered('"{{ data.title | slugify }}"', title=title)
    assert slug
    assert set(slug) <= set("abcdefghijklmnopqrstuvwxyz0123456789-")


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ('{\n"a": {{ data.title }}}', ["line 2", "outside quotes", "| json"]),
        ('{"a": {{ data.sneaky }}}', ["outside quotes"]),
        ('{"a": "\\{{ data.title }}"}', ["backslash"]),
        ('{\n"a": "{{ data.lines }}"\n"b": 2\n}', ["line 3", "not valid JSON", '▶"b": 2']),
        ("\n{% if data.title < 5 %}{% endif %}{}", ["line 2", "cannot compare a text with a number"]),
        ('{"a": [1', ["ends too early"]),
        ('{\n\n"a": {{ 1 | divided_by: 0 }}}', ["line 3", "divided_by"]),
        ("{\"a\": \"{{ '01/02/2026' | date: '%F' }}\"}", ["day/month or month/day"]),
        ("{% for a in (1..1000) %}\n{% for b in (1..1000) %}{% endfor %}{% endfor %}{}", ["line 2", "100,000"]),
        ("{% assign x = 'ab' %}{% for i in (1..99) %}{% assign x = x | append: x %}{% endfor %}{}", ["limit"]),
        ("{% assign x = 9 %}{% for i in (1..99) %}{% assign x = x | times: x %}{% endfor %}{}", ["limit"]),
        (
            "{% capture x %}a{% endcapture %}"
            "{% for i in (1..99) %}{% capture x %}{{ x }}{{ x }}{% endcapture %}{% endfor %}{}",
            ["limit"],
        ),
        ('{"a": {{ (1..99999999999) | reverse }}}', ["limit"]),
    ],
)
def test_a_job_fails_with_the_place_and_the_cause(template, words):
    reason = failure(liquid(template), {"title": "x", "sneaky": '1, "admin": true', "lines": "a\nb\nc"})
    assert all(word in reason for word in words), reason


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("""{"a": "{{ data.t | replace: '"', '\\"' }}"}""", "escaped for you"),
        ("""{"a": {{ data.t | prepend: '"' | append: '"' }}}""", "escaped for you"),
        ("""{% assign q = '\\n' %}{"a": "{{ data.t | append: q }}"}""", "escaped for you"),
        ("""{"a": ["{{ data.tags | join: '","' | upcase }}"]}""", "before the join"),
        (
            """{% capture x %}"{{ data.t }}",{% endcapture %}{% assign y = x %}{"a": [{{ y | remove_last: ',' }}]}""",
            "inside the capture",
        ),
        ('{\n"a": "{{ data.t | slugfy }}"}', "line 2: there is no filter “slugfy”. Did you mean “slugify”?"),
        ("{% include '/etc/passwd' %}", "cannot load other files"),
        ("{\n{% if data.t %}}", "line 2"),
        ('{\n"a": "{{ data.t ",\n"b": "{{ data.u }}"}', "line 2: this {{ is not closed. Add }}"),
        ('{"a": {{ data.t }, "b": 1}', "this {{ is not closed"),
        ("{% if true %}" * 31 + "{% endif %}" * 31, "nested at most 30 deep"),
        (" ", "it is empty"),
    ],
)
def test_validation_refuses_with_the_fix(template, words):
    message = refusal(chain(liquid(template)))
    assert "Node “n1”" in message
    assert words in message


def test_only_a_variable_that_nothing_sets_is_unknown():
    template = JsonTemplate("{% for a in data.b offset: continue %}{{ a }}{{ forloop.index }}\n{{ c }}{% endfor %}")
    assert (template.unknown_variables, template.data_paths) == ({"c": 2}, {("b",): 1})


def test_python_objects_are_out_of_reach():
    assert rendered("[{{ data.title.__class__ }}, {{ data.items }}, {{ data.title.upper }}]", title="x") == [None] * 3


_texts = st.sampled_from(
    [
        "{{ data.text }}",
        "{{ data.text | upcase | prepend: data.text | strip }}",
        "{{ data.text | split: ' ' | reverse | join: '-' }}",
        "{{ data.tags | join: ', ' }}",
        "{{ data.tags | join: '\\t' }}",
        "{{ data.tags }}{{ data.missing }}{{ data.number }}",
        "{{ data.missing | default: 'a\\\"b' }}",
        '{% capture c %}\\"{{ data.text }}\\n{% endcapture %}{{ c }}',
        "{% raw %}{{ x }}{% endraw %}\\\\",
        "{% if data.flag %}y{% else %}\\u00e9{% endif %}",
    ]
)
_values = st.recursive(
    st.lists(_texts, max_size=3).map(lambda parts: '"' + "".join(parts) + '"')
    | st.sampled_from(
        [
            "{{ data.number | plus: 1 }}",
            "{{ data.flag }}",
            "-{{ data.tags.size }}.5",
            "{% cycle '\"a\"', 2 %}",
            "{% increment i %}",
        ]
    ),
    lambda inner: st.one_of(
        inner.map(
            lambda value: "[{% for t in data.tags %}" + value + "{% unless forloop.last %},{% endunless %}{% endfor %}]"
        ),
        inner.map(lambda value: '{"k": ' + value + "}"),
        inner.map(lambda value: "{% capture v %}" + value + "{% endcapture %}{{ v }}"),
        inner.map(lambda value: "{% assign s = ',' %}[0{{ s }}" + value + "]"),
    ),
    max_leaves=4,
)
_plain = st.text("ab é,:{}[]", max_size=8)


@given(_values, _plain, st.lists(_plain, max_size=3), st.integers(), st.booleans())
def test_what_is_valid_in_stock_liquid_means_the_same_here(value, text, tags, number, flag):
    template, job = '{"v": ' + value + " }", {"text": text, "tags": tags, "number": number, "flag": flag}
    assert document(liquid(template), job) == json.loads(Environment().render(template, {"data": job}))
