"""The specialised renderer gives what python-liquid's own walk of the tree gives."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from liquid import DictLoader, Template
from liquid.exceptions import LiquidError

from pipeline_studio.common.errors import JobError
from pipeline_studio.engine.liquid.buffers import JsonBuffer, Recorder, RenderError
from pipeline_studio.engine.liquid.environment import StudioEnvironment
from pipeline_studio.engine.liquid.specialise import specialise
from pipeline_studio.engine.liquid.template import JsonTemplate
from pipeline_studio.engine.liquid.work import BoundedContext
from pipeline_studio.services.admin.sample_jobs import sample_jobs
from pipeline_studio.services.pipelines.starters import starters
from pipeline_studio.store.tables import now
from tests.support.studio import DATA, needs_data


def printed(render, template, variables, buffer):
    """None if it fails."""
    try:
        render(BoundedContext(template, variables), buffer)
    except Exception:
        return None
    if isinstance(buffer, JsonBuffer):
        return bytes(buffer.text), buffer.state
    return [(type(each.value), str(each.value)) for each in buffer.getvalue().pieces]


def both_ways(source, variables, environment=None, buffer=Recorder):
    """What the plain tree prints, and what the function does."""
    plain, changed = ((environment or StudioEnvironment()).parse(source) for _ in range(2))
    function = specialise(changed, into_json=buffer is JsonBuffer)
    return printed(plain.render_with_context, plain, variables, buffer()), printed(
        function, changed, variables, buffer()
    )


@needs_data
def test_golden_liquid():
    compared = 0
    for case in json.loads((DATA / "liquid/golden_liquid.json").read_text())["tests"]:
        environment = StudioEnvironment(loader=DictLoader(case.get("templates", {})))
        with suppress(LiquidError, RenderError):  # it does not parse
            plain, specialised = both_ways(case["template"], case.get("data", {}), environment)
            assert plain == specialised, case["name"]
            as_json = both_ways(f'"{case["template"]}', case.get("data", {}), environment, JsonBuffer)
            assert as_json[0] == as_json[1], case["name"]
            compared += plain is not None
    assert compared > 850


names = st.sampled_from(["a", "b", "data", "size"])
keys = st.sampled_from([".a", ".b", ".size", ".first", ".last", "[0]", "[-1]", "[a]", "['a']"])
paths = st.builds(lambda root, rest: root + "".join(rest), names | st.just("data"), st.lists(keys, max_size=2))
operands = paths | st.sampled_from(
    ["1", "'a'", "'\"'", "nil", "true", "forloop.last", "forloop.parentloop.index", "forloop.name"]
)
filters = st.sampled_from(
    ["", " | upcase", " | size", " | join: ','", " | json", " | json_escape", " | default: 1, allow_false: true"]
) | operands.map(" | default: {}".format)
values = st.builds("{}{}".format, operands, filters)
conditions = operands | st.builds(
    "{} {} {}".format,
    operands,
    st.sampled_from(["==", "!=", ">", "<", ">=", "<=", "contains", "and", "or"]),
    operands | st.just("blank"),
)
loop_options = st.sampled_from(["", "", "", " limit: 1", " limit: a reversed", " offset: continue", " reversed"])


def tag(pattern, *parts):
    return st.builds(pattern.replace("<", "{{% ").replace(">", " %}}").format, *parts)


templates = st.recursive(
    st.sampled_from(["x", " ", '"', "\\", "{% break %}", "{% continue %}", "{% increment a %}", "{% cycle 1, 2 %}"])
    | tag("{{{{ {} }}}}", values)
    | tag("<assign {} = {}>", names, values),
    lambda inner: st.one_of(
        tag("{}{}{}", inner, inner, inner),
        tag("<if {}>{}<elsif {}>{}<else>{}<endif>", conditions, inner, conditions, inner, inner),
        tag("<unless {}>{}<endunless>", conditions, inner),
        tag("<for {} in {}{}>{}<else>{}<endfor>", names, paths | st.just("(1..2)"), loop_options, inner, inner),
        tag("<for {} in data.list>{}<endfor>", names, inner),
        tag("<capture {}>{}<endcapture>{}", names, inner, inner),
        tag("<case {}><when {}>{}<else>{}<endcase>", operands, operands, inner, inner),
        tag(
            "<case {}><else>{}<when {}, {}>{}<when blank>{}<endcase>", operands, inner, operands, operands, inner, inner
        ),
        tag("<tablerow {} in data.list>{}<endtablerow>", names, inner),
    ),
    max_leaves=8,
)
data = st.recursive(
    st.sampled_from([None, True, False, 0, 1, "", "a", "ab"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b", "size"]), inner),
    max_leaves=5,
)


@settings(max_examples=600)
@given(templates, data, data, st.lists(data, max_size=3))
def test_any_template(template, a, b, items):
    for start, buffer in (("", Recorder), ("", JsonBuffer), ('"', JsonBuffer)):
        plain, specialised = both_ways(start + template, {"data": {"a": a, "b": b, "list": items}}, buffer=buffer)
        assert plain == specialised


@pytest.mark.parametrize(
    "source",
    [
        "{% for a in data.list %}" * 25 + "{{ a }}" + "{% endfor %}" * 25,
        "{{ data.list[0]" + " | upcase" * 300 + " }}",
        "{{ data" + ".a" * 300 + " }}",
        "{% if data.a %}" + "{% elsif data.b %}" * 3_000 + "{% else %}{{ data.list }}{% endif %}",
        "{{ data.list }}" * 5_000,
    ],
    ids=["loops", "filters", "keys", "branches", "outputs"],
)
def test_a_template_that_is_too_much_for_python_still_renders(source):
    plain, specialised = both_ways(source, {"data": {"list": ["x"]}})
    assert plain == specialised is not None


def test_a_templates_text_is_never_code():
    source = """{% assign a = "'); raise SystemExit #" %}{{ a }}{{ data["{x}\n)"] | default: a, allow_false: a }}"""
    plain, specialised = both_ways(source, {"data": {}})
    assert plain == specialised is not None


markup = st.lists(
    st.sampled_from(
        [
            "<p>",
            "</p>",
            "<b>",
            "<b>" * 15,
            "<br>" * 94,
            "word",
            " ",
            "&am",
            "p;",
            "&nbsp;",
            "<",
            ">",
            '<a b="',
            '"',
            "<script>",
            "</script>",
            "<!--",
            "-->",
        ]
    ),
    max_size=40,
).map("".join)


@settings(max_examples=400)
@given(
    markup,
    st.sampled_from(["strip_html", "plain_text"]),
    st.sampled_from(["truncate_words: {}", "truncate: {}", "truncate: {}, ''", "slice: 1, {}", "slice: {}"]),
    st.integers(-2, 9),
)
def test_an_excerpt_is_that_of_the_whole_text(html, maker, cutter, count):
    plain, specialised = both_ways(f"{{{{ html | {maker} | {cutter.format(count)} }}}}", {"html": html})
    assert plain == specialised is not None


def test_the_output_limit_holds_for_a_templates_own_text():
    repeating = "{% case 1 %}{% when " + ", ".join("1" * 30) + " %}"  # it renders once for each option
    assert both_ways(repeating * 2 + "x" * 30_000 + "{% endcase %}" * 2, {}, buffer=JsonBuffer) == (None, None)


def liquid_templates(starter):
    return [node.config["template"] for node in starter.graph.nodes if node.type == "liquid"]


@pytest.mark.parametrize("starter", [name for name, each in starters().items() if liquid_templates(each)])
def test_a_valid_template_never_falls_back_to_the_plain_tree(starter, monkeypatch):
    """The fallback gives the same results, so nothing else would notice a compiler that broke."""
    monkeypatch.setattr(JsonTemplate, "render_plainly", lambda *_: pytest.fail("it fell back after an error"))
    monkeypatch.setattr(Template, "render_with_context", lambda *_: pytest.fail("it was not compiled"))
    for template in map(JsonTemplate, liquid_templates(starters()[starter])):
        for job in sample_jobs(now()):
            assert isinstance(template.render(job), dict)


def test_a_bug_in_the_compiler_is_logged_once_and_loses_no_job(caplog):
    template = JsonTemplate('{"a": "{{ data.a }}"}')
    template._specialised = lambda *_: 1 / 0
    assert [template.render({"a": "x"}) for _ in range(2)] == [{"a": "x"}] * 2
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]


def test_an_error_in_a_template_has_its_line_and_is_not_logged(caplog):
    with pytest.raises(JobError) as error:
        JsonTemplate('{\n"a": {{ data.a }}}').render({"a": "x"})
    assert (error.value.line, caplog.records) == (2, [])
