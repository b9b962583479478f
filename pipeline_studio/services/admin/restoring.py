"""Restoring a backup. It is unpacked, checked and adapted beside the data, which is touched only after that."""

import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy.exc import DatabaseError

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.home import home_folder, using_home
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.destinations.builtin import BuiltinDestination
from pipeline_studio.services.admin import access
from pipeline_studio.services.admin.backups import (
    DATABASE,
    FORMAT,
    INDEXES,
    KEY,
    MANIFEST,
    UPLOADS,
    database_file,
    require_sound,
)
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.store import catalog
from pipeline_studio.store.database import engine, writing
from pipeline_studio.store.database.upgrade import opening_lock
from pipeline_studio.store.tables import Feed, SourceRow, now
from pipeline_studio.sync.deliver.existing_documents import drop_unknown
from pipeline_studio.sync.deliver.rebuild import drop_state
from pipeline_studio.sync.plan import Plan


class _Manifest(BaseModel):
    format: int
    home: Path
    made_at: datetime


class Restored(NamedTuple):
    made_at: datetime
    access: str  # which password and tokens now hold
    former_data: Path | None


def restore(backup: Path) -> Restored:
    database, home = database_file(), home_folder()
    with opening_lock(), tempfile.TemporaryDirectory(prefix="restoring-", dir=home) as scratch:
        _require_unused(database)
        unpacked = Path(scratch)
        try:
            manifest = _unpack(backup, unpacked)
            with using_home(unpacked):  # opening its database migrates an older one, and refuses a newer one
                _adapt(manifest.home, home)
            access_note = _keep_current_access(database, unpacked / DATABASE)
            return Restored(manifest.made_at, access_note, _swap(unpacked, database, home))
        except zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, sqlite3.Error, DatabaseError:
            reason = "it is damaged, or is not a backup"
        except UserError as error:
            reason = str(error).replace(str(unpacked / DATABASE), "it")
        except OSError as error:
            reason = str(error)
    raise UserError(f"{backup} cannot be restored: {reason}. Nothing was changed")


def _require_unused(database: Path) -> None:
    """In WAL mode every connection holds a shared lock, and a server or sync keeps one open."""
    if not database.exists():
        return
    try:
        with closing(sqlite3.connect(database, timeout=1)) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):  # a damaged database is the very thing to replace
            raise UserError(f"A server or sync is using {database}. Stop it, then restore again") from None


def _unpack(backup: Path, folder: Path) -> _Manifest:
    with zipfile.ZipFile(backup) as archive:
        manifest = _Manifest.model_validate_json(archive.read(MANIFEST))
        if manifest.format != FORMAT:
            raise UserError("it was written by a newer Pipeline Studio. Upgrade this one to open it")
        parts = [name for name in archive.namelist() if name == KEY or name.startswith((f"{UPLOADS}/", f"{INDEXES}/"))]
        for name in (DATABASE, *parts):
            Path(archive.extract(name, folder)).chmod(0o600)
    for database in (folder / DATABASE, *folder.glob(f"{INDEXES}/*.sqlite")):
        require_sound(database)
    return manifest


def _adapt(former_home: Path, home: Path) -> None:
    def moved(text: str) -> str:
        path = Path(text)
        is_ours = any(path.is_relative_to(former_home / part) for part in (UPLOADS, "exports"))
        return str(home / path.relative_to(former_home)) if is_ours else text

    with writing() as session:
        access.end_sessions(session)
        for source in catalog.every(session, SourceRow):
            if SOURCE_TYPES[source.type].takes_upload:
                source.settings = source.settings | {"path": moved(source.settings["path"])}
        for feed in catalog.every(session, Feed):
            feed.generation += 1  # the destination may have moved on, so the ledger's hashes prove nothing
            drop_state(session, feed)  # a rebuild may have ended since: its "fresh" index could be the live one
            if DESTINATION_TYPES[feed.destination_type].writes_files:
                feed.destination = feed.destination | {"path": moved(feed.destination["path"])}
                feed.address, feed.ledger_address = moved(feed.address), moved(feed.ledger_address)
        feeds = catalog.every(session, Feed)
        plans = [Plan.of(session, feed) for feed in feeds if DESTINATION_TYPES[feed.destination_type].is_built_in]
    for plan in plans:  # an index is copied after the ledger, so a running sync may have added to it
        with closing(BuiltinDestination.model_validate(plan.feed.destination).connect()) as index:
            drop_unknown(plan.ledger, index)
    engine().dispose()  # the last connection to close folds the WAL into the file


def _keep_current_access(current: Path, restored: Path) -> str:
    """The backup's password may have been changed since, and its tokens revoked."""
    if not current.exists():
        return "The password and API tokens are those of that time."
    columns, query = "kind, name, digest, created_at, used_at", "SELECT value FROM setting WHERE name = 'password'"
    with closing(sqlite3.connect(restored)) as new, new:
        new.execute("DELETE FROM credential")
        try:
            with closing(sqlite3.connect(current)) as old:
                tokens = old.execute(f"SELECT {columns} FROM credential WHERE kind = 'token' ORDER BY id").fetchall()
                password = old.execute(query).fetchone()
        except sqlite3.DatabaseError:
            new.execute("DELETE FROM setting WHERE name = 'password'")
            return "The damaged database's password and API tokens cannot be read, so set and create them again."
        new.executemany(f"INSERT INTO credential ({columns}) VALUES (?, ?, ?, ?, ?)", tokens)
        if not password:
            return "The password is that of that time. Only the API tokens that this data folder had go on working."
        new.execute("INSERT OR REPLACE INTO setting (name, value) VALUES ('password', ?)", password)
    return "The password and API tokens stay as they were before the restore."


def _swap(unpacked: Path, database: Path, home: Path) -> Path | None:
    """Returns the folder that holds what was replaced, if anything was."""
    places = {DATABASE + suffix: Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm")}
    places |= {name: home / name for name in (KEY, UPLOADS, INDEXES)}
    aside = Path(tempfile.mkdtemp(prefix=f"before-restore-{now():%Y%m%d-%H%M%S}-", dir=home))
    outward = [(place, aside / name) for name, place in places.items() if place.exists()]
    inward = [(unpacked / name, place) for name, place in places.items() if (unpacked / name).exists()]
    done = []
    try:
        for origin, target in outward + inward:
            shutil.move(origin, target)
            done.append((origin, target))
    except BaseException:
        for origin, target in reversed(done):
            shutil.move(target, origin)
        raise
    finally:
        if not any(aside.iterdir()):
            aside.rmdir()
    return aside if outward else None
