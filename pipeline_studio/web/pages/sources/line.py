"""What the list and a source's page both say of it."""

from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.sources import source_setup
from pipeline_studio.services.wording import when
from pipeline_studio.web.pages.shared.layout import action, notice
from pipeline_studio.web.pages.shared.state import Link

READ = "POST /sources/{source_id}/read"


@dataclass
class SourceLine:
    id: int = 0
    name: str = ""
    origin: str = ""
    jobs: str = ""
    read: str = ""
    error: str = ""
    failures: str = ""
    feeds: list[Link] = field(default_factory=list)
    is_posted_to: bool = False
    can_be_read: bool = False
    is_unpriced: bool = False
    question: str = ""


def line_of(view: source_setup.SourceView) -> SourceLine:
    row, so_far = view.row, view.records_read
    failures = f"{counted(row.failed_count, 'record')} could not be used" if row.failed_count else ""
    return SourceLine(
        id=row.id,
        name=row.name,
        origin=f"{view.source.label}: {view.source.origin()}",
        jobs=f"{row.job_count:,}",
        read=when(row.fetched_at) if so_far is None else f"Reading: {counted(so_far, 'record')}",
        error=row.error,
        failures=failures,
        feeds=[Link(feed.name, f"/feeds/{feed.id}") for feed in view.feeds],
        is_posted_to=view.source.is_posted_to,
        can_be_read=not view.source.is_told_of_deletions,
        is_unpriced=view.is_unpriced,
        question=view.question,
    )


def spending(line: SourceLine) -> Any:
    reading = {"params": {"source_id": line.id}, "working": f"Reading {line.name}", "look": "main"}
    approve = action(
        "POST /sources/{source_id}/approval", "Approve and read", body={"question": line.question}, **reading
    )
    estimate = notice(
        "indigo",
        "Jobo gives its estimate with a first job, which costs up to 3 credits. "
        "The scan then waits for your approval, unless it is within the source’s backfill limit.",
        action(READ, "Get the estimate", **reading),
    )
    shown = rx.cond(line.question, notice("amber", f"{line.question}.", approve), estimate)
    return rx.cond(line.is_unpriced | (line.question != ""), rx.el.div(shown, margin_top="8px", max_width="480px"))
