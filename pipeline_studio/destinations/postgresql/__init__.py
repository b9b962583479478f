import re
from contextlib import closing
from typing import Annotated
from urllib.parse import parse_qsl

import psycopg
from psycopg.conninfo import conninfo_to_dict
from pydantic import Field, SecretStr, field_validator

from pipeline_studio.common.settings import matching, widget
from pipeline_studio.destinations.base import (
    Connection,
    Destination,
    Limits,
    holding,
)
from pipeline_studio.destinations.postgresql.table import Table, place_of
from pipeline_studio.destinations.shared.waiting import with_retries

_TableName = Annotated[
    str, matching(r"([A-Za-z0-9_-]{1,63}\.)?[A-Za-z0-9_-]{1,63}", "can use up to 63 letters, digits, - and _")
]


class PostgresqlDestination(Destination):
    """A table of the job shape in your PostgreSQL database. It is created if it does not exist."""

    label = "PostgreSQL"
    limits = Limits(batch_documents=2_000, batch_bytes=8_000_000)
    pipeline_refusal = "A PostgreSQL table has the fixed columns of the job shape, so no pipeline can be attached"

    url: SecretStr = Field(
        title="Connection string",
        description="With a host and a database. Any libpq option, such as sslmode, may follow.",
        json_schema_extra=widget("text", placeholder="postgresql://user:password@host:5432/database"),
    )
    table: _TableName = Field(
        "jobs",
        title="Table",
        description="A name or schema.name, spelled exactly.",
        json_schema_extra=widget("text", placeholder="jobs"),
    )

    @field_validator("url")
    @classmethod
    def _names_a_database(cls, url: SecretStr) -> SecretStr:
        url = SecretStr(url.get_secret_value().strip())
        try:
            host, port, database = place_of(url)
        except psycopg.ProgrammingError:  # its message quotes the string
            if option := _unknown_option(url.get_secret_value()):
                raise ValueError(f"“{option}” is not a PostgreSQL option. Remove it") from None
            host = port = database = ""
        # An unescaped @ or / leaves part of the password in these, which are shown.
        if not (host and database and re.fullmatch(r"[0-9,]+", port)) or "@" in host + database:
            raise ValueError(
                "write it as postgresql://user:password@host:5432/database, "
                "with %40 for @, %2F for / and %25 for % in the password"
            )
        return url

    def address(self) -> str:
        host, port, database = place_of(self.url)
        host = "127.0.0.1" if host.lower() == "localhost" else host.lower()
        return f"postgresql://{host}:{port}/{database}/{self.table.removeprefix('public.')}"

    def connect(self) -> Connection:
        table = Table(self.url, self.table)
        try:
            with_retries(table.create_if_missing)
        except BaseException:
            table.close()
            raise
        return table

    def check(self) -> str:
        with closing(Table(self.url, self.table)) as table:
            return holding(f"The table “{self.table}”", table.dry_run())


def _unknown_option(url: str) -> str | None:
    """Other drivers take options that libpq refuses. Only a plain name is given, as it could be part of a password."""
    base, _, query = url.partition("?")
    for name, _ in parse_qsl(query, keep_blank_values=True) if "@" not in query else ():
        try:
            conninfo_to_dict(f"{base.partition(':')[0]}://?{name}=true")
        except psycopg.ProgrammingError:
            return name if name.isidentifier() and "://" in base else None
    return None
