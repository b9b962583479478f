"""Requests with retries. Errors name the host and never quote a request, whose headers and query may be secret."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import httpx

from pipeline_studio.common.errors import TryAgain
from pipeline_studio.common.retrying import Busy, RetryPolicy, is_busy
from pipeline_studio.common.settings import redacted
from pipeline_studio.sources.error_replies import opening
from pipeline_studio.sources.formats import BUFFER_BYTES
from pipeline_studio.sources.formats.decoding import BlockStream
from pipeline_studio.sources.formats.records import Unreadable, parse_json
from pipeline_studio.sources.waiting import wait_for

MAX_REPLY_BYTES = 200_000_000
_MAX_REDIRECTS = 10
_BLOCK_BYTES = 1 << 18
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}

with_retries = RetryPolicy(TryAgain, attempts=3, longest_pause_seconds=60)


class Refused(Unreadable):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Silent(TryAgain):
    """The server did not answer in time."""


class Throttled(Busy):
    """A 429."""


def new_client(read_seconds: float = 60) -> httpx.Client:
    return httpx.Client(timeout=httpx.Timeout(read_seconds, connect=10), headers={"User-Agent": "pipeline-studio"})


@contextmanager
def explaining_errors(url: httpx.URL | str) -> Iterator[None]:
    try:
        yield
    except httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError:
        raise Unreadable("the address, or one that it redirects to, is not a valid web address") from None
    except httpx.ConnectError as error:
        raise TryAgain(f"{httpx.URL(url).host} cannot be reached: {error}") from None
    except httpx.TimeoutException:
        raise Silent(f"{httpx.URL(url).host} did not answer in time") from None
    except httpx.RequestError:
        raise TryAgain(f"the reply from {httpx.URL(url).host} was cut short or damaged") from None


def get(
    client: httpx.Client,
    url: str,
    headers: Mapping[str, str],
    secret_headers: Mapping[str, str],
    follows_redirects: bool = True,
) -> httpx.Response:
    """The reply at the end of any redirects, its body not yet read. Secrets go to the URL's own server only."""
    with explaining_errors(url):
        first = target = httpx.URL(url)
        for _ in range(_MAX_REDIRECTS + 1):
            sent = {**headers, **(secret_headers if is_same_server(first, target) else {})}
            response = client.send(client.build_request("GET", target, headers=sent), stream=True)
            if not (response.next_request and follows_redirects):
                break
            response.close()
            target = response.next_request.url
        else:
            raise Unreadable(f"{first.host} redirects more than {_MAX_REDIRECTS} times")
    if not response.is_success and response.status_code != httpx.codes.NOT_MODIFIED:
        response.close()
        raise_if_busy(response)
        raise Refused(
            f"{status_text(response)}. {_advice(response, is_same_server(first, target))}", response.status_code
        )
    return response


def is_same_server(first: httpx.URL, target: httpx.URL) -> bool:
    is_upgrade = (first.scheme, first.port, target.scheme, target.port) == ("http", None, "https", None)
    return first.host == target.host and (is_upgrade or (first.scheme, first.port) == (target.scheme, target.port))


def _advice(response: httpx.Response, is_first_server: bool) -> str:
    if response.status_code not in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
        return "Check the address"
    if is_first_server:
        return "Check the address, and any headers that it needs"
    return "Headers do not follow a redirect to another server, so give that server's address"


def status_text(response: httpx.Response) -> str:
    status = response.status_code
    return f"{response.url.host} answered {status} {httpx.codes.get_reason_phrase(status)}".strip()


def raise_if_busy(response: httpx.Response) -> None:
    if is_busy(response.status_code):
        kind = Throttled if response.status_code == httpx.codes.TOO_MANY_REQUESTS else Busy
        raise kind(status_text(response), response.headers.get("Retry-After"))


def whole_body(response: httpx.Response) -> bytes:
    content = body(response).read(MAX_REPLY_BYTES + 1)
    if len(content) > MAX_REPLY_BYTES:
        raise Unreadable(f"the reply is larger than the limit of {MAX_REPLY_BYTES // 10**6} MB")
    return content


def json_body(response: httpx.Response, secrets: Iterable[str] = ()) -> Any:
    content = whole_body(response)
    try:
        return parse_json(content)
    except Unreadable as error:
        start = opening(redacted(content[:_BLOCK_BYTES].decode(errors="replace"), secrets)) or "with no text"
        raise Unreadable(f"the reply from {response.url.host} cannot be read: {error}. It begins: {start}") from None


def body(response: httpx.Response) -> io.BufferedReader:
    def blocks() -> Iterator[bytes]:
        with explaining_errors(response.url):
            yield from iter(partial(wait_for, partial(next, response.iter_bytes(_BLOCK_BYTES), b"")), b"")

    return io.BufferedReader(BlockStream(blocks()), BUFFER_BYTES)


def conditions_for(response: httpx.Response) -> dict[str, str]:
    """The headers that ask for this reply again only if it has changed."""
    given = {ask: response.headers.get(name, "") for name, ask in _CONDITIONS.items()}
    return {ask: value for ask, value in given.items() if value and value.isascii()}
