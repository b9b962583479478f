"""A backup is a zip file of the data folder's parts. Each database in it is a snapshot, so syncs can go on."""

import os
import sqlite3
import tempfile
import zipfile
from contextlib import closing, suppress
from pathlib import Path

from pipeline_studio.common.documents import encode
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.home import home_folder
from pipeline_studio.store.database import database_location
from pipeline_studio.store.tables import now

FORMAT = 1
MANIFEST, DATABASE = "pipeline-studio-backup.json", "studio.sqlite"
KEY, UPLOADS, INDEXES = "secret.key", "uploads", "indexes"


def database_file() -> Path:
    """Found without opening it, as it may be damaged."""
    location = database_location()
    if location.drivername != "sqlite":
        raise UserError(
            "The database is not SQLite, so use pg_dump and pg_restore for it. "
            f"Copy {KEY}, {UPLOADS} and {INDEXES} in {home_folder()} as well"
        )
    return Path(str(location.database))


def back_up(target: Path) -> None:
    database, home = database_file(), home_folder()
    if not database.exists():
        raise UserError(f"There is nothing to back up, as {database} does not exist. Check PIPELINE_STUDIO_HOME")
    if target.exists() and not _is_backup(target):
        raise UserError(f"{target} exists and is not a backup, so it is left alone. Choose another name")
    try:
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as scratch:
            unfinished = Path(scratch, "unfinished")
            unfinished.touch(mode=0o600)
            _write_archive(unfinished, database, home)
            with unfinished.open("r+b") as file:
                os.fsync(file.fileno())
            unfinished.replace(target)
    except OSError as error:
        raise UserError(f"{target} cannot be written: {error.strerror}") from None


def _write_archive(file: Path, database: Path, home: Path) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, encode({"format": FORMAT, "home": str(home), "made_at": now()}))
        _add_snapshot(archive, database, DATABASE, file.parent)
        for each in (home / KEY, *home_folder(UPLOADS).glob("*/*")):
            with suppress(FileNotFoundError):  # there is no key until there is a secret
                archive.write(each, each.relative_to(home))
        for index in home_folder(INDEXES).glob("*.sqlite"):
            _add_snapshot(archive, index, f"{INDEXES}/{index.name}", file.parent)


def _add_snapshot(archive: zipfile.ZipFile, database: Path, name: str, scratch: Path) -> None:
    snapshot = scratch / "snapshot"
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True, timeout=60)) as original:
            original.execute("VACUUM INTO ?", [str(snapshot)])  # which leaves out the space of deleted rows
        require_sound(snapshot)
    except sqlite3.Error as error:
        raise UserError(f"{database} cannot be copied: {error}. No backup was written") from None
    archive.write(snapshot, name)
    snapshot.unlink()


def require_sound(database: Path) -> None:
    with closing(sqlite3.connect(database)) as connection:
        if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the database is damaged")


def _is_backup(file: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        return MANIFEST in archive.namelist()
    return False
