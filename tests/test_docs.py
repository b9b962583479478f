import re

import pytest

from tests.support.reference import DOCS, REGISTRIES, filled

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
