"""A job from Ashby's job posting API."""

from pipeline_studio.engine.documents import Document
from pipeline_studio.sources.shapes.job import job, other_fields, pay, place, remote_from_workplace

NAME = "Ashby"
TELLTALE_FIELDS = {"jobUrl", "isListed"}
_USED = {"id", "title", "descriptionHtml", "descriptionPlain", "applyUrl", "publishedAt", "employmentType", "isListed"}


def convert(posting: Document) -> Document | None:
    if posting["isListed"] is False:
        return None
    workplace = posting.get("workplaceType")
    return job(
        id=posting.get("id") or posting["jobUrl"].rstrip("/").rpartition("/")[2],
        title=posting.get("title"),
        description=posting.get("descriptionHtml"),
        company_name=posting.get("board"),
        locations=map(_place, [posting, *(posting.get("secondaryLocations") or ())]),
        apply_url=posting.get("applyUrl") or posting["jobUrl"],
        published_at=posting.get("publishedAt"),
        tags=[posting.get("department"), posting.get("team")],
        source="ashby",
        # isRemote is also true for hybrid jobs, so it counts only where nothing better is said.
        is_remote=remote_from_workplace(workplace) if workplace else posting.get("isRemote"),
        employment_type=posting.get("employmentType"),
        compensation=_salary(posting.get("compensation") or {}),
        extra=other_fields(posting, _USED),
    )


def _place(located: Document) -> Document:
    address = located.get("address") or {}
    address = address.get("postalAddress") or address
    found = place(address.get("addressLocality"), address.get("addressRegion"), address.get("addressCountry"))
    return found if any(found.values()) else place(located.get("location"))


def _salary(compensation: Document) -> Document | None:
    tiers = compensation.get("compensationTiers") or ()
    components = [
        *(compensation.get("summaryComponents") or ()),
        *(each for tier in tiers for each in tier.get("components") or ()),
    ]
    for each in components:
        if each.get("compensationType") == "Salary":
            return pay(each.get("minValue"), each.get("maxValue"), each.get("currencyCode"), each.get("interval"))
    return None
