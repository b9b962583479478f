import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import meilisearch
import requests
from meilisearch.errors import MeilisearchApiError, MeilisearchCommunicationError, MeilisearchTimeoutError
from meilisearch.models.task import TaskInfo
from pydantic import Field, ValidationError

from pipeline_studio.destinations.base import (
    Connection,
    Delivery,
    Destination,
    Limits,
    Refusals,
    encoded_id,
    server_address,
    with_field,
    write_isolating,
)
from pipeline_studio.engine.settings import Key, WebAddress, widget
from pipeline_studio.errors import JobError, StopSync, TryAgain

_DEFAULT_PRIMARY_KEY = "job_key"
_ALLOWED_ID = re.compile(r"[A-Za-z0-9_-]{1,511}")
_REQUEST_SECONDS = 60
_TASK_SECONDS = 1800
_DOCUMENT_FAULTS = re.compile(
    r"(invalid|missing)_document_.*|invalid_(geo|vector).*|document_fields_limit_reached|max_fields_limit_exceeded|malformed_payload"
)


class MeilisearchDestination(Destination):
    """An index on a Meilisearch server. It is created if it does not exist."""

    label = "Meilisearch"
    limits = Limits(batch_documents=10_000, batch_bytes=32_000_000)

    url: WebAddress = Field(title="URL", json_schema_extra=widget("text", placeholder="http://127.0.0.1:7700"))
    api_key: Key | None = Field(
        None, title="API key", description="Needs the documents, indexes.get, indexes.create and tasks.get actions."
    )
    index: str = Field(
        pattern=r"^[A-Za-z0-9_-]{1,400}$", title="Index", json_schema_extra=widget("text", placeholder="jobs")
    )
    primary_key: str | None = Field(
        None,
        pattern=r"^[^.]+$",
        title="Primary key",
        description="The field that holds each job's identity. By default an existing index's own, else job_key.",
    )

    def address(self) -> str:
        return f"{server_address(self.url)}/indexes/{self.index}"

    def connect(self) -> Connection:
        return _Index(self)


class _Index(Connection):
    def __init__(self, settings: MeilisearchDestination) -> None:
        self._url = settings.url.rstrip("/")
        key = settings.api_key.get_secret_value() if settings.api_key else None
        self._client = meilisearch.Client(self._url, key, timeout=_REQUEST_SECONDS)
        self._index = self._client.index(settings.index)
        existing_key = None
        with self._errors(ignore="index_not_found"):
            existing_key = self._index.get_primary_key()
        if existing_key and settings.primary_key not in (None, existing_key):
            raise StopSync(
                f"The index “{settings.index}” has the primary key “{existing_key}”, not “{settings.primary_key}”. "
                "Clear the primary_key setting, or choose another index"
            )
        self._primary_key = existing_key or settings.primary_key or _DEFAULT_PRIMARY_KEY

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        return write_isolating(self._add, deliveries)

    def remove(self, keys: Sequence[str]) -> None:
        with self._errors(ignore="index_not_found"), warnings.catch_warnings(action="ignore"):
            # The client deprecates deleting by id, but filters need a filterable primary key.
            self._confirm(self._index.delete_documents([_id(key) for key in keys]))

    def holds_any(self, keys: Sequence[str]) -> bool:
        for key in keys:
            with self._errors(ignore="index_not_found document_not_found"):
                self._index.get_document(_id(key), {"fields": [self._primary_key]})
                return True
        return False

    def _add(self, deliveries: Sequence[Delivery]) -> None:
        lines: Any = b"\n".join(with_field(body, self._primary_key, _id(key)) for key, body in deliveries)
        with self._errors():
            self._confirm(self._index.add_documents_ndjson(lines, self._primary_key))

    def _confirm(self, queued: TaskInfo) -> None:
        task = self._client.wait_for_task(queued.task_uid, _TASK_SECONDS * 1000, interval_in_ms=25)
        if task.status != "succeeded":
            raise _TaskFailed(task.error or {"type": "internal", "message": f"the task was {task.status}"})

    @contextmanager
    def _errors(self, ignore: str = "") -> Iterator[None]:
        try:
            yield
        except (MeilisearchApiError, _TaskFailed) as error:
            if error.code not in ignore.split():
                raise self._classified(error) from None
        except MeilisearchTimeoutError:
            raise TryAgain(f"Meilisearch at {self._url} did not answer in time") from None
        except (requests.JSONDecodeError, ValidationError, KeyError):
            raise StopSync(f"{self._url} does not answer as Meilisearch does. Check the URL") from None
        except (MeilisearchCommunicationError, requests.RequestException):
            raise TryAgain(f"Meilisearch at {self._url} cannot be reached") from None

    def _classified(self, error: "MeilisearchApiError | _TaskFailed") -> Exception:
        status, said = error.status_code, str(error.message)[:400]
        if status == 413 or _DOCUMENT_FAULTS.fullmatch(error.code or ""):
            return JobError(said)
        if status in (401, 403):
            return StopSync("Meilisearch refused the API key. Enter one that may read and write this index")
        if status in (408, 429) or status >= 500:
            return TryAgain(f"Meilisearch at {self._url} failed for now: {said}")
        return StopSync(f"Meilisearch at {self._url} refused the request: {said}")


class _TaskFailed(Exception):
    """A write that was accepted and then failed, with the attributes of an API error."""

    def __init__(self, error: dict[str, Any]) -> None:
        self.code, self.message = error.get("code"), error.get("message")
        self.status_code = 500 if error.get("type") in ("internal", "system") else 400


def _id(key: str) -> str:
    return encoded_id(key, _ALLOWED_ID.fullmatch)
