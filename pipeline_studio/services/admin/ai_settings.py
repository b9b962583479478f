"""The AI service's settings, its models, and what has been spent there."""

from dataclasses import dataclass

from pipeline_studio.common.documents import Document
from pipeline_studio.common.settings import parse_settings
from pipeline_studio.engine.ai.endpoint import Endpoint, Model, catalogue, check_key
from pipeline_studio.services.admin.sealed_settings import SealedSettings
from pipeline_studio.services.views import View
from pipeline_studio.store import catalog, spending
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed, Spent
from pipeline_studio.sync.ai.session import ENDPOINT_SETTING, VARIABLES, current_endpoint, endpoint_from_environment

AI_SETTINGS = SealedSettings(ENDPOINT_SETTING, "AI settings", Endpoint)
save_ai_settings = AI_SETTINGS.save


class ModelChoice(View):
    id: str
    name: str
    price: str
    warning: str


def check_ai_settings(values: Document) -> str:
    """Tries the form's values as a sync would use them: under those of the environment."""
    settings = AI_SETTINGS.parsed(values).model_dump(exclude_defaults=True) | endpoint_from_environment()
    return check_key(parse_settings(Endpoint, settings, "AI settings", by_label=True))


def overriding_variables() -> list[str]:
    return [VARIABLES[name] for name in endpoint_from_environment()]


def list_models() -> list[ModelChoice]:
    models = sorted((catalogue(current_endpoint()) or {}).values(), key=lambda model: model.id)
    return [ModelChoice(id=each.id, name=each.name, price=_price(each), warning=_warning(each)) for each in models]


def _price(model: Model) -> str:
    if not model.price:
        return "No listed price"
    prompt, completion = (f"${rate * 1e6:,.2f}" for rate in model.price[:2])
    return f"{prompt} in, {completion} out, per million tokens"


def _warning(model: Model) -> str:
    if model.retires_on:
        return f"This model is retired as of {model.retires_on[:10]}. Choose another."
    return (
        ""
        if model.takes("structured_outputs")
        else "This model does not enforce a schema, so more answers may fail the check."
    )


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
