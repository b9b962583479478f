import re
import shutil
import subprocess
import sys

import pytest

from tests.engine.running import document
from tests.support.reference import DOCS, REGISTRIES, filled
from tests.support.studio import chain, liquid

PAGES = sorted(DOCS.glob("*.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_settings_tables_are_current(page):
    assert page.read_text("utf-8") == filled(page), "run: python -m tests.support.reference"


def test_every_type_has_its_table():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    types = [f"{kind} {name}" for kind, registry in REGISTRIES.items() for name in registry]
    assert [each for each in types if f"<!-- settings: {each} -->" not in text] == []


def test_the_example_file_applies(studio, monkeypatch):
    monkeypatch.setenv("MEILI_KEY", "key")
    file = studio.folder / "example.yaml"
    file.write_text(re.search(r"```yaml\n(.*?)```", (DOCS / "commands.md").read_text("utf-8"), re.DOTALL)[1])
    assert studio.command("apply", file).stdout.endswith("feed site: created\n")


def test_the_example_node_needs_only_its_module(studio):
    package = studio.folder / "pipeline_studio"
    shutil.copytree(DOCS.parent / package.name, package)
    module = re.search(r"```python\n(.*?)```", (DOCS / "development.md").read_text("utf-8"), re.DOTALL)[1]
    (package / "engine/nodes/stamp.py").write_text(module)
    studio.write_jobs([{"id": 1}])

    def python(*words):
        return subprocess.run([sys.executable, *words], cwd=studio.folder, capture_output=True, check=True).stdout

    project = studio.write_project(pipelines=[chain(("stamp", {"text": "hot"}))])
    assert python("-m", "pipeline_studio", "run", project, studio.jobs_file) == b'{"id":1,"stamp":"hot"}\n'
    assert b"Adds a fixed label" in python(
        "-c", "from pipeline_studio.services.pipelines.node_types import *; print(node_types())"
    )


@pytest.mark.parametrize("page", [*PAGES, DOCS.parent / "README.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_liquid_table_is_true():
    job = {"title": 'A "B"', "tags": ["x", "y"], "company": {"name": "Oakum"}}
    first_cells = re.findall(
        r"^\| (`[^\n]*?`) \|", (DOCS / "liquid.md").read_text("utf-8").partition("\n## ")[0], re.MULTILINE
    )
    templates = [
        each.replace("\\|", "|") for cell in first_cells for each in re.findall("`(.*?)`", cell) if "…" not in each
    ]
    results = [document(liquid(f'{{"v": {each} }}'), job)["v"] for each in templates]
    assert results == [job["title"], job["tags"], job["company"], None, job["title"], job["tags"]]
