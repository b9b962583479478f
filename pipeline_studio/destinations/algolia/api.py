"""Requests to Algolia, whose failures become the errors that a sync acts on."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import requests
from algoliasearch.http.api_response import ApiResponse
from algoliasearch.http.exceptions import AlgoliaUnreachableHostException, RequestException
from algoliasearch.http.hosts import Host, HostsCollection
from algoliasearch.http.retry import RetryStrategy
from algoliasearch.http.transporter_sync import TransporterSync
from algoliasearch.search.client import SearchClientSync
from algoliasearch.search.config import SearchConfig

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.common.errors import StopSync
from pipeline_studio.common.retrying import Busy, is_busy
from pipeline_studio.destinations.shared.waiting import await_task, with_retries


class _RetryAfterStrategy(RetryStrategy):
    """The client's own errors do not carry the header."""

    def decide(self, host: Host, response: ApiResponse[Any]) -> str:
        if response.status_code == 429:
            raise Busy(
                f"Algolia is temporarily unavailable: {response.raw_data!s:.400}",
                (response.headers or {}).get("retry-after"),
            )
        return super().decide(host, response)


class _FailoverSession(requests.Session):
    """The client tries its next host after a 5xx, but not after a DNS or connection error."""

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        try:
            return super().send(request, **options)
        except requests.ConnectionError:
            unavailable = requests.Response()
            unavailable.status_code = 503
            return unavailable


class _Transporter(TransporterSync):
    def __init__(self, config: SearchConfig) -> None:
        super().__init__(config)
        self._retry_strategy, self._session = _RetryAfterStrategy(), _FailoverSession()


class Api:
    def __init__(self, app_id: str, key: str, proxy_url: str | None) -> None:
        self._config = SearchConfig(app_id, key)
        self._config.read_timeout, self._config.write_timeout = 30_000, 120_000
        self._config.max_rate_limit_retries = 0  # the client would sleep for as long as it is told to
        if proxy_url:
            url = urlsplit(proxy_url)
            self._config.hosts = HostsCollection([Host(url.netloc + url.path.rstrip("/"), scheme=url.scheme)])
            self._config.proxies = {}
        self.client = SearchClientSync.create_with_config(self._config, _Transporter(self._config))

    def settings(self, index: str) -> Document | None:
        """None if the index does not exist. As plain JSON, since the client's model refuses unknown values."""
        return self.unless_missing(lambda: decode(self.client.get_settings_with_http_info(index).raw_data or ""))

    def index_names(self) -> set[str]:
        """Empty if the key may not list them."""
        try:
            listed = decode(self.call(self.client.list_indices_with_http_info).raw_data or "")
        except StopSync:
            return set()
        return {each["name"] for each in listed["items"]}

    def run_task(self, index: str, request: Callable[[], Any]) -> None:
        self.wait(index, self.call(request).task_id)

    def wait(self, index: str, task_id: int) -> None:
        poll = partial(self.call, lambda: self.client.get_task(index, task_id))
        await_task("Algolia", poll, lambda task: task.status == "published")

    def unless_missing[T](self, request: Callable[[], T]) -> T | None:
        try:
            return self.call(request)
        except _NoIndex:
            return None

    def call[T](self, request: Callable[[], T]) -> T:
        def attempt() -> T:
            try:
                return request()
            except RequestException as error:
                raise _error_for(error.status_code, str(error.message)[:400]) from None
            except AlgoliaUnreachableHostException, requests.RequestException:
                hosts = self._config.hosts
                for host in hosts.read() + hosts.write() if hosts else ():
                    host.reset()  # or the client would send nothing for five minutes
                raise Busy("Algolia is failing or cannot be reached. If that lasts, check the application ID") from None
            except ValueError, KeyError:
                raise StopSync("The answer is not Algolia's. Check the proxy URL") from None

        return with_retries(attempt)


class _NoIndex(StopSync):
    pass


class BadRequest(StopSync):
    """A record's fault when records were sent."""


def _error_for(status: int, detail: str) -> Exception:
    if is_busy(status):
        return Busy(f"Algolia is temporarily unavailable: {detail}")
    if status in (401, 403):
        return StopSync(
            f"Algolia refused: {detail}. Check the application ID, the API key's rights and the plan's quota"
        )
    if status in (400, 413, 422):
        return BadRequest(f"Algolia refused: {detail}")
    return (_NoIndex if status == 404 else StopSync)(f"Algolia refused the request: {detail}")
