"""Jobo's feed API. Only `page` is billed."""

from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

import httpx
import msgspec

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import UserError
from pipeline_studio.jobs.dates import read_date, utc_text
from pipeline_studio.sources import http
from pipeline_studio.sources.base import NeedsApproval
from pipeline_studio.sources.formats.records import Unreadable
from pipeline_studio.sources.waiting import wait_for

TEST_KEY = "A Jobo test key cannot read the feed. Use a key that starts with jbe_live_"
_EXPIRED_BATCH = 10_000
_NEW_SCAN_CODES = ("invalid_cursor", "feed_cursor_restart_required")


class StaleCursor(UserError):
    pass


class Page(msgspec.Struct):
    jobs: list[Any]
    has_more: bool
    next_cursor: str | None = None
    estimated_total: int | None = None
    warnings: list[Any] | None = None


class _Expired(msgspec.Struct):
    job_ids: list[str]
    has_more: bool
    next_cursor: str | None = None


class _Reply(NamedTuple):
    body: Any
    date: str | None


class JoboApi:
    def __init__(self, client: httpx.Client, base_url: str, api_key: str) -> None:
        self._client, self._base_url, self._key = client, base_url.rstrip("/"), api_key

    def clock(self) -> datetime:
        """Jobo's own time, by which it stamps changes. The call also proves the key."""
        reply = self._call(_Expired, "GET", "/api/jobs/expired", params={"batch_size": 1})
        return read_date(reply.date) or datetime.now(UTC)

    def page(self, request: Document) -> Page:
        page: Page = self._call(Page, "POST", "/api/jobs/feed", json=request).body
        return page

    def expired_ids(self, since: datetime) -> Iterator[list[str]]:
        query: Document = {"expired_since": utc_text(since), "batch_size": _EXPIRED_BATCH}
        while True:
            reply: _Expired = self._call(_Expired, "GET", "/api/jobs/expired", params=query).body
            yield reply.job_ids
            if not reply.has_more or reply.next_cursor in (None, query.get("cursor")):
                return
            query["cursor"] = reply.next_cursor

    def _call(self, shape: type, method: str, path: str, **content: Any) -> _Reply:
        def attempt() -> _Reply:
            url = self._base_url + path
            with http.explaining_errors(url):
                request = self._client.build_request(method, url, headers={"X-Api-Key": self._key}, **content)
                response = self._client.send(request, stream=True)
            with closing(response):
                if not response.is_success:
                    raise self._refusal(response)
                return _Reply(
                    msgspec.convert(http.json_body(response, [self._key]), shape), response.headers.get("Date")
                )

        try:
            return wait_for(lambda: http.with_retries(attempt))
        except msgspec.ValidationError as error:
            raise Unreadable(f"the reply is not one of Jobo's ({error}). Check base_url") from None

    def _refusal(self, response: httpx.Response) -> Exception:
        if response.headers.get("X-Billing-Status") == "unconfirmed":
            return NeedsApproval("Jobo cannot say whether it billed the last page, so asking again may bill it twice")
        http.raise_if_busy(response)
        body: Document = {}
        with suppress(Unreadable, TypeError, ValueError):
            body = dict(http.json_body(response))
        code = body.get("code") or body.get("error")
        detail = str(body.get("detail") or body.get("message") or "").replace(self._key, "…")[:300].rstrip(".")
        if code in _NEW_SCAN_CODES:
            return StaleCursor("Jobo no longer accepts the scan's cursor")
        if code == "not_available_in_sandbox":
            return UserError(TEST_KEY)
        if response.status_code == httpx.codes.PAYMENT_REQUIRED:
            needed, balance = (response.headers.get(f"X-Credits-{name}", "?") for name in ("Required", "Balance"))
            where = f" at {body['top_up_url']}" if body.get("top_up_url") else ""
            return UserError(
                f"Jobo needs {needed} credits for a page, and the wallet has {balance}. "
                f"Top it up{where}, or lower batch_size"
            )
        mends = {401: "Check the API key", 403: "Check that the account's plan has the feed", 400: "Check the filters"}
        mend = mends.get(response.status_code, "Check base_url")
        return UserError(f"{http.status_text(response)}{f' ({detail})' if detail else ''}. {mend}")
