"""Installs what the tests need beyond Python packages: real servers from conda-forge, and Chromium."""

import asyncio
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

SERVICES = Path(os.environ.get("PIPELINE_STUDIO_TEST_SERVICES") or Path(__file__).parents[2] / ".services")
SERVERS = ["caddy", "meilisearch", "opensearch", "postgresql"]
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def installed(package):
    """The folder that holds this conda-forge package, installing it first if need be."""
    prefix = SERVICES / package
    SERVICES.mkdir(parents=True, exist_ok=True)
    with FileLock(SERVICES / "lock"):
        if not (prefix / "installed").exists():
            _run(_install(package))
    return prefix


def installed_again(package, prefix):
    """The same builds in another folder. A copy would not do, as programs have their folder compiled in."""
    from rattler import PrefixRecord, install

    records = [PrefixRecord.from_path(file) for file in (installed(package) / "conda-meta").glob("*.json")]
    _run(install(records, prefix, show_progress=False))
    return prefix


def _run(coroutine):
    with ThreadPoolExecutor() as thread:  # Playwright may have an event loop running in this one
        thread.submit(asyncio.run, coroutine).result()


async def _install(package):
    from rattler import VirtualPackage, install, solve

    print(f"Installing {package}", flush=True)
    records = await solve(["conda-forge"], [package], virtual_packages=VirtualPackage.detect())
    await install(records, SERVICES / package, show_progress=False)
    (SERVICES / package / "installed").touch()


def system_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def install_chromium():
    if not system_chromium() and IS_ROOT and Path("/etc/debian_version").exists():
        subprocess.run("apt-get update -qq && apt-get install -y -qq chromium", shell=True, stdout=subprocess.DEVNULL)
    if not system_chromium():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__":
    install_chromium()
    for server in SERVERS:
        installed(server)
