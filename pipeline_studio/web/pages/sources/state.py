"""A source's page. Only the open tab is read."""

from dataclasses import dataclass, field
from datetime import datetime

import reflex as rx

from pipeline_studio.common.documents import pretty
from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.sources import source_details, source_setup
from pipeline_studio.services.sources.source_details import FieldRate
from pipeline_studio.services.wording import duration_text, when
from pipeline_studio.web.pages.shared.state import Address, PageState
from pipeline_studio.web.pages.sources.line import SourceLine, line_of

TABS = {"": "Jobs", "fields": "Fields", "failed": "Failed", "reads": "Reads"}
_JOBS_AT_FIRST, _MORE_JOBS, _MAX_JOBS = 25, 100, 525
_MAX_JSON_LENGTH = 50_000
_MAX_BOARDS = 500
_READS_CHARTED = 48


@dataclass
class JobLine:
    title: str
    key: str
    company: str
    place: str
    date: str
    link: str


@dataclass
class FailureLine:
    title: str
    place: str
    reason: str


@dataclass
class ReadLine:
    when: str
    exact: str
    counts: list[str]
    message: str
    status: str
    heights: list[str]  # of its bar: the records that gave jobs, and the failed ones


@dataclass
class SourcePage:
    line: SourceLine = field(default_factory=SourceLine)
    is_reading: bool = False
    failed: str = ""
    questions: list[str] = field(default_factory=list)
    lost_fields: str = ""
    tab: str = ""
    note: str = ""  # about the tab's rows
    jobs: list[JobLine] = field(default_factory=list)
    more_link: str = ""
    fields: list[FieldRate] = field(default_factory=list)
    failures: list[FailureLine] = field(default_factory=list)
    reads: list[ReadLine] = field(default_factory=list)
    bars: list[ReadLine] = field(default_factory=list)


class SourceState(PageState, rx.State):
    view: SourcePage = SourcePage()

    def _read(self, address: Address) -> SourcePage:
        source = source_setup.get_source(address.id)
        page = SourcePage(
            line_of(source),
            is_reading=source.records_read is not None,
            failed=f"{source.row.failed_count:,}",
            questions=[f"{each}." for each in source_details.questions_of(source.row)],
            lost_fields=source_details.lost_fields_of(source.row),
            tab=tab if (tab := address.text("tab")) in TABS else "",
        )
        add = {"": _add_jobs, "fields": _add_fields, "failed": _add_failures, "reads": _add_reads}[page.tab]
        add(page, source, address)
        return page


class StoredJobState(PageState, rx.State):
    view: str = ""

    def _read(self, address: Address) -> str:
        job = source_details.stored_job(address.number("job"))
        return pretty(job)[:_MAX_JSON_LENGTH] if job else "This job is no longer stored."


def _add_jobs(page: SourcePage, source: source_setup.SourceView, address: Address) -> None:
    shown, text = min(address.number("jobs") or _JOBS_AT_FIRST, _MAX_JOBS), address.text("q")
    found = source_details.jobs_of(address.id, text, shown + 1)
    for each in found[:shown]:
        card, link = each.card, address.changed(job=each.id)
        page.jobs.append(
            JobLine(card.title or "Job with no title", each.key, card.company, card.place, card.date, link)
        )
    if not found:
        page.note = "No job has these words in its title or id." if text else "No job is stored yet."
    elif len(found) > _MAX_JOBS:
        page.note = "Search to find the others."
    elif len(found) > shown:
        page.more_link = address.changed(jobs=shown + _MORE_JOBS)


def _add_fields(page: SourcePage, source: source_setup.SourceView, address: Address) -> None:
    page.fields, count = source_details.field_rates(address.id), source.row.job_count
    jobs = (
        f"a sample of {source_details.JOBS_SAMPLED} jobs"
        if count > source_details.JOBS_SAMPLED
        else counted(count, "job")
    )
    page.note = f"How often each field has a value, in {jobs}." if count else "No job is stored yet."


def _add_failures(page: SourcePage, source: source_setup.SourceView, address: Address) -> None:
    row, reads = source.row, source_details.reads_of(address.id)
    for part, state in list(row.failing.items())[:_MAX_BOARDS]:
        since = f"First failed {when(datetime.fromisoformat(state['since']))}"
        page.failures.append(FailureLine(part or "The whole source", since, state["reason"]))
    records = reads[0].failures if reads and row.failed_count else []
    page.failures += [
        FailureLine(each["title"] or each["key"] or "Record with no title", each["place"].capitalize(), each["reason"])
        for each in records
    ]
    if not page.failures:
        page.note = "Nothing failed in the last read."
    elif row.failed_count > len(records):
        page.note = f"The first {len(records)} of {counted(row.failed_count, 'failed record')}."


def _add_reads(page: SourcePage, source: source_setup.SourceView, address: Address) -> None:
    reads = source_details.reads_of(address.id)
    tallest = max((each.read for each in reads[:_READS_CHARTED]), default=0)
    page.reads = [
        ReadLine(
            f"{when(each.read_at)} · {duration_text(each.seconds)}",
            f"{each.read_at:%Y-%m-%d %H:%M:%S} UTC: {counted(each.read, 'record')}, {each.failed:,} failed",
            [f"{count:,}" for count in (each.read, each.failed, each.stored)],
            each.message,
            "failed" if each.message else "",
            [f"max(3px, {n / max(tallest, 1):.1%})" if n else "0" for n in (each.read - each.failed, each.failed)],
        )
        for each in reads
    ]
    page.bars = page.reads[:_READS_CHARTED][::-1]
    page.note = f"Records in each read, up to {tallest:,}" if reads else "It has not been read yet."
