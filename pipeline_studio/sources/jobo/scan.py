"""One read of Jobo: the expired ids, then a scan for new and changed jobs, resumed wherever it stopped."""

import secrets
from datetime import datetime, timedelta
from typing import Any

import msgspec

from pipeline_studio.common.documents import Document
from pipeline_studio.common.text.wording import counted
from pipeline_studio.jobs.dates import utc_text
from pipeline_studio.sources.base import Intake, NeedsApproval, Part
from pipeline_studio.sources.formats.records import listed_records
from pipeline_studio.sources.jobo.api import JoboApi, StaleCursor
from pipeline_studio.sources.producers import jobo

_OVERLAP = timedelta(minutes=15)
_EXPIRED_REACH = timedelta(days=7, hours=-1)  # less the time that paging through the list may take
_CREDITS_A_JOB = 3
_CREDITS_A_DOLLAR = 1000


class _FullScanOffer(NeedsApproval):
    pass


class _Bookmark(msgspec.Struct, omit_defaults=True):
    part: str = ""  # names the last full scan; at its end, the jobs that it did not store have closed
    expired_until: datetime | None = None
    watermark: datetime | None = None  # the start of the last finished scan; none during a full one
    scan_start: datetime | None = None  # of the unfinished scan
    cursor: str | None = None
    question: str = ""
    is_about_full_scan: bool = False
    is_approved: bool = False


class Scan:
    def __init__(self, api: JoboApi, intake: Intake, request: Document, id_prefix: str, backfill_limit: int) -> None:
        self._api, self._intake, self._request = api, intake, request
        self._id_prefix, self._backfill_limit = id_prefix, backfill_limit
        self._mark = msgspec.convert(intake.bookmark, _Bookmark)

    def run(self) -> None:
        try:
            self._read()
        except NeedsApproval as question:
            is_about_full_scan = isinstance(question, _FullScanOffer)
            self._save(question=str(question), is_about_full_scan=is_about_full_scan, is_approved=False)
            if is_about_full_scan and not self._mark.part:
                question.advice += ", or raise the source's backfill_limit"
            raise

    def _read(self) -> None:
        mark = self._mark
        is_limit_enough = self._backfill_limit and mark.is_about_full_scan and not mark.part
        if mark.question and not mark.is_approved and not is_limit_enough:
            raise (_FullScanOffer if mark.is_about_full_scan else NeedsApproval)(mark.question)
        now = self._api.clock()
        if mark.expired_until and now - (since := mark.expired_until - _OVERLAP) < _EXPIRED_REACH:
            # Before the scan, which brings back any of these that were reopened.
            for job_ids in self._api.expired_ids(since):
                self._intake.remove([self._id_prefix + each for each in job_ids])
        else:
            if not (mark.is_approved and mark.is_about_full_scan):
                self._ask_before_full_scan()
            self._mark = _Bookmark(part=f"scan {secrets.token_hex(4)}")
        self._save(expired_until=now, scan_start=self._mark.scan_start or now, question="", is_approved=False)
        try:
            self._scan()
        except StaleCursor:
            self._save(cursor=None)
            self._scan()

    def _ask_before_full_scan(self) -> None:
        probe = self._api.page(self._request | {"batch_size": 1})
        total = probe.estimated_total
        if not self._mark.part and total is not None and total <= self._backfill_limit:
            return
        reason = (
            "Jobo lists expired jobs for 7 days only, and the last read is older. A full rescan"
            if self._mark.part
            else "The first scan with these filters"
        )
        warnings = "".join(f". Jobo warns: {each!s:.200}".rstrip(".") for each in probe.warnings or ())
        raise _FullScanOffer(f"{reason} would read {_priced(total)}{warnings}")

    def _scan(self) -> None:
        request = dict(self._request)
        if self._mark.watermark:
            request["updated_after"] = utc_text(self._mark.watermark - _OVERLAP)
        read, cursors = 0, {None, self._mark.cursor}
        while True:
            page = self._api.page(request | ({"cursor": self._mark.cursor} if self._mark.cursor else {}))
            records = listed_records(page.jobs, jobo.TELLTALE_FIELDS, {}, read + 1)
            self._intake.take(Part(self._mark.part, records, unit="job"))
            if not page.has_more or page.next_cursor in cursors:
                break
            self._save(cursor=page.next_cursor)
            cursors.add(page.next_cursor)
            read += len(page.jobs)
        if not self._mark.watermark:
            self._intake.keep_only(self._mark.part)
        self._save(watermark=self._mark.scan_start, scan_start=None, cursor=None)

    def _save(self, **changes: Any) -> None:
        self._mark = msgspec.structs.replace(self._mark, **changes)
        self._intake.remember(msgspec.to_builtins(self._mark))


def _priced(total: int | None) -> str:
    if total is None:
        return f"a number of jobs that Jobo did not estimate, at {_CREDITS_A_JOB} credits each"
    credits = total * _CREDITS_A_JOB
    return f"about {counted(total, 'job')}, for up to {credits:,} credits (${credits / _CREDITS_A_DOLLAR:,.2f})"
