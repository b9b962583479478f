"""Requests to Elasticsearch or OpenSearch, whose failures become the errors that a sync acts on."""

from collections.abc import Callable
from typing import Any

import elastic_transport
from elasticsearch import ApiError, Elasticsearch, UnsupportedProductError

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError, StopSync, TryAgain
from pipeline_studio.common.retrying import Busy, is_busy
from pipeline_studio.destinations.shared.waiting import with_retries

NO_INDEX = "index_not_found_exception"


class OpenSearchNode(elastic_transport.Urllib3HttpNode):
    """OpenSearch has the same API, but refuses Elastic's media types and lacks the header that the client demands."""

    def perform_request(
        self, method: str, target: str, body: Any = None, headers: Any = None, *rest: Any, **more: Any
    ) -> Any:
        for name in ("accept", "content-type"):
            if name in headers:
                headers[name] = headers[name].replace("vnd.elasticsearch+", "").partition(";")[0]
        reply = super().perform_request(method, target, body, headers, *rest, **more)
        reply.meta.headers["x-elastic-product"] = "Elasticsearch"
        return reply


class Api:
    def __init__(self, name: str, client: Elasticsearch) -> None:
        self.name, self.client = name, client

    def close(self) -> None:
        self.client.close()

    def call(self, request: Callable[[], Any], *ignore: str) -> Any:
        """The answer, or None for an error whose type is in `ignore`."""
        return with_retries(lambda: self.call_once(request, *ignore))

    def call_once(self, request: Callable[[], Any], *ignore: str) -> Any:
        try:
            return request().body
        except UnsupportedProductError, elastic_transport.SerializationError:
            raise self._other_product() from None
        except ApiError as error:
            if error.message in ignore:
                return None
            cause = error.body.get("error") if isinstance(error.body, dict) else None
            cause = cause if isinstance(cause, dict) else {"reason": f"HTTP {error.status_code} {error.message}"}
            raise self.error_for(error.status_code, cause, error.meta.headers.get("retry-after")) from None
        except elastic_transport.TlsError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error.message):
                raise StopSync(f"The certificate of {self.name} is not trusted. Enter its CA certificate") from None
            raise TryAgain(f"{self.name} cannot be reached over TLS. If that lasts, check the URL") from None
        except elastic_transport.ConnectionTimeout:
            raise TryAgain(f"{self.name} did not answer in time") from None
        except elastic_transport.TransportError:
            raise TryAgain(f"{self.name} cannot be reached") from None

    def field(self, answer: Any, name: str) -> Any:
        if not isinstance(answer, dict) or name not in answer:
            raise self._other_product()
        return answer[name]

    def error_for(self, status: int, cause: Document, retry_after: str | None = None) -> Exception:
        detail = reason(cause)
        if cause.get("type") == "cluster_block_exception" and status < 500:
            return StopSync(f"{self.name} blocks writes: {detail}. Free disk space or lift the block, then sync again")
        if status == 401:
            return StopSync(f"{self.name} refused the credentials. Check the API key, or the user name and password")
        if status == 403:
            return StopSync(f"{self.name} refused: {detail}. Give the key or user that privilege")
        if status == 406 or "vnd.elasticsearch" in detail:
            return self._other_product()
        if status == 413:
            return JobError(f"it is too large for {self.name} (HTTP 413)")
        if is_busy(status):
            return Busy(f"{self.name} is temporarily unavailable: {detail}", retry_after)
        return StopSync(f"{self.name} refused the request: {detail}")

    def _other_product(self) -> StopSync:
        return StopSync(
            f"{self.name} does not answer as expected. Check the URL, and turn the OpenSearch option on if it is that"
        )


def reason(cause: Document) -> str:
    reasons = (each.get("reason") or each.get("type") for each in (cause, cause.get("caused_by") or {}))
    return ": ".join(dict.fromkeys(filter(None, reasons)))[:400]
