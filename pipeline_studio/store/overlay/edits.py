"""The owner's edits of jobs and companies, and the patch that they give a job."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, exists, or_, select, update
from sqlmodel import Session, col
from sqlmodel import select as select_rows

from pipeline_studio.common.documents import Document
from pipeline_studio.jobs.gazetteer import folded
from pipeline_studio.store.ledger import changes
from pipeline_studio.store.overlay import patched
from pipeline_studio.store.tables import COMPANIES, EDITS, HIDDEN, JOBS, OVERLAYS, SUMMARIES, Company, Edit, now

job, summary = JOBS.c, SUMMARIES.c

JobRef = tuple[int, str]  # source id and identity

_LEGAL_FORMS = (
    "inc|incorporated|llc|llp|lp|ltd|limited|plc|corp|corporation|co|company|pbc|gmbh|mbh|ag|kg|kgaa|se|ug|ev|sa|sas"
    "|sasu|sarl|srl|spa|sl|slu|bv|nv|ab|as|asa|aps|oy|oyj|pty|pte|pvt|private|kk|ltda|sp z o ?o|sro|a s|and|com"
)
_LEGAL_SUFFIX = re.compile(rf"(?: (?:{_LEGAL_FORMS}))+$")
_MAX_NAME = 200


@lru_cache(maxsize=16_384)
def company_key(name: str) -> str:
    """The same for “The ACME Co., Inc.” and “Acme”."""
    words = " ".join(re.findall(r"[a-z0-9]+", folded(re.sub(r"(?i)\.com\b", "", name[:_MAX_NAME]))))
    return _LEGAL_SUFFIX.sub("", words.removeprefix("the ")).replace(" ", "")


def company_name(company: object) -> str:
    """Of a job's `company`, which is an object in the job shape, and often text in other records."""
    name = company.get("name") if isinstance(company, dict) else company
    return name.strip() if isinstance(name, str) else ""


class Changes(NamedTuple):
    """What the owner has decided about one job."""

    patch: Document
    company_key: str
    kept_out: str | None  # hidden or blocked


class Edits:
    """Those that bear on some jobs."""

    def __init__(self, session: Session, keys: Sequence[str]) -> None:
        self._session = session
        found = session.exec(select_rows(Edit).where(col(Edit.key).in_(keys)))
        self.by_job = {(each.source_id, each.key): each for each in found}
        self._companies: dict[str, Company | None] | None = {} if has_companies(session) else None

    def may_apply(self, ref: JobRef) -> bool:
        return ref in self.by_job or self._companies is not None

    def of(self, ref: JobRef, stored: Document) -> Changes:
        """The job's own edits come last, so they win over its company's."""
        edit = self.by_job.get(ref)
        own = dict(edit.fields) if edit else {}
        if edit and edit.featured_until:
            own["featured"] = True
        key = company_key(company_name(patched(stored, own).get("company")))
        company = self._company(key)
        shared = {path: value for path, value in company.fields.items() if path not in own} if company else {}
        if isinstance(name := stored.get("company"), str) and any(path.startswith("company.") for path in shared):
            shared = {"company.name": name} | shared  # the text becomes an object, which must keep the name
        kept_out = "hidden" if edit and edit.hidden_at else "blocked" if company and company.is_blocked else None
        return Changes(shared | own, key, kept_out)

    def _company(self, key: str) -> Company | None:
        if self._companies is None:
            return None
        if key not in self._companies:
            self._companies[key] = self._session.get(Company, key)
        return self._companies[key]


def has_companies(session: Session) -> bool:
    return session.connection().scalar(select(COMPANIES.c.key).limit(1)) is not None


def keys_of_companies(keys: Iterable[str] | Select[Any]) -> Select[Any]:
    """The identities of their jobs."""
    return select(summary.key).where(summary.company_key.in_(keys))


def note_edited(session: Session, source_id: int, keys: Sequence[str]) -> None:
    """Call after a change to these jobs' edits, so that every feed looks at them again."""
    changes.note(session, source_id, keys)
    mark_stale(session, summary.job_id.in_(select(job.id).where(job.source_id == source_id, job.key.in_(keys))))


def note_companies(session: Session, keys: Sequence[str]) -> None:
    """Call after a change to these companies."""
    changes.note_jobs(session, keys_of_companies(keys).add_columns(summary.source_id))
    mark_stale(session, summary.company_key.in_(keys))


def mark_stale(session: Session, which: ColumnElement[bool]) -> None:
    session.connection().execute(update(SUMMARIES).where(which).values(is_stale=True))


def ended_features(session: Session) -> list[Edit]:
    return list(session.exec(select_rows(Edit).where(col(Edit.featured_until) <= now())))


def bear_on(session: Session, feed_id: int, source_ids: Sequence[int]) -> bool:
    """False if the feed's overlay is empty, and no edit could change that."""
    tests = (
        exists().where(OVERLAYS.c.feed_id == feed_id),
        exists().where(HIDDEN.c.feed_id == feed_id),
        exists().where(EDITS.c.source_id.in_(source_ids)),
    )
    return has_companies(session) or bool(session.connection().scalar(select(or_(*tests))))
