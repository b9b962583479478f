"""What a change of a source's settings would lose. The source is read with the new ones first."""

from contextlib import suppress

from sqlmodel import col, select

from pipeline_studio.common.errors import JobError, TryAgain, UserError
from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.consent import Answer, Consent, Question
from pipeline_studio.services.stored_settings import StoredSettings
from pipeline_studio.services.views import Summary
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.sources.base import Source
from pipeline_studio.sources.formats.records import parse_job
from pipeline_studio.sources.waiting import cancellable, check_cancelled
from pipeline_studio.store import bookmarks
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Job, SourceRow

_EXAMPLES = 5
_RECORDS_BETWEEN_CHECKS = 1_000


def ask_about_losses(row: SourceRow, name: str, source: Source, stored: StoredSettings, consent: Consent) -> None:
    kind, summary, sentences = SOURCE_TYPES[row.type], Summary(), []
    is_retyped = type(source) is not kind
    can_be_read = not (source.is_billed or source.is_told_of_deletions)
    if row.job_count and (is_retyped or (can_be_read and stored.sealed != row.settings)):
        gone = 0
        try:
            with cancellable(consent.require_not_cancelled):
                gone = _count_lost_jobs(row, source, summary)
        except (UserError, TryAgain) as error:
            summary.warnings.append(source.without_secrets(f"{error}."))
        if gone:
            sentences.append(f"{gone:,} of its {counted(row.job_count, 'job')} would be removed, also from its feeds.")
        elif summary.warnings:
            sentences.append("It cannot be read with the new settings. Its jobs stay until it can.")
    if is_retyped and kind.takes_upload:
        sentences.append("Its uploaded file would be deleted.")
    if kind.is_posted_to and (is_retyped or name != row.name):
        sentences.append("Its address would stop working, so the sender's requests would be refused.")
    if sentences:
        answers = [Answer(label="Save anyway", is_destructive=True)]
        title = f"Change “{row.name}”?"
        consent.require(
            Question(topic="losses", title=title, text=" ".join(sentences), summary=summary, answers=answers)
        )


def _count_lost_jobs(row: SourceRow, source: Source, summary: Summary) -> int:
    found: set[int] = set()
    unread = []
    for part in source.parts(bookmarks.mapping(row, is_changing=True)):
        try:
            for number, (_, raw) in enumerate(part.records):
                if not number % _RECORDS_BETWEEN_CHECKS:
                    check_cancelled()
                with suppress(JobError):
                    if job := parse_job(raw):
                        found.add(hash(source.identity(job, part.id_prefix)))
        except (UserError, TryAgain) as error:
            unread.append(part.name)
            summary.warnings.append(source.without_secrets(f"{part.name}: {error}." if part.name else f"{error}."))
    del summary.warnings[_EXAMPLES:]
    gone = 0
    with reading() as session:
        stored = select(Job.key, Job.title).where(Job.source_id == row.id, col(Job.part).not_in(unread))
        for key, title in session.exec(stored.execution_options(yield_per=5_000)):
            if hash(key) not in found and (gone := gone + 1) <= _EXAMPLES:
                summary.examples.append(title or key)
    return gone
