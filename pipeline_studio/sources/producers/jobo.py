"""A job from Jobo's feed. It keeps its own fields and gains those of the job shape."""

from pipeline_studio.common.documents import Document
from pipeline_studio.jobs.shape import NOWHERE, job, place
from pipeline_studio.jobs.tolerant import fields, items, objects, text

NAME = "Jobo"
TELLTALE_FIELDS = {"listing_url", "normalized_title", "date_posted", "workplace_type"}


def convert(posting: Document) -> Document:
    from pipeline_studio.jobs.places.cleaning import clean_places

    company, locations = fields(posting.get("company")), objects(posting.get("locations"))
    places = [_place(each) for each in locations]
    levels = fields(posting.get("qualifications")).values()
    shaped = job(
        id=posting.get("id"),
        title=posting.get("title"),
        description=posting.get("description"),
        company_name=company.get("name"),
        company_url=company.get("website"),
        company_logo=company.get("logo_url"),
        locations=places,
        apply_url=text(posting.get("apply_url")) or posting["listing_url"],
        published_at=posting["date_posted"] or posting.get("created_at"),
        tags=[skill for level in levels for skill in items(fields(level).get("skills"))],
        source=text(posting.get("source")) or "jobo",
        workplace=posting["workplace_type"],
        employment_type=posting.get("employment_type"),
        expires_at=posting.get("valid_through"),
        extra={},
    )
    shaped["company"] = company | shaped["company"]
    shaped["locations"] = [
        own | gained
        for own, written in zip(locations, places, strict=True)
        for gained in clean_places([written]) or [NOWHERE]
    ]
    shaped["compensation"] |= fields(posting.get("compensation"))
    return posting | shaped


def _place(own: Document) -> Document:
    address = own.get("city"), own.get("region"), own.get("country")
    return place(*address, text=None if any(address) else own.get("location"))
