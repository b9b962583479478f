"""Outside suites, read where they lie: Golden Liquid, and the examples in Jobo's documentation."""

import json
import re

import pytest
from liquid import DictLoader
from liquid.exceptions import LiquidError

from pipeline_studio.engine.liquid.buffers import RenderError
from pipeline_studio.engine.liquid.environment import StudioEnvironment
from tests.engine.running import document, runner
from tests.support.studio import DATA, branches, liquid, needs_data

JOBO_PAGE = DATA.parent / "reference" / "jobo-node-types.txt"
needs_reference = needs_data(JOBO_PAGE)


def code_blocks(language):
    return re.findall(rf"```{language} .*?\n(.*?)```", JOBO_PAGE.read_text(), re.DOTALL)


def passes(case):
    environment = StudioEnvironment(loader=DictLoader(case.get("templates", {})))
    try:
        text = environment.from_string(case["template"]).render(**case.get("data", {}))
    except LiquidError, RenderError:
        return case.get("invalid", False)
    return text in case.get("results", [case.get("result")])


@needs_data
def test_golden_liquid():
    cases = json.loads((DATA / "liquid/golden_liquid.json").read_text())["tests"]
    assert len(cases) == 1054
    # Both want an error for a template that python-liquid's parser tolerates.
    assert [case["name"] for case in cases if not passes(case)] == [
        "tags, case, unexpected when token, strict2",
        "tags, comment, incomplete tags are not parsed",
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
