"""Rules about the repository itself."""

import json
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_frontend_is_checked_against_the_package_versions_that_it_is_built_with():
    built = json.loads((ROOT / "reflex.lock/package.json").read_text())
    checked = json.loads((ROOT / "tools/frontend/package.json").read_text())["dependencies"]
    assert checked == {name: (built["dependencies"] | built["devDependencies"]).get(name) for name in checked}


@pytest.mark.parametrize("folder", ["reflex.lock", "tools/frontend"])
def test_npm_lock_files_name_no_registry(folder):
    packages = json.loads((ROOT / folder / "package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []


def test_no_folder_of_the_product_has_more_than_16_modules():
    modules = (
        file
        for file in (ROOT / "pipeline_studio").rglob("*")
        if file.suffix in (".py", ".ts", ".tsx") and file.stem != "__init__" and "migrations" not in file.parts
    )
    counts = Counter(str(file.parent.relative_to(ROOT)) for file in modules)
    assert counts
    assert {folder: count for folder, count in counts.items() if count > 16} == {}


def test_no_two_tests_have_one_id(request):
    """Of such tests, pytest-xdist would run only one, and report no other."""
    counts = Counter(item.nodeid for item in request.session.items)
    assert [name for name, count in counts.items() if count > 1] == []
