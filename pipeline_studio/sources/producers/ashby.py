"""A job from Ashby's job posting API."""

from pipeline_studio.common.documents import Document
from pipeline_studio.jobs.shape import job, other_fields, pay, place
from pipeline_studio.jobs.tolerant import fields, items, objects, text

NAME = "Ashby"
TELLTALE_FIELDS = {"jobUrl", "isListed"}
_USED = {"id", "title", "descriptionHtml", "descriptionPlain", "applyUrl", "publishedAt", "employmentType", "isListed"}


def convert(posting: Document) -> Document | None:
    if posting["isListed"] is False:
        return None
    places = [_place(each) for each in (posting, *items(posting.get("secondaryLocations")))]
    return job(
        id=text(posting.get("id")) or (text(posting["jobUrl"]) or "").rstrip("/").rpartition("/")[2],
        title=posting.get("title"),
        description=posting.get("descriptionHtml"),
        company_name=posting.get("board"),
        locations=places,
        apply_url=text(posting.get("applyUrl")) or posting["jobUrl"],
        published_at=posting.get("publishedAt"),
        tags=[posting.get("department"), posting.get("team")],
        source="ashby",
        is_remote=posting.get("isRemote"),
        workplace=_workplace(posting, places),
        employment_type=posting.get("employmentType"),
        compensation=_salary(fields(posting.get("compensation"))),
        extra=other_fields(posting, _USED),
    )


def _workplace(posting: Document, places: list[Document]) -> object:
    """isRemote is also true for hybrid jobs, and false for some placed “Remote”. So the words come first."""
    from pipeline_studio.jobs.workplace import inferred_workplace

    return posting.get("workplaceType") or inferred_workplace(
        "; ".join(each["text"] or "" for each in places), text(posting.get("title")) or ""
    )


def _place(located: object) -> Document:
    if not isinstance(located, dict):
        return place(text=located)
    address = fields(located.get("address"))
    address = fields(address.get("postalAddress")) or address
    parts = (address.get(name) for name in ("addressLocality", "addressRegion", "addressCountry"))
    return place(*parts, text=located.get("location"))


def _salary(compensation: Document) -> Document | None:
    tiers = objects(compensation.get("compensationTiers"))
    components = [
        *objects(compensation.get("summaryComponents")),
        *(each for tier in tiers for each in objects(tier.get("components"))),
    ]
    for each in components:
        if each.get("compensationType") == "Salary":
            return pay(each.get("minValue"), each.get("maxValue"), each.get("currencyCode"), each.get("interval"))
    return None
