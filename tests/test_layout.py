"""Rules about the repository itself."""

import json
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
