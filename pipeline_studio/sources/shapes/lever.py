"""A posting from Lever's postings API."""

import html

from pipeline_studio.engine.documents import Document
from pipeline_studio.sources.shapes.job import job, other_fields, pay, place, remote_from_workplace

NAME = "Lever"
TELLTALE_FIELDS = {"hostedUrl", "categories", "text"}
_IN_DESCRIPTION = ("description", "descriptionBody", "opening", "additional")
_USED = {"id", "text", "lists", "applyUrl", "createdAt", "salaryRange", "categories", *_IN_DESCRIPTION}
_USED |= {f"{name}Plain" for name in _IN_DESCRIPTION}


def convert(posting: Document) -> Document:
    categories = posting["categories"] or {}
    main = categories.get("location")
    others = [place(text=name) for name in categories.get("allLocations") or () if name != main]
    salary = posting.get("salaryRange") or {}
    return job(
        id=posting.get("id"),
        title=posting["text"],
        description=_whole_description(posting),
        company_name=posting.get("board"),
        locations=[place(text=main, country=posting.get("country")), *others],
        apply_url=posting.get("applyUrl") or posting["hostedUrl"],
        published_at=posting.get("createdAt"),
        tags=[categories.get("department"), categories.get("team")],
        source="lever",
        is_remote=remote_from_workplace(posting.get("workplaceType")),
        employment_type=categories.get("commitment"),
        compensation=pay(salary.get("min"), salary.get("max"), salary.get("currency"), salary.get("interval")),
        extra=other_fields(posting, _USED),
    )


def _whole_description(posting: Document) -> str:
    lists = (
        f"<h3>{html.escape(each.get('text') or '', quote=False)}</h3><ul>{each.get('content') or ''}</ul>"
        for each in posting.get("lists") or ()
    )
    return "".join([posting.get("description") or "", *lists, posting.get("additional") or ""])
