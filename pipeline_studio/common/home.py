"""Where the data lives."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import platformdirs

from pipeline_studio.common.errors import UserError

_override: ContextVar[Path | None] = ContextVar("home", default=None)
home_override = _override.get


@contextmanager
def using_home(folder: Path) -> Iterator[None]:
    """Work on another data folder and its database, in this thread only."""
    token = _override.set(folder)
    try:
        yield
    finally:
        _override.reset(token)


def home_folder(*parts: str) -> Path:
    """The data folder or a folder in it, made on demand and private to its owner."""
    chosen = home_override() or os.environ.get("PIPELINE_STUDIO_HOME")
    root = Path(chosen or platformdirs.user_data_dir("pipeline-studio"))
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        mode = root.stat().st_mode
        if mode & stat.S_ISVTX:  # such as /tmp, which must stay open to everyone
            raise _unusable(root, "it is shared between users")
        if mode & 0o077:
            root.chmod(0o700)
    except OSError as error:
        raise _unusable(root, error.strerror) from None
    folder = root.resolve().joinpath(*parts)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def _unusable(root: Path, reason: str | None) -> UserError:
    return UserError(
        f"{root} cannot be a private data folder: {reason}. Set PIPELINE_STUDIO_HOME to a folder of your own"
    )
