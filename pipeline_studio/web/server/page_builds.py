"""The built pages, cached by content.

Pages can show anything that Python can import, so no list of files says what they depend on. After any change Reflex
compiles them to JSX, which takes seconds. The slow steps, npm and Vite, run only if that JSX is new.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.file_lock import file_lock

_PACKAGE = Path(__file__).resolve().parents[2]
_PROJECT = _PACKAGE / "_project" if (_PACKAGE / "_project").is_dir() else _PACKAGE.parent
_PROJECT_FILES = ("rxconfig.py", "assets", "reflex.lock", ".npmrc", "bunfig.toml")
# Of the files that Reflex writes, reflex.json holds a random id, and .asset-manifest.json the times of files.
_NOT_HASHED = {"__pycache__", "_project", "build.log", "reflex.json", ".asset-manifest.json"}
# With the second file Reflex knows that the packages are complete, and does not call npm.
_NPM_FILES = ("node_modules", "reflex.install_frontend_packages.cached")
_NODE_VERSION = 26
_KEPT = {"pages-*": 4, "code-*": 50, "npm-*": 1}


def use_built_pages() -> None:
    """Has Reflex serve the built pages. Call it before Reflex is imported."""
    os.chdir(built_pages())
    os.environ.update(
        {"REFLEX_ENV_MODE": "prod", "__REFLEX_SKIP_COMPILE": "true", "__REFLEX_MOUNT_FRONTEND_COMPILED_APP": "true"}
    )


def built_pages() -> Path:
    """A Reflex project folder with the pages of the running code."""
    cache = platformdirs.user_cache_path("pipeline-studio", ensure_exists=True)
    link = cache / f"code-{_digest([_PACKAGE, *(_PROJECT / name for name in _PROJECT_FILES)])}"
    with file_lock(cache / "lock"):
        pages = cache / link.read_text() if link.exists() else None
        if not pages or not (pages / "built").exists():
            work = cache / "work"
            pages = cache / f"pages-{compile_pages(work)}"
            if not (pages / "built").exists():
                _bundle(work, cache)
                _remove(pages)
                work.rename(pages)
            _remove(work)
            link.write_text(pages.name)
        pages.touch()
        link.touch()
        for pattern, count in _KEPT.items():
            for old in sorted(cache.glob(pattern), key=lambda each: each.stat().st_mtime)[:-count]:
                _remove(old)
    return pages


def compile_pages(folder: Path) -> str:
    """Writes the pages' JSX, styles and assets to a new folder, and returns their digest."""
    _require_node()
    _remove(folder)
    folder.mkdir()
    for name in _PROJECT_FILES:
        (shutil.copytree if (_PROJECT / name).is_dir() else shutil.copyfile)(_PROJECT / name, folder / name)
    _run_step("compile", folder, "The dashboard's pages could not be compiled")
    return _digest([folder])


def _require_node() -> None:
    """Without it, Reflex would download tools of its own."""
    node = shutil.which("node") if shutil.which("npm") else None
    version = subprocess.run([node, "--version"], capture_output=True, text=True, check=False).stdout if node else ""
    major = version.removeprefix("v").partition(".")[0]
    if not major.isdecimal() or int(major) < _NODE_VERSION:
        found = f"This machine has {version.strip()}" if version else "None was found"
        raise UserError(f"Building the dashboard needs Node.js {_NODE_VERSION} or later, with npm. {found}")


def _bundle(folder: Path, cache: Path) -> None:
    print("Building the dashboard. This takes up to a minute, and happens only when its pages change.", flush=True)
    web, saved = folder / ".web", cache / f"npm-{_digest([_PROJECT / 'reflex.lock'])}"
    if all((saved / name).exists() for name in _NPM_FILES):
        for name in _NPM_FILES:
            (saved / name).rename(web / name)
    _remove(saved)
    _run_step("bundle", folder, "The dashboard could not be built. The build needs to reach the npm registry")
    # The packages are large, so they are kept only in a checkout whose pages have changed before.
    if _PACKAGE.parent == _PROJECT and any(cache.glob("pages-*")):
        saved.mkdir()
        for name in _NPM_FILES:
            (web / name).rename(saved / name)
    _remove(web / "node_modules")
    (folder / "built").touch()


def _run_step(step: str, folder: Path, failure: str) -> None:
    log = folder / "build.log"
    with log.open("ab") as output:
        finished = subprocess.run(
            [sys.executable, "-m", "pipeline_studio.web.server.reflex_export", step],
            cwd=folder,
            env=os.environ | {"PYTHONHASHSEED": "0"},  # Reflex writes out sets, whose order must not vary
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            check=False,
        )
    if finished.returncode:
        print("\n".join(log.read_text(errors="replace").splitlines()[-8:]), file=sys.stderr)
        raise UserError(f"{failure}. Its log is {log}")


def _digest(roots: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for root in roots:
        for file in [root, *sorted(root.rglob("*"))]:
            name = file.relative_to(root)
            if file.is_file() and _NOT_HASHED.isdisjoint(name.parts):
                digest.update(str(name).encode() + file.read_bytes())
    return digest.hexdigest()[:16]


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
