"""A job from Jobo's feed. It keeps its own fields and gains those of the job shape."""

from pipeline_studio.engine.documents import Document
from pipeline_studio.sources.shapes.job import job, place, remote_from_workplace

NAME = "Jobo"
TELLTALE_FIELDS = {"listing_url", "normalized_title", "date_posted", "workplace_type"}


def convert(posting: Document) -> Document:
    company, locations = posting.get("company") or {}, posting.get("locations") or []
    places = [place(each.get("city"), each.get("region"), each.get("country")) for each in locations]
    levels = (posting.get("qualifications") or {}).values()
    shaped = job(
        id=posting.get("id"),
        title=posting.get("title"),
        description=posting.get("description"),
        company_name=company.get("name"),
        company_url=company.get("website"),
        company_logo=company.get("logo_url"),
        locations=places,
        apply_url=posting.get("apply_url") or posting["listing_url"],
        published_at=posting["date_posted"] or posting.get("created_at"),
        tags=[skill.get("name") for level in levels for skill in (level or {}).get("skills") or ()],
        source=posting.get("source") or "jobo",
        is_remote=remote_from_workplace(posting["workplace_type"]),
        employment_type=posting.get("employment_type"),
        expires_at=posting.get("valid_through"),
        extra={},
    )
    del shaped["extra"]
    shaped["company"] = company | shaped["company"]
    shaped["locations"] = [own | gained for own, gained in zip(locations, places, strict=True)]
    shaped["compensation"] |= posting.get("compensation") or {}
    return posting | shaped
