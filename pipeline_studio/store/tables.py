"""Every table. A change here needs a migration; a test compares the two."""

import operator
from datetime import UTC, date, datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import JSON, BigInteger, Column, ForeignKey, Index, Integer, Table, UniqueConstraint, false, text
from sqlmodel import AutoString, Field, SQLModel

from pipeline_studio.common.limits import DEFAULT_AI_BUDGET

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}
_LARGE = BigInteger().with_variant(Integer, "sqlite")
_NEVER_REUSE_IDS = {"sqlite_autoincrement": True}
_FALSE, _ZERO, _ONE = {"server_default": false()}, {"server_default": "0"}, {"server_default": "1"}
_NO_ITEMS, _NO_KEYS = {"server_default": "[]"}, {"server_default": "{}"}

Duplicates = Literal["keep", "merge"]
# What a sync looks at: it reads the sources first; or takes all the stored jobs; or only those that were edited.
Scope = Literal["sources", "stored", "edits"]
# What a sync waits for: consent to removals, lost fields, a switch of index or a paid scan; a field mapping; an AI
# budget or price; or jobs that changed while a rebuild ran.
HoldKind = Literal["removals", "lost_fields", "mapping", "switch", "scan", "budget", "rebuild"]


def _partial_index(*columns: str, where: str) -> Index:
    """Its migration gives `postgresql_where` too. Here that would make every command import the dialect."""
    return Index(None, *columns, sqlite_where=text(where))


def _large_id() -> Any:
    """For tables that may use up 32 bits. SQLite's own INTEGER has 64."""
    return Field(default=None, sa_column=Column(_LARGE, primary_key=True))


def now() -> datetime:
    return datetime.now(UTC)


class Spent(NamedTuple):
    calls: int = 0
    reused: int = 0
    cost: float = 0.0
    set_aside: float = 0.0

    def plus(self, more: Spent) -> Spent:
        return Spent._make(map(operator.add, self, more, strict=True))


class _Row(SQLModel):
    model_config = {"defer_build": True}  # rows are not validated, and few are dumped


class Setting(_Row, table=True):
    name: str = Field(primary_key=True)
    value: str


class SourceRow(_Row, table=True):
    __tablename__ = "source"
    __table_args__ = _NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    name: str = Field(unique=True)
    revision: int = Field(default=1, sa_column_kwargs=_ONE)  # of its settings
    type: str
    settings: dict[str, Any] = Field(sa_type=JSON)  # secrets are sealed
    placeholders: dict[str, str] = Field(default_factory=dict, sa_type=JSON)  # as `apply` found them, for `export`
    bookmark: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # where the last read got to
    mapping: dict[str, Any] = Field(default_factory=dict, sa_type=JSON, sa_column_kwargs=_NO_KEYS)  # as `auto` chose it
    conversion: str = Field(default="", sa_column_kwargs={"server_default": ""})  # of how its jobs were converted
    job_count: int = 0
    failed_count: int = Field(default=0, sa_column_kwargs=_ZERO)  # the records that gave no job in the last read
    fetched_at: datetime | None = None
    error: str = ""
    failing: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # by file or board: since when, and why


class SourceRead(_Row, table=True):
    """One read of a source, for its page."""

    __tablename__ = "source_read"

    id: int = Field(default=None, primary_key=True)
    source_id: int = Field(foreign_key="source.id", ondelete="CASCADE", index=True)
    read_at: datetime = Field(default_factory=now)
    seconds: float
    read: int
    stored: int
    failed: int
    message: str = ""
    failures: list[Any] = Field(default_factory=list, sa_type=JSON)


class SharedRead(_Row, table=True):
    """What came of the latest read that a sync asked for. It serves the source's other feeds too."""

    __tablename__ = "shared_read"

    source_id: int = Field(primary_key=True, foreign_key="source.id", ondelete="CASCADE")
    revision: int  # of the source's settings
    started_at: datetime
    outcome: bytes  # as JSON


