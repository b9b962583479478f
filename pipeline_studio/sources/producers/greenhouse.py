"""A post from Greenhouse's job board API."""

import re

from pipeline_studio.common.documents import Document
from pipeline_studio.common.text.html_text import unescape
from pipeline_studio.common.values import as_list, as_number
from pipeline_studio.jobs.shape import job, other_fields, place
from pipeline_studio.jobs.tolerant import items, named, objects

NAME = "Greenhouse"
TELLTALE_FIELDS = {"absolute_url", "internal_job_id"}
_USED = {
    "id",
    "title",
    "content",
    "company_name",
    "location",
    "absolute_url",
    "first_published",
    "application_deadline",
}
# Greenhouse has no such fields, so employers add their own.
_EMPLOYMENT_FIELDS = {"employment type", "employment status", "job type", "time type", "contract type"}
_WORKPLACE_FIELDS = {"workplace type", "workplace", "location type", "work model"}
_NOT_SALARY = re.compile("bonus|equity|commission|relocation|referral|budget", re.IGNORECASE)


def convert(post: Document) -> Document:
    offices = (named(office, "location") or named(office) for office in items(post.get("offices")))
    return job(
        id=post.get("id"),
        title=post.get("title"),
        description=_unescaped(post.get("content")),
        company_name=post.get("company_name"),
        locations=[place(text=each) for each in items(post.get("location"))],
        offices=filter(None, offices),
        apply_url=post["absolute_url"],
        published_at=post.get("first_published") or post.get("updated_at"),
        tags=items(post.get("departments")),
        source="greenhouse",
        workplace=_custom_field(post, _WORKPLACE_FIELDS),
        employment_type=_custom_field(post, _EMPLOYMENT_FIELDS),
        compensation=_pay(post),
        expires_at=post.get("application_deadline"),
        extra=other_fields(post, _USED),
    )


def _custom_field(post: Document, names: set[str]) -> str:
    fields = (each for each in objects(post.get("metadata")) if str(each.get("name")).strip().lower() in names)
    return ", ".join(item for each in fields for item in as_list(each.get("value")) if isinstance(item, str))


def _unescaped(content: object) -> object:
    """The HTML comes escaped once, and from some boards twice."""
    for _ in range(2):
        if isinstance(content, str) and "<" not in content and ("&lt;" in content or "&amp;" in content):
            content = unescape(content)
    return content


def _pay(post: Document) -> Document | None:
    """From its pay ranges, or else from a custom field that holds one."""
    ranges: list[object] = [
        {
            "min": _from_cents(as_number(each.get("min_cents"))),
            "max": _from_cents(as_number(each.get("max_cents"))),
            "currency": each.get("currency_type"),
            "period": each.get("title"),
        }
        for each in objects(post.get("pay_input_ranges"))
    ]
    ranges = ranges or [
        each.get("value")
        for each in objects(post.get("metadata"))
        if each.get("value_type") == "currency_range" and not _NOT_SALARY.search(str(each.get("name")))
    ]
    if not ranges:
        return None
    from pipeline_studio.sources.mapping.pay_fields import read_pay_fields  # slow to import

    return next((found for each in ranges if (found := read_pay_fields(each, {}, None))["min"] or found["max"]), None)


def _from_cents(cents: float | None) -> float | None:
    if cents is None:
        return None
    return cents / 100 if cents % 100 else cents // 100
