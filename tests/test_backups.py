import json
import random
import shutil
import signal
import sqlite3
import zipfile
from contextlib import closing

import pytest

from pipeline_studio.services.admin import access
from pipeline_studio.services.admin.backups import MANIFEST
from pipeline_studio.services.feeds import syncing
from pipeline_studio.services.jobs import builtin_search, companies, editing
from pipeline_studio.services.sources import source_setup, uploads
from pipeline_studio.services.specs import SourceSpec
from pipeline_studio.store.database import engine
from tests.support.preloaded import forked_sync
from tests.support.servers import PASSWORD, wait_until
from tests.support.studio import chain, jobs, liquid

BUILTIN = {"type": "builtin"}


def back_up(studio):
    result = studio.command("backup", studio.folder / "backup.zip")
    assert result.exit_code == 0, result.stderr
    return studio.folder / "backup.zip"


def hang_up():
    """As a command's process does when it ends."""
    engine().dispose()


def restore(studio, file):
    hang_up()
    return studio.command("restore", file)


def indexed():
    return {each["id"]: each["title"] for each in map(json.loads, b"".join(builtin_search.download(1)).splitlines())}


def contents(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*") if "locks" not in file.parts}


def test_a_backup_moves_to_another_folder(studio, monkeypatch):
    token, file = uploads.new_upload("jobs.ndjson")
    file.write_text(json.dumps(jobs(3)))
    source_setup.save_source(None, SourceSpec(name="uploaded", type="file", upload=token))
    studio.apply(
        sources=[{"name": "posted", "type": "webhook", "secret": "a-secret-of-some-length"}],
        feeds=[{"name": "site", "source": ["uploaded", "posted"], "destination": BUILTIN}],
    )
    studio.sync()
    access.reset_password(PASSWORD)
    session, api_token = access.log_in(PASSWORD), access.create_token("ci")
    file = back_up(studio)
    assert file.stat().st_mode & 0o077 == 0
    shutil.rmtree(studio.folder / "home")

    monkeypatch.setenv("PIPELINE_STUDIO_HOME", str(studio.folder / "elsewhere"))
    result = studio.command("restore", file)
    assert (result.exit_code, "What it replaced" in result.stderr) == (0, False)
    assert len(indexed()) == 3
    assert studio.sync().pick("status", "read", "written") == ("succeeded", 3, 3)
    assert (access.is_valid("session", session), access.is_valid("token", api_token)) == (False, True)
    assert access.log_in(PASSWORD)


def test_a_destination_that_moved_on_converges(studio, meilisearch, index):
    def titles():
        return {each["id"]: each["title"] for each in meilisearch.documents(index)}

    studio.set_up(jobs(20), destination=meilisearch.settings(index))
    studio.sync()
    file = back_up(studio)
    studio.write_jobs([*jobs(19, title="Later"), *jobs(1, start=99)])
    studio.sync()
    assert restore(studio, file).exit_code == 0

    studio.write_jobs(jobs(20))  # just what the restored ledger believes to be there
    assert studio.sync()["written"] == 20
    wanted = {each["id"]: each["title"] for each in jobs(20)}
    assert titles() == wanted | {"j99": "Job 99"}  # the leftover that the docs name
    assert studio.sync("--rebuild")["status"] == "held"
    studio.sync("--allow-removals")
    assert titles() == wanted


def test_a_backup_during_a_sync(studio):
    slow = liquid("{% for i in (1..30) %}{% assign x = i | plus: 1 %}{% endfor %}{{ data }}")
    studio.set_up(jobs(15_000), chain(slow), destination=BUILTIN)
    with forked_sync() as sync:
        wait_until(indexed)
        sync.send_signal(signal.SIGSTOP)  # wherever it is, or it might end first
        try:
            file = back_up(studio)
            assert "A server or sync is using" in restore(studio, file).stderr
        finally:
            sync.send_signal(signal.SIGCONT)
    assert sync.returncode == 0

    with zipfile.ZipFile(file) as archive:  # as if the sync had ended between the two snapshots
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["indexes/site.sqlite"] = (studio.folder / "home/indexes/site.sqlite").read_bytes()
    rewrite(file, parts)
    assert restore(studio, file).exit_code == 0
    assert 0 < len(indexed()) < 15_000
    studio.write_jobs(jobs(100))
    studio.sync("--allow-removals")
    assert indexed() == {each["id"]: each["title"] for each in jobs(100)}


def rewrite(file, parts):
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("fault", ["cut", "flipped", "bad database", "no database", "newer format", "newer tables"])
def test_a_bad_backup_changes_nothing(studio, fault):
    studio.set_up(jobs(3), destination=BUILTIN)
    studio.sync()
    file = back_up(studio)
    whole = file.read_bytes()
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    if fault == "bad database":
        parts["studio.sqlite"] = parts["studio.sqlite"][:40_000]
    elif fault == "no database":
        del parts["studio.sqlite"]
    elif fault == "newer format":
        parts[MANIFEST] = json.dumps(json.loads(parts[MANIFEST]) | {"format": 2})
    elif fault == "newer tables":
        (copy := studio.folder / "copy.sqlite").write_bytes(parts["studio.sqlite"])
        with closing(sqlite3.connect(copy)) as connection, connection:
            connection.execute("UPDATE alembic_version SET version_num = '9999'")
        parts["studio.sqlite"] = copy.read_bytes()
    rewrite(file, parts)
    if fault in ("cut", "flipped"):
        file.write_bytes(whole[:2000] if fault == "cut" else whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:])
    hang_up()
    before = contents(studio.folder / "home")
    result = studio.command("restore", file)
    assert (result.exit_code, contents(studio.folder / "home")) == (2, before)
    assert ("it was written by a newer" if "newer" in fault else "it is damaged") in result.stderr