class Job(_Row, table=True):
    """The job store: the latest copy of each job of each source."""

    __table_args__ = (
        UniqueConstraint("source_id", "key"),
        # These two answer a fetch's and a sync's questions without touching the bodies.
        Index(None, "source_id", "raw_hash"),
        Index(None, "source_id", "id", "key", "hash", "size", "part", "title"),
    )

    id: int = _large_id()
    source_id: int = Field(foreign_key="source.id", ondelete="CASCADE")
    key: str
    part: str
    raw_hash: bytes  # of the record as the source gave it; of a posted job, it only orders samples
    hash: bytes  # of the JSON; kept when only spacing or key order changes
    title: str
    size: int  # of the JSON
    body: bytes  # the JSON, as an LZ4 block after its size
    first_seen_at: int | None = Field(default=None, sa_type=BigInteger)  # in Unix seconds; unknown for older jobs


class JobSummary(_Row, table=True):
    """What lists and the search for duplicates need of a job. It is made when one of them asks."""

    __tablename__ = "job_summary"
    __table_args__ = (
        Index(None, "source_id"),
        Index(None, "link_hash", "source_id"),
        Index(None, "role_hash", "source_id"),
        _partial_index("is_stale", where="is_stale"),
    )

    job_id: int = Field(sa_column=Column(_LARGE, ForeignKey("job.id", ondelete="CASCADE"), primary_key=True))
    source_id: int
    is_stale: bool
    link_hash: int | None = Field(sa_type=BigInteger)  # of a link to this one job
    role_hash: int | None = Field(sa_type=BigInteger)  # of its employer and title
    published_at: str
    company_key: str  # before the company's own edits
    words: str  # its title, company and place without case or accents
    key: str
    company: str
    place: str
    sketch: bytes | None = None  # a sample of its text, made only if very many jobs have its role


class Edit(_Row, table=True):
    """The owner's changes to a job, in all feeds. They stay if the job leaves, as it may come back."""

    source_id: int = Field(primary_key=True, foreign_key="source.id", ondelete="CASCADE")
    key: str = Field(primary_key=True)
    fields: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # by path
    featured_until: datetime | None = Field(default=None, index=True)
    hidden_at: datetime | None = None
    hidden_with: str | None = None  # the job that it was a duplicate of then


class Company(_Row, table=True):
    """The owner's changes to all the jobs of a company."""

    key: str = Field(primary_key=True)  # its name in the sources, without case, punctuation or legal suffix
    name: str
    fields: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # by path in the job
    is_blocked: bool = False


class DistinctPair(_Row, table=True):
    """Two jobs that the owner says are not duplicates."""

    __tablename__ = "distinct_pair"

    source_id: int = Field(primary_key=True, foreign_key="source.id", ondelete="CASCADE")
    key: str = Field(primary_key=True)
    other_source_id: int = Field(primary_key=True, foreign_key="source.id", ondelete="CASCADE")
    other_key: str = Field(primary_key=True)


class FillRate(_Row, table=True):
    """How often a source's jobs, or a board's, have each field. A read that finds other rates adds a row."""

    __tablename__ = "fill_rate"
    __table_args__ = (Index(None, "source_id", "board"), _NEVER_REUSE_IDS)

    id: int = Field(default=None, primary_key=True)
    source_id: int = Field(foreign_key="source.id", ondelete="CASCADE")
    board: str  # empty for a source that has none
    read_at: datetime = Field(default_factory=now)  # of the first read that found these rates
    percents: dict[str, int] = Field(sa_type=JSON)  # by field
    lost: dict[str, int] = Field(sa_type=JSON)  # the earlier percents of fields whose loss waits to be accepted
    sample_hash: bytes = b""  # the same sample is not counted again
    newest_job: int = Field(default=0, sa_type=BigInteger)  # a later job never had any field, so it has lost none


class Change(_Row, table=True):
    """An identity that feeds should look at again. It spares a sync the look at all the others."""

    __table_args__ = _NEVER_REUSE_IDS

    id: int = _large_id()
    source_id: int
    key: str
    feed_id: int | None = None  # set if the job is as it was, and only this feed's ledger has work


class Pipeline(_Row, table=True):
    __table_args__ = _NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    name: str = Field(unique=True)
    draft: dict[str, Any] = Field(sa_type=JSON)
    revision: int = 1  # of the draft; a save must name the one it builds on
    edited_at: datetime = Field(default_factory=now)


