import io
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic import Field, field_validator

from pipeline_studio.common.settings import AddressWithLogin, Key, advanced, redacted, widget
from pipeline_studio.common.url_secrets import spellings_of_secrets
from pipeline_studio.sources import http
from pipeline_studio.sources.base import Part, Record, Source
from pipeline_studio.sources.error_replies import opening
from pipeline_studio.sources.file_of_jobs import FileOfJobs, Opened
from pipeline_studio.sources.formats import read_stream
from pipeline_studio.sources.formats.context import FileContext
from pipeline_studio.sources.mapping.reader import JobReader
from pipeline_studio.sources.paging import Pager
from pipeline_studio.sources.waiting import wait_for

_QUOTED_BYTES = 1 << 16
_HEADER_NAME = re.compile(r"[A-Za-z0-9_.-]+")


class UrlSource(FileOfJobs, Source):
    """A file of jobs on the web, downloaded whenever it has changed."""

    label = "URL"

    url: AddressWithLogin = Field(
        title="URL",
        description="JSON, NDJSON, CSV, TSV, xlsx, Indeed-style XML, RSS or Atom; plain or gzipped. "
        "Its query values and password are kept as secrets.",
        json_schema_extra=widget("text", placeholder="https://careers.example/jobs.xml"),
    )
    headers: dict[str, Key] = Field(
        {},
        title="Headers",
        description="Names with secret values, such as Authorization. Sent to this server only.",
        json_schema_extra=widget("headers"),
    )
    follow_pages: bool = Field(
        True,
        title="Follow pages",
        description="Read the next pages that a reply points to. Turn it off if the first page is all that you want.",
        json_schema_extra=advanced(),
    )

    @field_validator("headers", mode="before")
    @classmethod
    def _have_plain_names(cls, headers: object) -> object:
        # Checked first and never quoted: a mistyped name often holds the secret as well.
        if isinstance(headers, dict) and not all(_HEADER_NAME.fullmatch(str(name)) for name in headers):
            raise ValueError("a header's name has only letters, digits and hyphens, as in X-Api-Key")
        return headers

    def origin(self) -> str:
        url = urlsplit(self.url)
        return url.netloc.rpartition("@")[2] + url.path

    @contextmanager
    def open(self, reader: JobReader, known_version: Any = None) -> Iterator[Opened | None]:
        with http.new_client() as client, closing(self._get(client, self.url, known_version or {})) as response:
            if response.status_code == httpx.codes.NOT_MODIFIED:
                yield None
                return
            stream, context = http.body(response), reader.context
            start = opening(self.without_secrets(stream.peek()[:_QUOTED_BYTES].decode(errors="replace")))
            context.base_url = str(response.url.copy_with(userinfo=b"", query=None))

            def records() -> Iterator[Record]:
                pager = Pager(self.url)
                yield from pager.watch(_read_page(response, stream, context))
                page = response
                while self.follow_pages and (url := pager.next_url(page, context.beside_jobs)):
                    opened.version = None  # an unchanged first page says nothing of the others
                    with pager.reading_next(), closing(self._get(client, url, {})) as page:
                        yield from pager.watch(_read_page(page, http.body(page), context))

            opened = Opened(Part("", reader.read(records()), opening=start), http.conditions_for(response))
            yield opened

    def _get(self, client: httpx.Client, url: str, conditions: dict[str, str]) -> httpx.Response:
        secrets = {name: value.get_secret_value() for name, value in self.headers.items()}
        return wait_for(lambda: http.with_retries(lambda: http.get(client, url, conditions, secrets)))

    def without_secrets(self, text: str) -> str:
        return redacted(
            text, [*spellings_of_secrets(self.url), *(each.get_secret_value() for each in self.headers.values())]
        )


def _read_page(response: httpx.Response, stream: io.BufferedReader, context: FileContext) -> Iterator[Record]:
    context.charset, context.beside_jobs = response.charset_encoding, {}
    return read_stream(stream, context)