def test_a_damaged_database_is_not_backed_up_but_can_be_replaced(studio):
    studio.set_up(jobs(3))
    file = back_up(studio)
    hang_up()
    (studio.folder / "home/studio.sqlite").write_text("damaged " * 100)
    assert "No backup was written" in studio.command("backup", file).stderr
    assert studio.command("restore", file).exit_code == 0
    assert studio.sync()["written"] == 3
    assert next(studio.folder.glob("home/before-restore-*/studio.sqlite")).read_text().startswith("damaged")


def test_backup_refusals(studio, monkeypatch):
    assert "nothing to back up" in studio.command("backup", studio.folder / "backup.zip").stderr
    studio.set_up(jobs(1))
    assert "is not a backup, so it is left alone" in studio.command("backup", studio.jobs_file).stderr
    assert "No such file or directory" in studio.command("backup", studio.folder / "no/backup.zip").stderr
    monkeypatch.setenv("PIPELINE_STUDIO_DATABASE_URL", "postgresql://studio:hush@127.0.0.1/studio")
    assert "pg_dump" in studio.command("backup", studio.folder / "backup.zip").stderr


def test_a_restore_revives_no_password_and_no_token(studio):
    studio.set_up(jobs(1))
    access.reset_password(PASSWORD)
    kept, revoked = access.create_token("kept"), access.create_token("revoked")
    file = back_up(studio)
    access.reset_password("another password")
    access.revoke_token("revoked")
    later = access.create_token("later")
    assert "stay as they were" in restore(studio, file).stderr
    assert [access.is_valid("token", each) for each in (kept, revoked, later)] == [True, False, True]
    assert access.log_in("another password")
    with pytest.raises(access.WrongPassword):
        access.log_in(PASSWORD)

    hang_up()
    (studio.folder / "home/studio.sqlite").write_text("damaged " * 100)
    assert "set and create them again" in restore(studio, file).stderr
    assert (access.has_password(), access.list_tokens()) == (False, [])


@pytest.mark.parametrize("how", ["they leave the source", "all is deleted"])
def test_deleted_jobs_stay_in_no_file(studio, how):
    chance = random.Random(1)
    records = [job | {"description": f"{chance.randbytes(2000).hex()}"} for job in jobs(3_000)]
    studio.set_up(records, destination=BUILTIN)
    studio.sync()
    if how == "all is deleted":
        syncing.delete_feed(1)
        source_setup.delete_source(1)
    else:
        studio.write_jobs(records[:1])
        studio.sync("--allow-removals")
    with zipfile.ZipFile(back_up(studio)) as archive:
        backed_up = b"".join(map(archive.read, archive.namelist()))
    on_disk = b"".join(filter(None, contents(studio.folder / "home").values()))
    for stored in (on_disk, backed_up):
        assert len(stored) < 3_000_000  # the descriptions alone took 12 MB in each of three places
        assert not any(job["description"][100:130].encode() in stored for job in records[1::50])


def test_edits_are_in_backups(studio):
    studio.set_up([*jobs(2), *jobs(1, start=2, company="Borel")], destination=BUILTIN)
    studio.sync()
    editing.edit_job(1, "j0", {"title": "Chef"})
    companies.put_company("Borel", is_blocked=True)
    file = back_up(studio)
    editing.undo_edits(1, "j0")
    companies.put_company("Borel", is_blocked=False)
    assert restore(studio, file).exit_code == 0
    studio.sync()
    assert indexed() == {"j0": "Chef", "j1": "Job 1"}
