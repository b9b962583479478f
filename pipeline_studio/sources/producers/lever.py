"""A posting from Lever's postings API."""

import html

from pipeline_studio.common.documents import Document
from pipeline_studio.jobs.shape import job, other_fields, pay, place
from pipeline_studio.jobs.tolerant import fields, items, objects, text

NAME = "Lever"
TELLTALE_FIELDS = {"hostedUrl", "categories", "text"}
_IN_DESCRIPTION = ("description", "descriptionBody", "opening", "additional")
_USED = {"id", "text", "lists", "applyUrl", "createdAt", "salaryRange", "categories", *_IN_DESCRIPTION}
_USED |= {f"{name}Plain" for name in _IN_DESCRIPTION}


def convert(posting: Document) -> Document:
    categories = fields(posting["categories"])
    main = categories.get("location")
    others = [place(text=name) for name in items(categories.get("allLocations")) if name != main]
    salary = fields(posting.get("salaryRange"))
    return job(
        id=posting.get("id"),
        title=posting["text"],
        description=_whole_description(posting),
        company_name=posting.get("board"),
        locations=[place(text=main, country=posting.get("country")), *others],
        apply_url=text(posting.get("applyUrl")) or posting["hostedUrl"],
        published_at=posting.get("createdAt"),
        tags=[categories.get("department"), categories.get("team")],
        source="lever",
        workplace=posting.get("workplaceType"),
        employment_type=categories.get("commitment"),
        compensation=pay(salary.get("min"), salary.get("max"), salary.get("currency"), salary.get("interval")),
        extra=other_fields(posting, _USED),
    )


def _whole_description(posting: Document) -> object:
    opening = posting.get("description") or ""
    lists = (
        f"<h3>{html.escape(_markup(each.get('text')), quote=False)}</h3><ul>{_markup(each.get('content'))}</ul>"
        for each in objects(posting.get("lists"))
    )
    return "".join([opening, *lists, _markup(posting.get("additional"))]) if isinstance(opening, str) else opening


def _markup(value: object) -> str:
    return value if isinstance(value, str) else ""
