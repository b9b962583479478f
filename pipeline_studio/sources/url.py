import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import httpx
from pydantic import Field, field_validator

from pipeline_studio.common.settings import AddressWithLogin, Key, redacted, widget
from pipeline_studio.common.url_secrets import spellings_of_secrets
from pipeline_studio.sources import http
from pipeline_studio.sources.base import Intake, Part, Source
from pipeline_studio.sources.company import SourceWithCompany
from pipeline_studio.sources.formats import read_stream
from pipeline_studio.sources.formats.error_replies import opening
from pipeline_studio.sources.producers import SHAPE_VERSION

_HEADER_NAME = re.compile(r"[A-Za-z0-9_.-]+")
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class UrlSource(SourceWithCompany, Source):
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

    def parts(self) -> Iterator[Part]:
        with self._download({}) as response:
            yield self._part(response)

    def read_into(self, intake: Intake) -> None:
        is_current = intake.bookmark.get("shape_version") == SHAPE_VERSION
        with self._download(intake.bookmark["conditions"] if is_current else {}) as response:
            if response.status_code == httpx.codes.NOT_MODIFIED:
                return
            intake.remember({})  # from here on, the store no longer holds the version that it names
            is_flawless = intake.take(self._part(response))
        intake.remove_unseen()
        if is_flawless:  # else the file is read again, so that its faults are listed again
            given = {ask: response.headers.get(name, "") for name, ask in _CONDITIONS.items()}
            conditions = {ask: value for ask, value in given.items() if value and value.isascii()}
            intake.remember({"shape_version": SHAPE_VERSION, "conditions": conditions})

    def without_secrets(self, text: str) -> str:
        return redacted(
            text, [*spellings_of_secrets(self.url), *(each.get_secret_value() for each in self.headers.values())]
        )

    def _part(self, response: httpx.Response) -> Part:
        stream = http.body(response)
        start = self.without_secrets(stream.peek().decode(errors="replace"))
        return Part("", read_stream(stream, self.id_fields), opening=opening(start))

    @contextmanager
    def _download(self, conditions: dict[str, str]) -> Iterator[httpx.Response]:
        secrets = {name: value.get_secret_value() for name, value in self.headers.items()}
        with (
            http.new_client() as client,
            closing(http.with_retries(lambda: http.get(client, self.url, conditions, secrets))) as response,
        ):
            yield response
