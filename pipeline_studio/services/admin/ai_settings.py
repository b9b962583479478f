"""The AI service's settings, its models, and what has been spent there."""

from dataclasses import dataclass

from pipeline_studio.common.documents import Document
from pipeline_studio.common.settings import parse_settings
from pipeline_studio.engine.ai.endpoint import Endpoint, check_key
from pipeline_studio.services import adapters
from pipeline_studio.store import catalog, spending
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.secrets import sealed
from pipeline_studio.store.settings import read_setting, write_setting
from pipeline_studio.store.tables import Feed, Spent
from pipeline_studio.sync.ai.session import ENDPOINT_SETTING, endpoint_from_environment


def ai_form() -> Document:
    return adapters.for_form(_stored())


def save_ai_settings(values: Document) -> None:
    endpoint = parse_settings(Endpoint, adapters.from_form(values, _stored()), "AI settings")
    with writing() as session:
        write_setting(session, ENDPOINT_SETTING, sealed(endpoint))


def check_ai_settings(values: Document) -> str:
    """Tries the form's values as a sync would use them: under those of the environment."""
    return check_key(
        parse_settings(Endpoint, adapters.from_form(values, _stored()) | endpoint_from_environment(), "AI settings")
    )


def _stored() -> Document:
    with reading() as session:
        return read_setting(session, ENDPOINT_SETTING) or {}


@dataclass(frozen=True)
class MonthlySpend:
    month: str
    feed: Feed | None  # None for tests, `run` and deleted feeds
    spent: Spent


def monthly_spend() -> list[MonthlySpend]:
    """The latest month first."""
    with reading() as session:
        feeds: dict[int | None, Feed] = {feed.id: feed for feed in catalog.every(session, Feed)}
    lines = [MonthlySpend(month, feeds.get(feed_id), spent) for (month, feed_id), spent in spending.by_month_and_feed()]
    return sorted(lines, key=lambda line: (line.month, line.spent.cost), reverse=True)
