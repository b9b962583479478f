"""The specialised renderer gives what python-liquid's own walk of the tree gives."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st
from liquid import DictLoader
from liquid.exceptions import LiquidError

from pipeline_studio.engine.liquid.buffers import Recorder, RenderError
from pipeline_studio.engine.liquid.environment import StudioEnvironment
from pipeline_studio.engine.liquid.specialise import specialise
from tests.support.studio import DATA, needs_data


def both_ways(source, variables, environment=None):
    """What each prints, piece by piece; None if it fails."""
    environment, results = environment or StudioEnvironment(), []
    for is_specialised in (False, True):
        template, buffer = environment.from_string(source), Recorder()
        render = specialise(template) if is_specialised else template.render_with_context
        try:
            render(template.context_class(template, globals=variables), buffer)
        except Exception:
            results.append(None)
        else:
            results.append([(type(each.value), str(each.value)) for each in buffer.getvalue().pieces])
    return results


@needs_data
def test_golden_liquid():
    compared = 0
    for case in json.loads((DATA / "liquid/golden_liquid.json").read_text())["tests"]:
        environment = StudioEnvironment(loader=DictLoader(case.get("templates", {})))
        with suppress(LiquidError, RenderError):  # it does not parse
            plain, specialised = both_ways(case["template"], case.get("data", {}), environment)
            assert plain == specialised, case["name"]
            compared += plain is not None
    assert compared > 850


names = st.sampled_from(["a", "b", "data", "size"])
keys = st.sampled_from([".a", ".b", ".size", ".first", ".last", "[0]", "[-1]", "[a]", "['a']"])
paths = st.builds(lambda root, rest: root + "".join(rest), names | st.just("data"), st.lists(keys, max_size=2))
operands = paths | st.sampled_from(
    ["1", "'a'", "nil", "true", "forloop.last", "forloop.parentloop.index", "forloop.name"]
)
filters = st.sampled_from(["", " | upcase", " | size", " | join: ','", " | json"]) | operands.map(
    " | default: {}".format
)
values = st.builds("{}{}".format, operands, filters)
conditions = operands | st.builds(
    "{} {} {}".format,
    operands,
    st.sampled_from(["==", "!=", ">", "contains", "and", "or"]),
    operands | st.just("blank"),
)
loop_options = st.sampled_from(["", "", "", " limit: 1", " offset: continue", " reversed"])


def tag(pattern, *parts):
    return st.builds(pattern.replace("<", "{{% ").replace(">", " %}}").format, *parts)


templates = st.recursive(
    st.sampled_from(["x", " ", "{% break %}", "{% continue %}", "{% increment a %}", "{% cycle 1, 2 %}"])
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
    plain, specialised = both_ways(template, {"data": {"a": a, "b": b, "list": items}})
    assert plain == specialised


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
