"""The manual's shell examples, run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from pipeline_studio.store.database import engine
from tests.support.install import installed
from tests.support.reference import DOCS


def run(script, folder, **variables):
    tools = [
        Path(sys.executable).parent,
        *(installed(each) / "bin" for each in ("curl", "jq") if not shutil.which(each)),
    ]
    environment = os.environ | variables | {"PATH": os.pathsep.join([*map(str, tools), os.environ["PATH"]])}
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def examples(page, heading=""):
    section = (DOCS / page).read_text("utf-8").partition(f"## {heading}\n")[2].partition("\n## ")[0]
    script = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))
    assert script
    return script


def test_the_api_example(server):
    script = examples("api.md", "An example")
    printed = run(script, server.folder, STUDIO=server.url)
    assert [each in printed for each in re.findall(r"^# (.*)", script, re.MULTILINE)] == [True] * 3


def test_the_monitoring_example(server):
    printed = run(examples("deployment.md", "Health and metrics").replace(":3000", f":{server.port}"), server.folder)
    assert '{"status":"ok"}' in printed
    assert 'pipeline_studio_feed_last_sync_jobs{feed="Demo",outcome="written"} 200.0' in printed


def test_the_backup_and_git_examples(studio):
    studio.set_up([{"id": 1}])
    assert "feed site: unchanged" in run(examples("commands.md", "Keeping the set-up in git"), studio.folder)
    engine().dispose()
    run(examples("deployment.md", "Backup and restore"), studio.folder)
    assert list(studio.folder.glob("home/before-restore-*"))


def test_restore_refuses_while_the_server_runs(server, studio):
    assert studio.command("backup", studio.folder / "backup.zip").exit_code == 0
    assert "A server or sync is using" in studio.command("restore", studio.folder / "backup.zip").stderr
    assert server.http.get("/api/v1/feeds").is_success
