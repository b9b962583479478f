"""Producers that the mapper knows by their fields. Adding one takes a few lines here.

Each job field lists its paths, and the first with a value wins. With `fields: auto`, the rest is guessed.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from pipeline_studio.common.documents import Document
from pipeline_studio.sources.mapping.names import plain_name

# The XML and table readers say what a record is, by wrapping it in one of these fields.
WRAPPERS = TABLE_ROW, XML_JOB, FEED_ITEM = "<row>", "<job>", "<item>"
_WE_WORK_REMOTELY = re.compile(r"https?://weworkremotely\.com(?![\w.@-])", re.IGNORECASE)


class Producer(NamedTuple):
    label: str
    telltale: str  # the names that all its records have
    paths: dict[str, str]
    source: str = ""  # the job's, where no field gives one
    company_key: str = ""  # the field beside the list of jobs that names the company
    adjust: Callable[[Document], Document] | None = None  # for what paths cannot say


def _split_company_from_title(values: Document) -> Document:
    """We Work Remotely's jobs are all remote and titled “Company: Role”. Elsewhere a colon may mean anything."""
    if not _WE_WORK_REMOTELY.match(values["apply_url"]):
        return values
    company, colon, title = values["title"].partition(": ")
    named = {"company_name": company, "title": title} if colon and not values["company_name"] else {}
    return values | named | {"is_remote": True}


# Also LinkedIn's XML, WP Job Manager, NEOGOV and Teamtailor's RSS.
_XML = {
    "company.logo": "companylogo logo",
    "location": "location locations joblocation office region",
    "more_locations": "additionaloffices",
    "location.city": "city",
    "location.state": "state province region",
    "location.country": "country countrycode",
    "is_remote": "remote isremote",
    "workplace": "remotetype workplacetype workplacetypes remotestatus",
    "expires_at": "expirationdate expirydate expiresat expires expiration validthrough validuntil closingdate "
    "applicationdeadline advertisetodatetimeutc",
    "compensation": "salary salaries salaryinformation",
    "compensation.min": "minimumsalary salarymin",
    "compensation.max": "maximumsalary salarymax",
    "compensation.currency": "salarycurrency",
    "compensation.period": "salaryinterval salaryperiod",
}
_INDEED = _XML | {
    "id": "referencenumber referenceid id jobid reference guid partnerjobid",
    "title": "title jobtitle name",
    "description": "description jobdescription content body jobdescriptions",
    "company.name": "company companyname employer subcompany",
    "company.url": "companyurl",
    "apply_url": "url applyurl joburl link",
    "published_at": "publishdate date dateposted pubdate createdat",
    "day_first_date": "publishdate",  # with no `fields`, where nobody is asked
    "tags": "category categories department",
    "employment_type": "jobtype employmenttype schedule",
}
_RSS = _XML | {
    "id": "guid id link",
    "title": "title",
    "description": "encoded content description summary",
    "company.name": "company companyname",
    "apply_url": "link guid",
    "published_at": "pubdate published date updated",
    "tags": "category jobcategory department",
    "employment_type": "jobtype employmenttype type",
}
_JOB_POSTING = {
    "id": "identifier",
    "title": "title name",
    "description": "description",
    "company.name": "hiringOrganization.name hiringOrganization",
    "company.url": "hiringOrganization.sameAs hiringOrganization.url",
    "company.logo": "hiringOrganization.logo",
    "apply_url": "url",
    "location": "jobLocation applicantLocationRequirements",
    "workplace": "jobLocationType",
    "published_at": "datePosted",
    "expires_at": "validThrough",
    "employment_type": "employmentType",
    "compensation": "baseSalary",
    "compensation.currency": "salaryCurrency",
}
_JSON_FEED = {
    "id": "id",
    "title": "title",
    "description": "content_html content_text summary",
    "apply_url": "url external_url",
    "published_at": "date_published date_modified",
    "tags": "tags",
}

# The first that fits is used.
PRODUCERS = {
    "xml": Producer("XML", XML_JOB, _INDEED, "xml"),
    "rss": Producer("RSS or Atom", FEED_ITEM, _RSS, "rss", adjust=_split_company_from_title),
    "jobspy": Producer(
        "JobSpy",
        "site job_url job_url_direct",
        {"apply_url": "job_url_direct job_url", "company.url": "company_url_direct company_url", "source": "site"},
    ),
    "teamtailor": Producer(
        "Teamtailor",
        "_jobposting",
        {field: " ".join(f"_jobposting.{path}" for path in paths.split()) for field, paths in _JOB_POSTING.items()}
        | _JSON_FEED,
        "teamtailor",
        company_key="title",
    ),
    "schema.org": Producer("schema.org JobPosting", "@type hiringOrganization", _JOB_POSTING),
    "json-feed": Producer("JSON Feed", "id content_html", _JSON_FEED),
    "wp-job-manager": Producer(
        "WP Job Manager",
        "date_gmt meta job-types",
        {
            "published_at": "date_gmt",
            "apply_url": "link",
            "company.name": "meta._company_name",
            "company.url": "meta._company_website",
            "location": "meta._job_location",
            "is_remote": "meta._remote_position",
            "expires_at": "meta._job_expires",
            "compensation": "meta._job_salary",
            "compensation.currency": "meta._job_salary_currency",
            "compensation.period": "meta._job_salary_unit",
        },
    ),
    "smartrecruiters": Producer(
        "SmartRecruiters",
        "releasedDate name company",
        {"description": "jobAd.sections", "apply_url": "applyUrl postingUrl", "tags": "department function"},
        "smartrecruiters",
    ),
    "workday": Producer(
        "Workday", "externalPath title", {"id": "externalPath", "location": "locationsText"}, "workday"
    ),
    "workable": Producer(
        "Workable",
        "shortcode telecommuting",
        {
            "id": "shortcode",
            "title": "title",
            "description": "description full_description",
            "apply_url": "application_url url",
            "published_at": "published_on created_at",
            "location": "locations",
            "location.city": "city",
            "location.state": "state",
            "location.country": "country",
            "is_remote": "telecommuting",
            "employment_type": "employment_type",
            "tags": "department",
        },
        "workable",
        company_key="name",
    ),
    "recruitee": Producer(
        "Recruitee",
        "careers_url careers_apply_url",
        {
            "id": "id",
            "title": "title",
            "description": "description",
            "more_description": "requirements",
            "company.name": "company_name",
            "apply_url": "careers_apply_url careers_url",
            "published_at": "published_at created_at",
            "expires_at": "close_at",
            "location": "locations",
            "location.city": "city",
            "location.state": "state_name",
            "location.country": "country_code",
            "is_remote": "remote",
            "is_hybrid": "hybrid",
            "is_onsite": "on_site",
            "employment_type": "employment_type_code",
            "compensation": "salary",
            "tags": "department tags",
        },
        "recruitee",
    ),
}
NO_PRODUCER = Producer("", "", {})


def unwrapped(record: Document) -> tuple[str, Document]:
    """The wrapper's name, if there is one, and the record's own fields."""
    for name in WRAPPERS:
        if isinstance(inner := record.get(name), dict):
            return name, inner
    return "", record


def producer_of(record: Document) -> str:
    wrapper, fields = unwrapped(record)
    names = {wrapper, *map(plain_name, fields)}
    return next(
        (name for name, each in PRODUCERS.items() if names.issuperset(map(plain_name, each.telltale.split()))), ""
    )
