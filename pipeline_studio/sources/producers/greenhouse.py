"""A post from Greenhouse's job board API."""

from pipeline_studio.common.documents import Document
from pipeline_studio.common.text.html_text import unescape
from pipeline_studio.common.values import as_list, as_number
from pipeline_studio.jobs.shape import job, other_fields, pay, place, remote_from_workplace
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
        is_remote=remote_from_workplace(_custom_field(post, _WORKPLACE_FIELDS)),
        employment_type=_custom_field(post, _EMPLOYMENT_FIELDS),
        compensation=next(map(_pay, objects(post.get("pay_input_ranges"))), None),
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


def _pay(cents: Document) -> Document:
    low, high = (_from_cents(as_number(cents.get(name))) for name in ("min_cents", "max_cents"))
    return pay(low, high, cents.get("currency_type"))


def _from_cents(cents: float | None) -> float | None:
    if cents is None:
        return None
    return cents / 100 if cents % 100 else cents // 100