class Version(_Row, table=True):
    """A published pipeline. It never changes."""

    __table_args__ = (UniqueConstraint("pipeline_id", "number"), _NEVER_REUSE_IDS)

    id: int = Field(default=None, primary_key=True)
    pipeline_id: int = Field(foreign_key="pipeline.id", ondelete="CASCADE")
    number: int
    graph: dict[str, Any] = Field(sa_type=JSON)
    published_at: datetime = Field(default_factory=now)


class Pin(_Row, table=True):
    """A copy of an awkward job, run again before each publish."""

    id: int = Field(default=None, primary_key=True)
    pipeline_id: int = Field(foreign_key="pipeline.id", ondelete="CASCADE", index=True)
    title: str
    body: bytes


class Feed(_Row, table=True):
    __table_args__ = _NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    name: str = Field(unique=True)
    revision: int = Field(default=1, sa_column_kwargs=_ONE)  # of its settings
    pipeline_id: int | None = Field(default=None, foreign_key="pipeline.id")
    filters: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    duplicates: Duplicates = Field(default="keep", sa_type=AutoString, sa_column_kwargs={"server_default": "keep"})
    every_minutes: int | None = None
    max_age_days: int | None = None
    ai_budget: float = DEFAULT_AI_BUDGET  # US dollars a month
    ai_history: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # a CallHistory
    ai_needs_approval: bool = Field(default=False, sa_column_kwargs=_FALSE)  # to pay again for reconverted jobs
    fresh_after: datetime | None = None  # the user asked that older AI answers not be reused
    destination_type: str
    destination: dict[str, Any] = Field(sa_type=JSON)  # secrets are sealed
    placeholders: dict[str, str] = Field(default_factory=dict, sa_type=JSON)
    address: str = Field(unique=True)
    generation: int = 1
    # The first and last generation of a series of reruns. While the last is current, all their documents are trusted.
    reruns: list[int] = Field(default_factory=list, sa_type=JSON, sa_column_kwargs=_NO_ITEMS)
    ledger_address: str = ""  # where the ledger's documents are; follows `address` as a sync begins
    destination_state: dict[str, str] = Field(default_factory=dict, sa_type=JSON, sa_column_kwargs=_NO_KEYS)  # of that
    former_address: str = ""
    rebuild: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # how far one has got; else empty
    settled_run: int = 0  # the last run that got through its removals
    caught_up: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # the last change that left no work
    overlay_cursor: dict[str, Any] = Field(default_factory=dict, sa_type=JSON, sa_column_kwargs=_NO_KEYS)  # likewise
    next_run_at: datetime | None = None
    scheduled_at: datetime | None = None  # the same, unless somebody has asked for a sync since
    read_at: datetime | None = None  # the start of the latest read that it has used
    deliver_at: datetime | None = None  # when a sync that reads no source is due
    delivers_all: bool = Field(default=False, sa_column_kwargs=_FALSE)  # that sync's scope is "stored", not "edits"
    failures_in_a_row: int = 0
    retry_at: datetime | None = None  # a sync that is asked for before then uses up no retry
    rerun_on: date | None = None  # the day (UTC) on which the jobs whose template reads the clock last ran
    has_looked_for_documents: bool = Field(default=False, sa_column_kwargs=_FALSE)  # at `ledger_address`
    is_paused_by_user: bool = False
    troubles: dict[str, str] = Field(default_factory=dict, sa_type=JSON)  # what needs attention, by kind
    holds: dict[HoldKind, str] = Field(default_factory=dict, sa_type=JSON, sa_column_kwargs=_NO_KEYS)  # with messages
    alerted: list[str] = Field(default_factory=list, sa_type=JSON)  # the kinds that the alert webhook knows of
    failed_before_spike: int | None = None


class FeedSource(_Row, table=True):
    __tablename__ = "feed_source"

    feed_id: int = Field(primary_key=True, foreign_key="feed.id", ondelete="CASCADE")
    source_id: int = Field(primary_key=True, foreign_key="source.id")
    position: int  # of two jobs with one id, the earlier source's is delivered


