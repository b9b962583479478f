"""What each release stored opens whole, in place or restored."""

import zipfile
from pathlib import Path

import pytest
from sqlalchemy import select

from pipeline_studio.services.feeds import feed_status
from pipeline_studio.services.jobs import lookup, story
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import JOBS
from tests.releases.make import PORT, post


@pytest.mark.parametrize("is_restored", [False, True], ids=["in place", "restored"])
@pytest.mark.parametrize("backup", sorted(Path(__file__).parent.glob("*.zip")), ids=lambda file: file.stem)
def test_a_release_opens(studio, backup, is_restored, monkeypatch):
    monkeypatch.setenv("OPENROUTER_BASE_URL", f"http://127.0.0.1:{PORT}/api/v1")  # with no key, so no call is made
    if is_restored:
        assert studio.command("restore", backup).exit_code == 0
    else:
        with zipfile.ZipFile(backup) as archive:
            archive.extractall(studio.folder / "home")
    assert [run.status for run in feed_status.get_feed(1, runs=5).runs] == ["succeeded", "partial"]
    with reading() as session:
        assert {len(each) for each in session.connection().scalars(select(JOBS.c.raw_hash))} == {16}
    assert studio.sync().pick("written", "ai_calls") == (2 * is_restored, 0)
    states = {each.key: each.state for each in lookup.find(1, "job")}
    assert states == {
        "j0": "written",
        "j1": "filtered",
        "j2": "failed",
        "j3": "removed",
        "j4": "hidden",
        "j5": "written",
    }
    document = story.written_document(1, "j0")
    assert (document["title"], document["pay"]) == ("Job 0" if backup.stem < "0.2" else "Job 0, corrected", 2**70)

    post({"delete": ["j5"]})  # its secret still opens
    assert studio.sync()["removed"] == 1
    assert studio.sync("--full").pick("written", "ai_cached") == (1, 1)
    exported = studio.command("export").stdout
    assert "filterable" in exported

    file = studio.folder / "raised.yaml"
    file.write_text(exported.replace("model: vendor/plain", "model: vendor/plain\n          maxTokens: 9000"), "utf-8")
    assert "maxTokens" in studio.command("apply", file).stdout
    assert studio.sync("--full").pick("written", "ai_cached") == (1, 1)
