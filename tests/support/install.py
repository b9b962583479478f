"""Installs what the tests need beyond Python packages: real servers from conda-forge, and Chromium."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from pipeline_studio.common.file_lock import file_lock

_ROOT = Path(__file__).parents[2]
SERVICES = Path(os.environ.get("PIPELINE_STUDIO_TEST_SERVICES") or _ROOT / ".services").resolve()
SERVERS = ["caddy", "meilisearch", "opensearch", "postgresql"]
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def installed(package):
    """The folder that holds this conda-forge package, installing it first if need be."""
    prefix = SERVICES / package
    SERVICES.mkdir(parents=True, exist_ok=True)
    with file_lock(SERVICES / "lock"):
        if not (prefix / "installed").exists():
            print(f"Installing {package}", flush=True)
            _in_own_process(_install, package, prefix)
            (prefix / "installed").touch()
    return prefix


def installed_again(package, prefix):
    """The same builds in another folder. A copy would not do, as programs have their folder compiled in."""
    _in_own_process(_install_again, installed(package), prefix)
    return prefix


def _in_own_process(function, *arguments):
    """py-rattler's threads can crash Python as it exits. So it runs in a process that ends without shutting down."""
    call = f"asyncio.run(install.{function.__name__}(*sys.argv[1:]))"
    program = f"import asyncio, os, sys; from tests.support import install; {call}; os._exit(0)"
    subprocess.run([sys.executable, "-c", program, *arguments], cwd=_ROOT, check=True)


async def _install(package, prefix):
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], [package], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


async def _install_again(original, prefix):
    from rattler import PrefixRecord, install

    records = [PrefixRecord.from_path(file) for file in Path(original, "conda-meta").glob("*.json")]
    await install(records, prefix, show_progress=False)


def system_chromium():
    """The headless shell if there is one, as it needs half the processor time of the full browser."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def install_chromium():
    if not shutil.which("chromium-headless-shell") and IS_ROOT and Path("/etc/debian_version").exists():
        command = "apt-get update -qq && apt-get install -y -qq chromium-headless-shell"
        subprocess.run(command, shell=True, stdout=subprocess.DEVNULL)
    if not system_chromium():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__":
    install_chromium()
    for server in SERVERS:
        installed(server)
