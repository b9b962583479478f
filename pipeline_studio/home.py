"""Where the data lives."""

import os
from pathlib import Path

import platformdirs


def home_folder(*parts: str) -> Path:
    """The data folder or a folder in it, made on demand and private to its owner."""
    root = Path(os.environ.get("PIPELINE_STUDIO_HOME") or platformdirs.user_data_dir("pipeline-studio"))
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = root.resolve().joinpath(*parts)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder
