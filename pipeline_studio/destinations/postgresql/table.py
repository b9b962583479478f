"""Writes to the table, and turns PostgreSQL's errors into those that a sync acts on."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import errors, sql
from psycopg.conninfo import conninfo_to_dict
from pydantic import SecretStr

from pipeline_studio.common.documents import encode
from pipeline_studio.common.errors import JobError, StopSync, TryAgain
from pipeline_studio.common.retrying import Busy
from pipeline_studio.destinations.base import (
    Connection,
    Delivery,
    Refusals,
)
from pipeline_studio.destinations.postgresql.job_table import COLUMNS, row_of
from pipeline_studio.destinations.shared.isolation import Isolator
from pipeline_studio.destinations.shared.waiting import with_retries

_CONNECTION_DEFAULTS = {"connect_timeout": 10, "keepalives_idle": 30, "application_name": "pipeline-studio"}
# libpq gives no error code for a connection that failed, only words.
_REFUSED_LOGIN = re.compile(r"authentication failed|no password supplied|pg_hba\.conf|not permitted to log in")
_WRONG_SETTING = re.compile(r"does not exist|permission denied|certificate|SSL was required|invalid .*value")
_NO_ROOM = re.compile(r"too many|connection slots|starting up")
_ROW_ERRORS = (psycopg.DataError, psycopg.IntegrityError, errors.ProgramLimitExceeded, errors.RaiseException)
_CONTENTION = (errors.LockNotAvailable, errors.DeadlockDetected, errors.SerializationFailure)

_NAMES = ", ".join(COLUMNS)
_TYPED_NAMES = ", ".join(f"{name} {column.sql_type}" for name, column in COLUMNS.items())
_CREATE = f"CREATE TABLE {{table}} (job_key text PRIMARY KEY, {_TYPED_NAMES}, synced_at timestamptz)"
# Only a sync sets synced_at, so it tells our rows from anybody else's.
_UPSERT = f"""
    INSERT INTO {{table}} AS stored (job_key, {_NAMES}, synced_at)
    SELECT *, now() FROM jsonb_to_recordset(%s::jsonb) AS given (job_key text, {_TYPED_NAMES})
    ON CONFLICT (job_key) DO UPDATE
    SET {", ".join(f"{name} = excluded.{name}" for name in (*COLUMNS, "synced_at"))}
    WHERE stored.synced_at IS NOT NULL RETURNING job_key"""
_OUR_ROWS = "FROM {table} WHERE job_key = ANY(%s::text[]) AND synced_at IS NOT NULL"
_BOUND_LOCK_WAITS = "SELECT set_config('lock_timeout', '10s', true) WHERE current_setting('lock_timeout') = '0'"
_NOT_WRITTEN = "the table has a row with this job_key that no sync wrote, or a trigger skipped it. Delete that row"


def place_of(url: SecretStr) -> tuple[str, str, str]:
    options = conninfo_to_dict(url.get_secret_value())
    return str(options.get("host", "")), str(options.get("port", 5432)), str(options.get("dbname", ""))


class Table(Connection):
    def __init__(self, url: SecretStr, name: str) -> None:
        self._url, self._table_name, self._table = url, name, sql.Identifier(*name.split("."))
        self._name = "PostgreSQL at {}:{}".format(*place_of(url))
        self._database = with_retries(self._open)
        self._isolator = Isolator(self._name, self._upsert)

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        return self._isolator.write(deliveries)

    def remove(self, keys: Sequence[str]) -> None:
        try:
            self._commit(f"DELETE {_OUR_ROWS} RETURNING 1", list(keys))
        except JobError as error:
            raise StopSync(f"{self._name} refused to delete rows: {error}. Fix that, then sync again") from None

    def holds_any(self, keys: Sequence[str]) -> bool:
        return bool(self._commit(f"SELECT 1 {_OUR_ROWS}", list(keys)))

    def close(self) -> None:
        self._database.close()

    def create_if_missing(self) -> bool:
        """True if it was missing. IF NOT EXISTS would need the right to create tables even when it is not."""
        with self._transaction():
            is_missing = self._run("SELECT to_regclass(%s)", self._table.as_string()) == [None]
            if is_missing:
                self._run(_CREATE)
        return is_missing

    def dry_run(self) -> int | None:
        """Runs a sync's statements on no rows and rolls back. Returns the table's rows, if it exists."""
        with self._transaction(force_rollback=True):
            was_missing = self.create_if_missing()
            self._run(_UPSERT, "[]")
            self._run(f"DELETE {_OUR_ROWS}", [])
            return None if was_missing else int(self._run("SELECT count(*) FROM {table}")[0])

    def _upsert(self, deliveries: Sequence[Delivery]) -> Refusals:
        rows = encode([{"job_key": key, **row_of(body)} for key, body in deliveries])
        written = set(self._commit(_UPSERT, rows.decode()))
        return {key: _NOT_WRITTEN for key, _ in deliveries if key not in written}

    def _commit(self, statement: str, value: object) -> list[Any]:
        def attempt() -> list[Any]:
            with self._transaction():
                return self._run(statement, value)

        return with_retries(attempt)

    def _run(self, statement: str, *values: object) -> list[Any]:
        """The first column of the result."""
        cursor = self._database.execute(sql.SQL(statement).format(table=self._table), values)
        return [row[0] for row in cursor] if cursor.description else []

    def _open(self) -> psycopg.Connection:
        options: dict[str, Any] = _CONNECTION_DEFAULTS | conninfo_to_dict(self._url.get_secret_value())
        options["client_encoding"] = "utf8"
        try:
            # Prepared statements would not survive a connection pooler.
            return psycopg.connect(autocommit=True, prepare_threshold=None, **options)
        except psycopg.Error as error:
            detail = str(error).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
            if _REFUSED_LOGIN.search(detail):
                raise StopSync(f"{self._name} refused the login: {detail}. Check the user and password") from None
            if _WRONG_SETTING.search(detail) or isinstance(error, psycopg.ProgrammingError):
                raise StopSync(f"{self._name} refused the connection: {detail}. Check the connection string") from None
            raise (Busy if _NO_ROOM.search(detail) else TryAgain)(f"{self._name} cannot be reached: {detail}") from None

    @contextmanager
    def _transaction(self, force_rollback: bool = False) -> Iterator[None]:
        try:
            with self._database.transaction(force_rollback=force_rollback):
                self._database.execute(_BOUND_LOCK_WAITS)
                yield
        except psycopg.Error as error:
            raise self._error_for(error) from None

    def _error_for(self, error: psycopg.Error) -> Exception:
        detail = (error.diag.message_primary or str(error)).partition("\n")[0][:400]
        if isinstance(error, _ROW_ERRORS):
            return JobError(detail)
        if isinstance(error, _CONTENTION):
            return Busy(f"{self._name} is busy: {detail}")
        if isinstance(error, psycopg.OperationalError):
            return TryAgain(f"{self._name} is temporarily unavailable: {detail}")
        if isinstance(error, errors.UndefinedColumn | errors.DatatypeMismatch | errors.InvalidColumnReference):
            return StopSync(
                f"The table “{self._table_name}” does not have the job shape: {detail}. "
                "Name a table that does not exist yet, and it is created"
            )
        if isinstance(error, errors.InsufficientPrivilege):
            return StopSync(
                f"{self._name} refused: {detail}. Grant the user SELECT, INSERT, UPDATE and DELETE on the table, "
                "or CREATE on its schema"
            )
        return StopSync(f"{self._name} refused: {detail}. Fix that, then sync again")
