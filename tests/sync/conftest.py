import pytest


@pytest.fixture(autouse=True)
def on_each_database(database):
    """Every test here runs on SQLite and on PostgreSQL."""
