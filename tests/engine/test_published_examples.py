"""Outside suites, read where they lie: Golden Liquid, and the examples in Jobo's documentation."""

import json
import re

import pytest
from liquid import DictLoader
from liquid.exceptions import LiquidError

from pipeline_studio.engine.liquid.buffers import Recorder, RenderError
from pipeline_studio.engine.liquid.environment import StudioEnvironment
from pipeline_studio.engine.liquid.work import BoundedContext
from tests.engine.running import document, runner
from tests.support.studio import DATA, branches, liquid, needs_data

JOBO_PAGE = DATA.parent / "reference" / "jobo-node-types.txt"
needs_reference = needs_data(JOBO_PAGE)


def code_blocks(language):
    return re.findall(rf"```{language} .*?\n(.*?)```", JOBO_PAGE.read_text(), re.DOTALL)


class WithPartials(BoundedContext):
    """The product refuses `render`, which asks for a context of its own."""

    def copy(self, *arguments, **named):
        plain = super().copy(*arguments, **named)
        context = WithPartials(plain.template, plain.globals)
        context.disabled_tags, context.context_depth = plain.disabled_tags, plain.context_depth
        return context


def passes(case):
    environment = StudioEnvironment(loader=DictLoader(case.get("templates", {})))
    buffer = Recorder()
    try:
        template = environment.parse(case["template"])
        template.render_with_context(WithPartials(template, case.get("data", {})), buffer)
    except LiquidError, RenderError:
        return case.get("invalid", False)
    return buffer.getvalue() in case.get("results", [case.get("result")])


@needs_data
def test_golden_liquid():
    cases = json.loads((DATA / "liquid/golden_liquid.json").read_text())["tests"]
    assert len(cases) == 1054
    assert [case["name"] for case in cases if not passes(case)] == [
        "tags, case, unexpected when token",  # its strict twin wants the error that we give
        "tags, comment, incomplete tags are not parsed",  # these two want an error for a comment's text
        "tags, comment, malformed tags are not parsed",
    ]


@needs_reference
def test_jobo_liquid_examples():
    job = {
        "id": "0123456789",
        "title": 'Software "Engineer"',
        "company": {"name": "Oakum & Tar"},
        "location": {"city": "Austin", "state": "TX"},
        "apply_url": "https://a.example/?a=1&b=2",
        "published_at": "2026-12-01T09:00:00Z",
        "tags": ["engineering"],
    }
    remap, seo = (list(document(liquid(template), job).values()) for template in code_blocks("liquid"))
    assert remap == [job["title"], "Oakum & Tar", "Austin, TX", job["apply_url"], "2026-12-01"]
    assert seo == ['Software "Engineer" at Oakum & Tar - Austin', "software-engineer-oakum-tar-01234567", True]


@needs_reference
@pytest.mark.parametrize("first", [1, 4])
def test_jobo_merge_examples(first):
    base, patch, result = code_blocks("json")[first : first + 3]
    assert runner(branches([], [liquid(patch)])).run(json.loads(base)).document == json.loads(result)
