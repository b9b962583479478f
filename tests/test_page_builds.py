"""The pages are built again when they change, and only then."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline_studio.web.server import page_builds

ROOT = Path(__file__).parents[1]


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "checkout"
    for name in ("pipeline_studio", "assets", "reflex.lock"):
        shutil.copytree(ROOT / name, folder / name, copy_function=shutil.copy)  # new file times, as in a new clone
    for name in ("rxconfig.py", ".npmrc", "bunfig.toml"):
        shutil.copy(ROOT / name, folder)
    return folder


def append(file, line):
    file.write_text(f"{file.read_text()}\n{line}\n")


def printed(checkout, call):
    program = f"from pipeline_studio.web.server.page_builds import *; print({call})"
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.check_output([sys.executable, "-c", program], cwd=checkout, env=environment, text=True).strip()


def test_a_change_that_no_page_shows_reuses_the_build(checkout):
    pages = page_builds.built_pages()
    append(checkout / "pipeline_studio/sync/__init__.py", f"FOLDER = {str(checkout)!r}")
    assert printed(checkout, "built_pages()") == str(pages)


def test_a_change_outside_the_web_code_that_a_page_shows_needs_a_new_build(checkout):
    append(checkout / "pipeline_studio/engine/nodes/__init__.py", 'NODE_TYPES["filter"].label = "Sieve"')
    digest = printed(checkout, "compile_pages(Path('compiled').resolve())")
    assert f"pages-{digest}" != page_builds.built_pages().name
    assert any("Sieve" in file.read_text() for file in (checkout / "compiled/.web").rglob("*.jsx"))
