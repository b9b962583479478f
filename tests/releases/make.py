"""Writes this release's backup, for later releases to open: `python -m tests.releases.make`. Its jobs are invented."""

import json
import os
import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path

from pipeline_studio.services.admin import access
from pipeline_studio.services.jobs import editing, hiding
from pipeline_studio.services.sources import webhooks
from tests.support.openrouter import KEY, OpenRouter, ai
from tests.support.studio import Studio, branches, jobs, keep, liquid

SECRET, PASSWORD = "a-secret-only-for-tests", "a password only for tests"
PORT = 47_310  # saved answers name their endpoint


def post(body):
    webhooks.receive(*webhooks.admit("jobs", SECRET), json.dumps(body).encode())


def fill(studio):
    pipeline = branches(
        [keep("team", "not_equals", "legal"), liquid('{"title": "{{ data.title }}", "pay": {{ data.pay }}}')], [ai()]
    )
    destination = {"type": "builtin", "filterable": ["pay"]}
    studio.set_up(
        pipeline=pipeline, source={"type": "webhook", "secret": SECRET}, destination=destination, every_minutes=None
    )
    records = jobs(6, pay=2**70)
    records[1]["team"], records[2]["pay"] = "legal", "lots"
    post(records)
    studio.sync()
    post({"delete": ["j3"]})
    hiding.hide(1, "j4")
    editing.edit_job(1, "j0", {"title": "Job 0, corrected"})
    studio.sync()
    access.reset_password(PASSWORD)


if __name__ == "__main__":
    models = OpenRouter(PORT)
    with tempfile.TemporaryDirectory() as folder, models.running():
        os.environ.update(PIPELINE_STUDIO_HOME=f"{folder}/home", OPENROUTER_BASE_URL=models.url, OPENROUTER_API_KEY=KEY)
        fill(studio := Studio(Path(folder)))
        studio.command("backup", made := Path(folder) / "backup.zip")
        kept = Path(__file__).with_name(f"{version('pipeline-studio')}.zip")
        with zipfile.ZipFile(made) as backup, zipfile.ZipFile(kept, "w", zipfile.ZIP_DEFLATED) as copy:
            for name in backup.namelist():
                content = backup.read(name)
                copy.writestr(
                    name, content.replace(f"{folder}/home".encode(), b"/data") if ".json" in name else content
                )
