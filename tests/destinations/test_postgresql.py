"""Against a real PostgreSQL."""

import random
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from pipeline_studio.common.errors import StopSync, TryAgain
from pipeline_studio.destinations.postgresql.job_table import COLUMNS
from tests.destinations.targets import THEIRS, configured, only
from tests.support.reference import DOCS
from tests.support.servers import POSTGRES_PASSWORD, PostgreSQL
from tests.support.studio import jobs


@pytest.fixture
def row_for(studio, postgresql, index):
    def row_for(job):
        studio.set_up([job], destination=postgresql.settings(index))
        assert studio.sync().pick("status", "written") == ("succeeded", 1)
        (row,) = postgresql.do(f"SELECT * FROM {index}")
        return {name: value for name, value in row.items() if value is not None and name != "synced_at"}

    return row_for


def test_the_job_shape_has_columns_and_nothing_is_lost(row_for):
    lyon = {"city": "Lyon", "state": None, "country": "FR"}
    job = {
        "id": "007",
        "company": {"name": "Oakum & Tar"},
        "location": lyon,
        "locations": [lyon],
        "published_at": "2026-01-02T03:04:05Z",
        "tags": ["a,b", 'c"}', "NULL"],
        "is_remote": False,
        "compensation": {"min": 17.1, "max": 0},
        "extra": {"n": 2**70, "path": "\\u0000"},
    }
    assert row_for(job) == {
        "job_key": "007",
        "id": "007",
        "company_name": "Oakum & Tar",
        "location_city": "Lyon",
        "location_country": "FR",
        "locations": [lyon],
        "published_at": datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC),
        "tags": job["tags"],
        "is_remote": False,
        "compensation_min": Decimal("17.1"),
        "compensation_max": 0,
        "document": job,
    }


def test_spreadsheet_text_is_read_as_it_is_meant(row_for):
    row = row_for({"id": 2**70, "is_remote": "TRUE", "tags": "go, rust", "compensation": {"min": "90000"}})
    assert (row["id"], row["is_remote"], row["tags"], row["compensation_min"]) == (
        str(2**70),
        True,
        ["go", "rust"],
        90000,
    )


def test_values_of_the_wrong_type_are_only_in_the_document(row_for):
    job = {"id": "a", "title": {"en": "x"}, "location": "Remote", "locations": "Lyon", "is_remote": "maybe"}
    job |= {"published_at": "01/02/2026", "expires_at": "never", "tags": {"a": 1}, "compensation": {"min": "a lot"}}
    assert row_for(job) == {"job_key": "a", "id": "a", "document": job}


def test_nul_becomes_the_replacement_character(row_for):
    row = row_for({"id": "a", "title": "x\0y", "k\0": ["\0"]})
    assert (row["title"], row["document"]["k\ufffd"]) == ("x\ufffdy", ["\ufffd"])


def test_the_longest_id_fits_the_table_s_index(row_for):
    long_id = "".join(map(chr, random.Random(1).sample(range(0x4E00, 0x9FFF), 500)))
    assert row_for({"id": long_id})["id"] == long_id


@only("postgresql")
def test_another_writer_s_row_with_a_job_s_key_is_left_alone(studio, target):
    target.add_theirs()
    studio.set_up([{"id": "x"}, *jobs(2)], destination=target.settings)
    report = studio.sync()
    assert (report["written"], "no sync wrote" in report.errors) == (2, True)
    connection = configured(target.settings).connect()
    connection.remove(["x", "j0", "j1"])
    connection.close()
    assert target.documents() == [THEIRS]


@only("postgresql")
def test_added_columns_keep_their_values(studio, target):
    studio.set_up(jobs(1), destination=target.settings)
    studio.sync()
    target.alter(f"ALTER TABLE {target.table} ADD views int; UPDATE {target.table} SET views = 7")
    assert studio.sync("--full")["written"] == 1
    assert target.server.do(f"SELECT views FROM {target.table}") == [{"views": 7}]


def test_a_table_of_another_shape_is_refused(studio, postgresql, index):
    postgresql.do(f"CREATE TABLE {index} AS SELECT 1 AS id")
    with pytest.raises(StopSync, match="does not have the job shape"):
        configured(postgresql.settings(index)).check()
    studio.set_up(jobs(1), destination=postgresql.settings(index))
    assert "does not have the job shape" in studio.sync()["message"]
    assert postgresql.do(f"SELECT * FROM {index}") == [{"id": 1}]


def test_a_user_with_just_the_rights_to_the_table(studio, postgresql, index):
    postgresql.do(f"CREATE USER {index} PASSWORD '{POSTGRES_PASSWORD}'; CREATE SCHEMA {index}")
    settings, table = postgresql.settings(f"{index}.Open-Jobs"), f'{index}."Open-Jobs"'
    configured(settings).connect().close()
    settings["url"] = postgresql.url_for(index)
    postgresql.do(f"GRANT USAGE ON SCHEMA {index} TO {index}; GRANT SELECT, INSERT, UPDATE ON {table} TO {index}")
    with pytest.raises(StopSync, match="Grant the user"):
        configured(settings).check()
    postgresql.do(f"GRANT DELETE ON {table} TO {index}")
    studio.set_up(jobs(2), destination=settings)
    studio.sync()
    assert "holds 2 documents" in configured(settings).check()


def test_a_missing_database_stops_and_a_missing_server_is_tried_again(postgresql):
    with pytest.raises(StopSync, match="does not exist"):
        configured(postgresql.settings("jobs") | {"url": f"{postgresql.url}_not"}).check()
    with pytest.raises(TryAgain, match="cannot be reached"):
        configured(PostgreSQL().settings("jobs")).check()


def test_one_table_has_one_address():
    urls = ("postgres://a:hunter2@LOCALHOST/db?sslmode=require", "host=127.0.0.1 port=5432 dbname=db password=hunter2")
    for url, table in zip(urls, ("jobs", "public.jobs"), strict=True):
        destination = configured({"type": "postgresql", "url": url, "table": table})
        assert destination.address() == "postgresql://127.0.0.1:5432/db/jobs"


@pytest.mark.parametrize("password", ["a@hunter2", "hunter2/a", "1/hunter2", "hunter2%"])
def test_a_password_that_breaks_the_url_is_not_shown(studio, password):
    destination = {"type": "postgresql", "url": f"postgresql://user:{password}@127.0.0.1/db"}
    sources = [{"name": "jobs", "type": "file", "path": "jobs.ndjson"}]
    result = studio.apply(sources=sources, feeds=[{"name": "site", "source": "jobs", "destination": destination}])
    assert (result.exit_code, "%40 for @" in result.stderr, "hunter2" in result.output) == (2, True, False)


def test_an_option_that_postgresql_lacks_is_named():
    with pytest.raises(ValueError, match="“pgbouncer” is not a PostgreSQL option"):
        configured({"type": "postgresql", "url": "postgresql://u:p@127.0.0.1/db?sslmode=require&pgbouncer=true"})


def test_every_column_is_documented():
    lines = (DOCS / "destinations.md").read_text("utf-8").splitlines()
    for name, column in COLUMNS.items():
        assert any(f"`{name}`" in line and f"| `{column.sql_type}` |" in line for line in lines), name
