"""Requests to Meilisearch, whose failures and failed tasks become the errors that a sync acts on."""

import re
from collections.abc import Callable
from typing import Any

import meilisearch
import requests
from meilisearch.errors import MeilisearchApiError, MeilisearchCommunicationError, MeilisearchTimeoutError

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import JobError, StopSync, TryAgain
from pipeline_studio.common.retrying import Busy, is_busy
from pipeline_studio.destinations.base import unused_id
from pipeline_studio.destinations.shared.waiting import await_task, with_retries

_REQUEST_SECONDS = 60
_DOCUMENT_ERRORS = re.compile(
    r"(invalid|missing)_document_.*|invalid_(geo|vector).*|.*_fields_limit_(reached|exceeded)|malformed_payload"
)


class Api:
    """Each method gives None for an error whose code is in `ignore`.

    It uses the client's plain HTTP layer, as the client's models drop the settings that they do not know.
    """

    def __init__(self, url: str, key: str | None) -> None:
        self._url = url.rstrip("/")
        self.name = f"Meilisearch at {self._url}"
        self.http = meilisearch.Client(self._url, key, timeout=_REQUEST_SECONDS).http

    def get(self, path: str, *ignore: str) -> Any:
        return self.call(lambda: self.http.get(path), *ignore)

    def index(self, name: str) -> Document | None:
        index: Document | None = self.get(f"indexes/{name}", "index_not_found")
        return None if index is None else self._checked(index, "primaryKey")

    def fetch(self, name: str, **query: Any) -> Any:
        return self.call(lambda: self.http.post(f"indexes/{name}/documents/fetch", query), "index_not_found")

    def count(self, name: str) -> int | None:
        page = self.fetch(name, limit=0)
        return None if page is None else int(self._checked(page, "total")["total"])

    def run_task(self, request: Callable[[], Any], *ignore: str) -> None:
        """Returns once the request's task has succeeded."""
        queued = self.call(request)
        task = await_task(
            self.name, lambda: self.task(queued), lambda it: it["status"] not in ("enqueued", "processing")
        )
        error = task.get("error") or {"type": "internal", "message": f"the task was {task['status']}"}
        if task["status"] != "succeeded" and error.get("code") not in ignore:
            status = 500 if error.get("type") in ("internal", "system") else 400
            raise self._error_for(status, error.get("code"), error.get("message"))

    def task(self, queued: Document) -> Document:
        return self._checked(self.get(f"tasks/{self._checked(queued, 'taskUid')['taskUid']}"), "status")

    def delete_nothing(self, name: str) -> Any:
        return self.http.post(f"indexes/{name}/documents/delete-batch", [unused_id()])

    def call[T](self, request: Callable[[], T], *ignore: str) -> Any:
        return with_retries(lambda: self.call_once(request, *ignore))

    def call_once[T](self, request: Callable[[], T], *ignore: str) -> T | None:
        try:
            return request()
        except MeilisearchApiError as error:
            if error.code in ignore:
                return None
            reply = getattr(error.__cause__, "response", None)
            retry_after = None if reply is None else reply.headers.get("retry-after")
            raise self._error_for(error.status_code, error.code, error.message, retry_after) from None
        except MeilisearchTimeoutError:
            raise TryAgain(f"{self.name} did not answer in time") from None
        except requests.JSONDecodeError:
            raise self._not_meilisearch() from None
        except MeilisearchCommunicationError, requests.RequestException:
            raise TryAgain(f"{self.name} cannot be reached") from None

    def _checked(self, answer: object, field: str) -> Document:
        if not isinstance(answer, dict) or field not in answer:
            raise self._not_meilisearch()
        return answer

    def _not_meilisearch(self) -> StopSync:
        return StopSync(f"{self._url} does not answer as Meilisearch does. Check the URL")

    def _error_for(self, status: int, code: str | None, message: object, retry_after: str | None = None) -> Exception:
        detail = str(message)[:400]
        if code == "vector_embedding_error":
            return self._embedding_error(detail)
        if status == 413 or _DOCUMENT_ERRORS.fullmatch(code or ""):
            return JobError(detail)
        if status in (401, 403):
            return StopSync(
                "Meilisearch refused the API key. Enter one that may read and write this index "
                "and, for search fields or a rebuild, its settings"
            )
        if is_busy(status):
            return Busy(f"{self.name} is temporarily unavailable: {detail}", retry_after)
        return StopSync(f"{self.name} refused the request: {detail}")

    def _embedding_error(self, detail: str) -> Exception:
        """One code covers outages, bad keys and bad documents. Only Meilisearch's message tells them apart."""
        if "runtime error:" in detail:
            return TryAgain(f"The embedder of {self.name} is temporarily unavailable: {detail}")
        if "could not authenticate" in detail:
            return StopSync(f"{self.name} cannot embed documents: {detail}. Check the embedder's API key")
        return JobError(detail)
