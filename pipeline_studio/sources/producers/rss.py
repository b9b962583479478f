"""An <item> of an RSS feed, or an <entry> of an Atom feed."""

import re

from pipeline_studio.common.documents import Document
from pipeline_studio.jobs.shape import job
from pipeline_studio.jobs.tolerant import text
from pipeline_studio.sources.producers.elements import Elements
from pipeline_studio.sources.producers.indeed import is_remote

NAME = "RSS"
WRAPPER = "<item>"
TELLTALE_FIELDS = {WRAPPER}
# Its jobs are all remote and titled “Company: Role”. Elsewhere a colon may mean anything.
_WE_WORK_REMOTELY = re.compile(r"https?://weworkremotely\.com(?![\w.@-])", re.IGNORECASE)


def convert(record: Document) -> Document:
    fields = Elements(record[WRAPPER])
    link = fields.markup("link") or _atom_link(fields)
    title, company, remote = fields.text("title"), fields.text("company", "companyname"), is_remote(fields)
    if _WE_WORK_REMOTELY.match(link):
        remote = True
        if not company and ": " in title:
            company, title = title.split(": ", 1)
    guid = fields.markup("guid", "id")
    return job(
        id=guid or link or None,
        title=title,
        description=fields.markup("encoded", "content", "description", "summary"),
        company_name=company,
        company_logo=fields.markup("companylogo", "logo"),
        locations=fields.places(),
        apply_url=link or (guid if guid.startswith(("http://", "https://")) else None),
        published_at=fields.date("pubdate", "published", "date", "updated"),
        tags=fields.texts("category", "jobcategory", "department"),
        source="rss",
        is_remote=remote,
        employment_type=fields.text("jobtype", "employmenttype", "type"),
        expires_at=fields.expiry(),
        extra=fields.rest(),
    )


def _atom_link(fields: Elements) -> str:
    links = (each for each in fields.values("link") if isinstance(each, dict))
    return next((text(each.get("href")) or "" for each in links if each.get("rel", "alternate") == "alternate"), "")
