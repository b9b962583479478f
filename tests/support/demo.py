"""Every first start makes the same demo, so most dashboards get a copy of one."""

import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from unittest import mock

from pipeline_studio.services.admin.demo import create_demo_once
from tests.support import databases


@contextmanager
def using_new_demo(folder):
    with mock.patch.dict(os.environ, PIPELINE_STUDIO_HOME=str(folder)):
        os.environ.pop("PIPELINE_STUDIO_DATABASE_URL", None)
        create_demo_once()
        yield
    databases.close_connections()


class DemoFolder:
    def __init__(self, folder):
        with using_new_demo(folder):
            self._folder = folder.resolve()

    def copy_to(self, home):
        """Unless the test has put something there."""
        if home.exists():
            return
        shutil.copytree(self._folder, home)
        with closing(sqlite3.connect(home / "studio.sqlite", autocommit=True)) as database:
            database.execute("UPDATE source SET settings = replace(settings, ?, ?)", (str(self._folder), str(home)))
