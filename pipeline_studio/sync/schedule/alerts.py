"""Tells an optional webhook when a feed's trouble begins and when it ends."""

import html
import logging

from pydantic import Field, SecretStr, field_validator

from pipeline_studio.common.errors import TryAgain, UserError
from pipeline_studio.common.settings import Settings, checked_url
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.secrets import unsealed
from pipeline_studio.store.settings import read_setting
from pipeline_studio.store.tables import Feed, now

ALERTS_SETTING = "alerts"
_REQUEST_SECONDS = 10
_RECOVERIES = {
    "paused": "It has resumed.",
    "stopped": "It syncs again.",
    "held": "It is no longer held.",
    "failures": "Its failed jobs are back to what they were.",
    "source": "Its sources can be read again.",
}

log = logging.getLogger(__name__)


class Alerts(Settings):
    url: SecretStr | None = Field(
        None,
        title="Alert webhook",
        description="It gets JSON with a text field, as Slack's incoming webhooks take it.",
    )

    @field_validator("url")
    @classmethod
    def _is_a_web_address(cls, url: SecretStr | None) -> SecretStr | None:
        return SecretStr(checked_url(url.get_secret_value())) if url else None

    def post(self, event: str, feed: str, trouble: str, message: str) -> None:
        import httpx

        if not self.url:
            raise UserError("Enter the webhook's address first")
        text = html.escape(f"Pipeline Studio, feed “{feed}”: {message}", quote=False)  # in Slack, <…> is a command
        alert = {"text": text, "event": event, "feed": feed, "trouble": trouble, "message": message}
        try:
            reply = httpx.post(
                self.url.get_secret_value(), json=alert | {"at": now().isoformat()}, timeout=_REQUEST_SECONDS
            )
        except httpx.HTTPError, httpx.InvalidURL:
            raise TryAgain("The alert webhook cannot be reached") from None
        if not reply.is_success:
            raise TryAgain(f"The alert webhook answered HTTP {reply.status_code}")


def has_unsent_alerts(feed: Feed) -> bool:
    return feed.troubles.keys() != set(feed.alerted)


def send_alerts(feed_id: int) -> None:
    """Call with the feed's lock held. What cannot be sent now is left for the next call."""
    with reading() as session:
        feed, stored = catalog.by_id(session, Feed, feed_id), read_setting(session, ALERTS_SETTING)
    if not stored:
        return
    try:
        for kind in sorted(feed.troubles.keys() ^ set(feed.alerted)):
            event, message = (
                ("trouble", feed.troubles[kind]) if kind in feed.troubles else ("recovered", _RECOVERIES[kind])
            )
            Alerts.model_validate(unsealed(stored)).post(event, feed.name, kind, message)
            with writing() as session:
                current = catalog.by_id(session, Feed, feed_id)
                current.alerted = sorted(set(current.alerted) ^ {kind})
    except (TryAgain, UserError) as error:
        log.warning("An alert about “%s” was not sent: %s", feed.name, error)
