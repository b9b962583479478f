"""The feeds' formats. Each is a start, a piece for each job, and an end."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from email.utils import format_datetime
from typing import NamedTuple

from pipeline_studio.common.documents import encode
from pipeline_studio.common.text.spreadsheet import without_formula
from pipeline_studio.jobs.dates import utc_text
from pipeline_studio.services.public.listings import Listing

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_SITEMAP_NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
_MAX_SITEMAP_URL_BYTES = 950  # so that 50,000 of them stay under 50 MB
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_JOB_TYPES = {"full-time": "fulltime", "part-time": "parttime"}


class Channel(NamedTuple):
    title: str
    site_url: str
    own_url: str


class Format(NamedTuple):
    media_type: str
    start: Callable[[Channel], str]
    job: Callable[[Listing, int | None], str]  # also given when the job last changed
    end: str = ""
    separator: str = ""


def _escaped(text: str) -> str:
    return html.escape(_NOT_IN_XML.sub("", text))


def _cdata(text: str) -> str:
    return "<![CDATA[" + _NOT_IN_XML.sub("", text).replace("]]>", "]]]]><![CDATA[>") + "]]>"


def _elements(values: Iterable[tuple[str, str]], written: Callable[[str], str] = _escaped) -> str:
    return "".join(f"<{name}>{written(value)}</{name}>" for name, value in values if value)


def _iso(moment: datetime | None) -> str:
    return utc_text(moment) if moment else ""


def _rfc_822(moment: datetime | None) -> str:
    return format_datetime(moment, usegmt=True) if moment else ""


def _rss_start(channel: Channel) -> str:
    about = {"title": channel.title, "link": channel.site_url, "description": f"The newest jobs of {channel.title}"}
    return (
        f'{_XML}<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<channel>{_elements(about.items())}"
        f'<atom:link href="{_escaped(channel.own_url)}" rel="self" type="application/rss+xml"/>\n'
    )


def _rss_item(job: Listing, _changed_at: int | None) -> str:
    values = [
        ("title", job.title()),
        ("link", job.url()),
        ("pubDate", _rfc_822(job.moment("published_at"))),
        ("dc:creator", job.text("company")),
        *(("category", str(tag)) for tag in job.values("tags")),
    ]
    guid = f'<guid isPermaLink="false">{_escaped(job.key)}</guid>'
    return f"<item>{guid}{_elements(values)}{_elements([('description', job.description())], _cdata)}</item>\n"


def _indeed_start(channel: Channel) -> str:
    return f"{_XML}<source>{_elements([('publisher', channel.title), ('publisherurl', channel.site_url)])}\n"


def _indeed_job(job: Listing, _changed_at: int | None) -> str:
    published, company, kind = _iso(job.moment("published_at")), job.text("company"), job.text("employment_type")
    values = {
        "title": job.title(),
        "date": published,
        "dateposted": published,  # Talent.com's name for it
        "referencenumber": job.key,
        "requisitionid": job.key,
        "url": job.url(),
        "company": company,
        "sourcename": company,
        "city": job.text("city") or ("Remote" if job.is_remote() else ""),
        "state": job.text("state"),
        "country": job.text("country"),
        "description": job.description(),
        "salary": job.pay(separator=""),
        "jobtype": _JOB_TYPES.get(kind, kind),
        "category": ", ".join(map(str, job.values("tags"))),
        "remotetype": "Fully remote" if job.is_remote() else "",
        "expirationdate": _rfc_822(job.moment("expires_at"))[: len("Fri, 15 Jan 2027")],
    }
    return f"<job>{_elements(values.items(), _cdata)}</job>\n"


def _column(name: str) -> Callable[[Listing], str]:
    return lambda job: job.text(name)


_CSV_COLUMNS: dict[str, Callable[[Listing], str]] = {
    "id": lambda job: job.key,
    "title": Listing.title,
    **{name: _column(name) for name in ("company", "city", "state", "country", "is_remote", "employment_type")},
    **{f"salary_{part}": _column(f"pay_{part}") for part in ("min", "max", "currency", "period")},
    "tags": lambda job: ", ".join(map(str, job.values("tags"))),
    "published_at": lambda job: _iso(job.moment("published_at")),
    "expires_at": lambda job: _iso(job.moment("expires_at")),
    "url": Listing.url,
    "apply_url": Listing.apply_url,
    "description": Listing.description,
}


def _csv_row(cells: Iterable[str]) -> str:
    row = io.StringIO()
    csv.writer(row, quoting=csv.QUOTE_ALL).writerow(without_formula(cell.replace("\0", "")) for cell in cells)
    return row.getvalue()


def _sitemap_url(job: Listing, changed_at: int | None) -> str:
    if not (url := job.url()) or len(_escaped(url).encode()) > _MAX_SITEMAP_URL_BYTES:
        return ""
    changed = datetime.fromtimestamp(changed_at, UTC) if changed_at else None
    return f"<url>{_elements([('loc', url), ('lastmod', _iso(changed))])}</url>\n"


def sitemap_index(urls: Iterable[str]) -> str:
    parts = "".join(f"<sitemap><loc>{_escaped(url)}</loc></sitemap>\n" for url in urls)
    return f"{_XML}<sitemapindex {_SITEMAP_NAMESPACE}>\n{parts}</sitemapindex>\n"


SITEMAP = Format("application/xml", lambda _: f"{_XML}<urlset {_SITEMAP_NAMESPACE}>\n", _sitemap_url, "</urlset>\n")
FEEDS = {
    "jobs.rss": Format("application/rss+xml", _rss_start, _rss_item, "</channel></rss>\n"),
    "jobs.xml": Format("application/xml", _indeed_start, _indeed_job, "</source>\n"),
    "jobs.json": Format(
        "application/json", lambda _: '{"jobs":[\n', lambda job, _: encode(job.document()).decode(), "\n]}\n", ",\n"
    ),
    "jobs.csv": Format(
        "text/csv",
        lambda _: _csv_row(_CSV_COLUMNS),
        lambda job, _: _csv_row(each(job) for each in _CSV_COLUMNS.values()),
    ),
}
