"""A job in a few lines, as a job board would show it."""

from dataclasses import dataclass

from pipeline_studio.common.documents import Document, title_of
from pipeline_studio.common.text.html_text import plain_text
from pipeline_studio.common.values import as_text
from pipeline_studio.destinations.builtin import BuiltinDestination
from pipeline_studio.services.public.listings import Listing
from pipeline_studio.sync.overlay.signatures import place_text, places_of

_LENGTH = 160
_PLACES_SHOWN = 2


@dataclass
class JobCard:
    title: str
    company: str
    place: str
    pay: str
    date: str
    url: str
    summary: str
    labels: list[str]  # the workplace and the employment type


def card_of(job: Document) -> JobCard:
    """Of a raw job, whatever it has under the job shape's names."""
    listing = Listing("", job, BuiltinDestination(), is_public=False)
    card, company, regions = listing.card(), job.get("company"), job.get("regions")
    places = [*filter(None, map(place_text, [*places_of(job), *(regions if isinstance(regions, list) else ())]))]
    more = f" and {len(places) - _PLACES_SHOWN:,} more" if len(places) > _PLACES_SHOWN else ""
    return JobCard(
        title_of(job),
        shortened(company if isinstance(company, str) else card.company),
        shortened("; ".join(places[:_PLACES_SHOWN])) + more,
        card.pay,
        card.date,
        card.url,
        shortened(plain_text(listing.description()[:20_000])),
        [shortened(each) for each in (job.get("workplace"), job.get("employment_type")) if isinstance(each, str)],
    )


def shortened(text: str) -> str:
    return text if len(text) <= _LENGTH else f"{text[:_LENGTH]}…"


def sample_text(value: object) -> str:
    return "" if value is None else shortened(plain_text(as_text(value)[:2_000]))


def percent_of(count: int, total: int) -> int:
    """0 only for none, and 100 only for all."""
    percent = round(100 * count / total)
    return min(max(percent, 1), 99) if 0 < count < total else percent