class LedgerRow(_Row, table=True):
    """What a feed last did with a job. Whatever differs from the job store is work to do."""

    __tablename__ = "ledger"
    __table_args__ = (
        UniqueConstraint("feed_id", "of_rebuild", "key"),
        Index(None, "feed_id", "of_rebuild"),  # walks a feed's rows in the order in which they lie
        _partial_index("feed_id", "ends_at", where="ends_at IS NOT NULL"),
        _partial_index("feed_id", "state", where="state = 'failed'"),
    )

    id: int = _large_id()
    feed_id: int = Field(foreign_key="feed.id", ondelete="CASCADE")
    of_rebuild: bool  # it describes the fresh index, not the live one
    key: str
    title: str  # to name the job after it has left the store
    job_hash: bytes
    patch_hash: int | None = Field(default=None, sa_type=BigInteger)  # of its overlay's patch
    output_hash: bytes | None  # of the document at the destination, or on its way there while in doubt
    version_id: int | None
    generation: int
    state: str  # written, in_doubt, filtered or failed
    present_since: int | None  # the run since which a document may be at the destination
    node: str = ""
    error: str = ""
    answer_ids: list[int] | None = Field(default=None, sa_column=Column(JSON(none_as_null=True)))  # never pruned
    ends_at: int | None = Field(default=None, sa_type=BigInteger)  # when the job expires, in Unix seconds
    held_by: int | None = None  # the first run that held this removal
    removal_confirmed: bool = Field(default=False, sa_column_kwargs=_FALSE)
    source_id: int | None = None  # of the job as it was last run
    is_inherited: bool = Field(default=False, sa_column_kwargs=_FALSE)  # the index had a document before the feed came


class Hidden(_Row, table=True):
    """A job that the user keeps out of a feed."""

    feed_id: int = Field(primary_key=True, foreign_key="feed.id", ondelete="CASCADE")
    key: str = Field(primary_key=True)
    title: str
    hidden_at: datetime = Field(default_factory=now)
    hidden_with: str | None = None  # the job that it was a duplicate of then


class Overlay(_Row, table=True):
    """How a feed sees a job, where that is not as it is stored. It follows from the edits and the duplicates."""

    __tablename__ = "job_overlay"
    __table_args__ = (
        _partial_index("feed_id", "duplicate_of", where="duplicate_of IS NOT NULL"),
        _partial_index("feed_id", "review_at", where="review_at IS NOT NULL"),
    )

    feed_id: int = Field(primary_key=True, foreign_key="feed.id", ondelete="CASCADE")
    key: str = Field(primary_key=True)
    source_id: int = Field(primary_key=True)  # 0 for a job that is kept out, whichever source has it
    state: str  # edited, winner, duplicate, hidden or blocked
    duplicate_of: str | None = None
    patch: bytes | None = None  # JSON: the values to set, by path
    patch_hash: int | None = Field(default=None, sa_type=BigInteger)
    review_at: int | None = Field(default=None, sa_type=BigInteger)  # when one of a winner's group expires


class DeliveryRequest(_Row, table=True):
    """An edited job that should reach the destination before the feed's next whole sync."""

    __tablename__ = "delivery_request"
    __table_args__ = _NEVER_REUSE_IDS

    id: int = _large_id()
    feed_id: int = Field(foreign_key="feed.id", ondelete="CASCADE", index=True)
    key: str


class Departure(_Row, table=True):
    """A document that was removed lately, after its job had left the source."""

    id: int = _large_id()
    feed_id: int = Field(foreign_key="feed.id", ondelete="CASCADE", index=True)
    key: str
    title: str
    removed_at: datetime = Field(index=True)


