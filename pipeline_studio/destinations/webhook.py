import base64
import hashlib
import uuid
from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import UTC, datetime
from urllib.parse import urlsplit

import httpx
from pydantic import Field, SecretStr, field_validator
from standardwebhooks import Webhook

from pipeline_studio.common.errors import JobError, StopSync, TryAgain
from pipeline_studio.common.retrying import Busy, is_busy
from pipeline_studio.common.settings import AddressWithLogin, Key, redacted, widget
from pipeline_studio.common.url_secrets import spellings_of_secrets
from pipeline_studio.destinations.base import (
    Connection,
    Delivery,
    Destination,
    Limits,
    Refusals,
    change_line,
    server_address,
)
from pipeline_studio.destinations.shared.isolation import Isolator
from pipeline_studio.destinations.shared.waiting import with_retries

_REQUEST_SECONDS = 30
_MIN_KEY_BYTES = 24
_BAD_CONTENT_STATUSES = (400, 409, 413, 422)
_QUOTED_CHARACTERS = 300


class WebhookDestination(Destination):
    """Your own endpoint. It gets batches of changes, signed to Standard Webhooks."""

    label = "Webhook"
    limits = Limits(batch_documents=500, batch_bytes=900_000)  # nginx takes 1 MB unless told otherwise

    url: AddressWithLogin = Field(
        title="URL",
        description="Its query values and password are kept as secrets.",
        json_schema_extra=widget("text", placeholder="https://example.com/hooks/jobs"),
    )
    secret: Key = Field(
        title="Signing secret",
        description="whsec_ and then at least 24 random bytes in base64, as from: openssl rand -base64 32",
    )

    @field_validator("secret")
    @classmethod
    def _usable_for_signing(cls, secret: SecretStr) -> SecretStr:
        text = secret.get_secret_value().removeprefix("whsec_")
        try:
            key = base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
        except ValueError:
            key = b""
        if len(key) < _MIN_KEY_BYTES:
            raise ValueError("write whsec_ and then at least 24 bytes in base64, as from: openssl rand -base64 32")
        return secret

    def address(self) -> str:
        query = urlsplit(self.url).query  # it may choose the receiver, and it may hold a token
        return server_address(self.url) + (f"?{hashlib.sha256(query.encode()).hexdigest()[:8]}" if query else "")

    def connect(self) -> Connection:
        return _Receiver(self)

    def check(self) -> str:
        with closing(_Receiver(self)) as receiver:
            receiver.send_empty_batch()
        return "The receiver accepted a signed, empty batch."


class _Receiver(Connection):
    def __init__(self, settings: WebhookDestination) -> None:
        self._url, self._name = settings.url, f"The receiver at {server_address(settings.url)}"
        self._secret = settings.secret.get_secret_value()
        self._http = httpx.Client(timeout=_REQUEST_SECONDS, follow_redirects=False)
        self._isolator = Isolator(self._name, self._upsert)

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        refusals = self._isolator.write(deliveries)
        if not self._isolator.has_written:
            self.send_empty_batch()  # many receivers answer a wrong signature with 400, which is no job's fault
        return refusals

    def remove(self, keys: Sequence[str]) -> None:
        try:
            self._send(change_line(key, None) for key in keys)
        except JobError as error:
            raise StopSync(f"{self._name} refused deletions ({error}). It must accept them, unknown ids too") from None

    def send_empty_batch(self) -> None:
        try:
            self._send([])
        except JobError as error:
            raise StopSync(
                f"{self._name} refused even an empty batch ({error}). Check that it has the same secret"
            ) from None

    def close(self) -> None:
        self._http.close()

    def _upsert(self, deliveries: Sequence[Delivery]) -> Refusals:
        self._send(change_line(key, body) for key, body in deliveries)
        return {}

    def _send(self, changes: Iterable[bytes]) -> None:
        message_id, body = f"msg_{uuid.uuid4().hex}", b"[%s]" % b",".join(changes)
        with_retries(lambda: self._post(message_id, body))

    def _post(self, message_id: str, body: bytes) -> None:
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(self._secret).sign(message_id, now, body),
        }
        try:
            reply = self._http.post(self._url, content=body, headers=headers)
        except httpx.ConnectError as error:
            raise TryAgain(f"{self._name} cannot be reached: {error}") from None
        except httpx.TimeoutException:
            raise TryAgain(f"{self._name} did not answer in {_REQUEST_SECONDS} seconds") from None
        except httpx.RequestError:
            raise Busy(f"{self._name} closed the connection") from None
        if not reply.is_success:
            raise self._error_for(reply)

    def _error_for(self, reply: httpx.Response) -> Exception:
        status = reply.status_code
        secrets = [self._secret.removeprefix("whsec_"), *spellings_of_secrets(self._url)]
        text = " ".join(redacted(reply.text, secrets).split())
        detail = f"HTTP {status} {text[:_QUOTED_CHARACTERS]}".strip()
        if status in _BAD_CONTENT_STATUSES:
            return JobError(detail)
        if is_busy(status):
            return Busy(f"{self._name} is temporarily unavailable: {detail}", reply.headers.get("retry-after"))
        if status in (401, 403):
            return StopSync(f"{self._name} refused the signature (HTTP {status}). Give it and the feed the same secret")
        if status == 410:
            return StopSync(f"{self._name} is permanently gone (HTTP 410). Enter another URL")
        if status < 400:
            return StopSync(f"{self._name} redirects (HTTP {status}), which is never followed. Enter the final URL")
        return StopSync(f"{self._name} refused the request: {detail}. Check the URL")