class Run(_Row, table=True):
    """One sync: a line of the push log."""

    __table_args__ = _NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    feed_id: int = Field(foreign_key="feed.id", ondelete="CASCADE", index=True)
    status: str = Field(default="running", index=True)
    message: str = ""
    scope: Scope = Field(default="sources", sa_type=AutoString, sa_column_kwargs={"server_default": "sources"})
    holds: list[HoldKind] = Field(default_factory=list, sa_type=JSON, sa_column_kwargs=_NO_ITEMS)
    revisions: list[list[int]] = Field(default_factory=list, sa_type=JSON, sa_column_kwargs=_NO_ITEMS)  # Plan.revisions
    stage: str = ""
    stage_started_at: datetime = Field(default_factory=now)
    is_cancel_requested: bool = False
    started_at: datetime = Field(default_factory=now)
    finished_at: datetime | None = None
    version: int | None = None
    to_run: int = 0
    done: int = 0
    jobs: int = Field(default=0, sa_column_kwargs=_ZERO)  # the stored jobs in its scope
    read: int = 0
    duplicates: int = 0  # records that repeated an id within a source
    merged: int = Field(default=0, sa_column_kwargs=_ZERO)
    waiting: int = Field(default=0, sa_column_kwargs=_ZERO)
    unchanged: int = 0
    filtered: int = 0
    written: int = 0
    removed: int = 0
    failed: int = 0
    still_failed: int = Field(default=0, sa_column_kwargs=_ZERO)  # in an earlier run, and unchanged since
    ai_calls: int = 0
    ai_cached: int = 0
    ai_cost: float = 0.0
    ai_set_aside: float = Field(default=0.0, sa_column_kwargs=_ZERO)
    causes: list[list[Any]] = Field(default_factory=list, sa_type=JSON)  # of its failures: node, cause and count

    @property
    def spent(self) -> Spent:
        return Spent(self.ai_calls, self.ai_cached, self.ai_cost, self.ai_set_aside)

    def note_spent(self, spent: Spent) -> None:
        self.ai_calls, self.ai_cached = spent.calls, spent.reused
        self.ai_cost, self.ai_set_aside = round(spent.cost, 10), max(round(spent.set_aside, 10), 0)


class ChunkStart(_Row, table=True):
    """A cluster's worker has begun this chunk of a run."""

    __tablename__ = "chunk_start"

    run_id: int = Field(primary_key=True, foreign_key="run.id", ondelete="CASCADE")
    first_job: int = Field(primary_key=True, sa_type=BigInteger)


class Failure(_Row, table=True):
    """A job that failed in a run."""

    id: int = Field(default=None, primary_key=True)
    run_id: int = Field(foreign_key="run.id", ondelete="CASCADE", index=True)
    key: str  # or the record's place, if it has no identity
    title: str
    node: str
    reason: str
    cause: int  # its place in the run's causes


class SavedAnswer(_Row, table=True):
    __tablename__ = "answer"
    __table_args__ = _NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    key: bytes = Field(unique=True)  # of the endpoint, model, prompts, schema and parameters
    task: bytes = Field(index=True)  # the same without the job, to estimate from
    prompt_tokens: int
    completion_tokens: int
    cost: float
    seconds: float
    saved_at: datetime
    idle_since: datetime | None  # when no job was found to rest on it
    value: bytes
    raw: str


class Spending(_Row, table=True):
    """One AI node's calls in one run and month."""

    __table_args__ = (Index(None, "feed_id", "month"),)

    id: int = Field(default=None, primary_key=True)
    feed_id: int | None = Field(foreign_key="feed.id", ondelete="SET NULL")
    run_id: int | None = Field(foreign_key="run.id", ondelete="SET NULL", index=True)
    node: str
    month: str
    calls: int
    reused: int
    cost: float  # billed
    set_aside: float = Field(sa_column_kwargs=_ZERO)  # for calls in flight, and for those whose cost nobody told


class Credential(_Row, table=True):
    """A login session or an API token. Only its digest is kept."""

    __table_args__ = _NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    kind: str  # session or token
    name: str = ""
    digest: str = Field(unique=True)
    created_at: datetime = Field(default_factory=now)
    used_at: datetime | None = None
    expires_at: datetime | None = None


ANSWERS: Table = SQLModel.metadata.tables["answer"]
CHANGES: Table = SQLModel.metadata.tables["change"]
DELIVERY_REQUESTS: Table = SQLModel.metadata.tables["delivery_request"]
DEPARTURES: Table = SQLModel.metadata.tables["departure"]
EDITS: Table = SQLModel.metadata.tables["edit"]
COMPANIES: Table = SQLModel.metadata.tables["company"]
OVERLAYS: Table = SQLModel.metadata.tables["job_overlay"]
SUMMARIES: Table = SQLModel.metadata.tables["job_summary"]
HIDDEN: Table = SQLModel.metadata.tables["hidden"]
SOURCES: Table = SQLModel.metadata.tables["source"]
FEEDS: Table = SQLModel.metadata.tables["feed"]
SPENDING: Table = SQLModel.metadata.tables["spending"]
JOBS: Table = SQLModel.metadata.tables["job"]
LEDGER: Table = SQLModel.metadata.tables["ledger"]
