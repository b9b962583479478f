"""What a feed would do to an index that already has documents, and removing those that it leaves over."""

import itertools
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial

import xxhash

from pipeline_studio.common.documents import encode, title_of
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.text.wording import counted
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.destinations.base import SharedIndex
from pipeline_studio.destinations.shared.search_fields import SearchFields
from pipeline_studio.services.consent import Answer, Question
from pipeline_studio.services.feeds.connections import connected, read_if_free
from pipeline_studio.services.views import Summary
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.store import bookmarks, catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.ledger import claims
from pipeline_studio.store.locks import feed_lock
from pipeline_studio.store.tables import Feed, SourceRow
from pipeline_studio.sync.executors import Chunk, map_chunks
from pipeline_studio.sync.overlay.refresh import refresh_if_quick
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.transform import transform_stored, transformer

_EXAMPLES = 5


@dataclass(frozen=True)
class Takeover:
    primary_key: str
    documents: int  # in the index now: own + replaced + kept + leftovers
    own: int  # written by this feed
    replaced: int
    kept: int  # their jobs fail, so they stay as they are
    leftovers: int
    added: int
    examples: list[str]  # of the leftovers
    notes: list[str]
    obstacle: str  # why the leftovers cannot be removed now, if they cannot
    consent: str  # stands for exactly these leftovers; `remove_leftovers` takes it

    def text(self) -> str:
        documents = counted(self.documents, "document")
        return f"The index holds {documents}. Its primary key, “{self.primary_key}”, holds each job's id."

    def summary(self) -> Summary:
        own = {"This feed's": self.own} if self.own else {}
        counts = own | {"Replaced": self.replaced, "Added": self.added, "Left over": self.leftovers}
        return Summary(
            figures={name: f"{count:,}" for name, count in counts.items()},
            notes=["Leftovers are documents that belong to no job. No sync touches them."] if self.leftovers else [],
            examples=self.examples,
            warnings=[*self.notes, f"{self.obstacle}."] if self.obstacle else self.notes,
        )


def preview(feed_id: int) -> Takeover:
    """Reads the feed's free sources and the index's ids, and writes nothing to the index. No model is called."""
    plan = _plan_of(feed_id)
    with _index_of(plan.feed) as index:
        return _preview(plan, index)


def preview_if_filled(plan: Plan) -> Takeover | None:
    """For a feed that need not be saved yet. None if there is nothing to take over."""
    if not DESTINATION_TYPES[plan.feed.destination_type].can_take_over:
        return None
    with _index_of(plan.feed) as index:
        return _preview(plan, index) if index.count() else None


def leftovers_question(feed_id: int) -> Question:
    found, answers = preview(feed_id), []
    if found.leftovers and not found.obstacle:
        answers.append(
            Answer(label=f"Remove {found.leftovers:,} from the index", value=found.consent, is_destructive=True)
        )
    text = (
        f"{found.text()} {'Removing the leftovers cannot be undone.' if found.leftovers else 'Nothing is left over.'}"
    )
    return Question(topic="leftovers", title="Leftovers", text=text, summary=found.summary(), answers=answers)


def remove_leftovers(feed_id: int, consent: str) -> int:
    """Removes the leftovers of the preview that gave `consent`, or none if they are no longer the same."""
    with feed_lock(feed_id):
        plan = _plan_of(feed_id)
        with _index_of(plan.feed) as index, closing(_Inventory(plan, index)) as inventory:
            if obstacle := _obstacle(plan):
                raise UserError(obstacle)
            if inventory.consent() != consent:
                raise UserError("The leftovers are no longer those that were shown, so none was removed. Look again")
            leftovers, limits = inventory.leftovers(), DESTINATION_TYPES[plan.feed.destination_type].limits
            while some := list(itertools.islice(leftovers, limits.batch_documents)):
                index.remove_ids(some)
            with writing() as session:
                plan.ledger.forget_leftovers(session)
            return inventory.outcomes()["leftover"]


def _plan_of(feed_id: int) -> Plan:
    with reading() as session:
        return Plan.of(session, catalog.by_id(session, Feed, feed_id))


@contextmanager
def _index_of(feed: Feed) -> Iterator[SharedIndex]:
    if not DESTINATION_TYPES[feed.destination_type].can_take_over:
        raise UserError(f"“{feed.name}” does not write to a search engine's index, so it has no leftovers")
    with connected(feed) as index:
        assert isinstance(index, SharedIndex)
        yield index


def _preview(plan: Plan, index: SharedIndex) -> Takeover:
    for source in plan.sources:
        read_if_free(source)
    knows_duplicates = bool(plan.feed.id) and refresh_if_quick(plan)
    with closing(_Inventory(plan, index)) as inventory:
        outcomes = inventory.outcomes()
        return Takeover(
            primary_key=index.primary_key,
            documents=outcomes.total(),
            own=outcomes["own"],
            replaced=outcomes["replaced"],
            kept=outcomes["kept"],
            leftovers=outcomes["leftover"],
            added=inventory.added,
            examples=[_example(index, each) for each in itertools.islice(inventory.leftovers(), _EXAMPLES)],
            notes=list(_notes(plan, inventory, outcomes, knows_duplicates)),
            obstacle=_obstacle(plan),
            consent=inventory.consent(),
        )


def _example(index: SharedIndex, document_id: str) -> str:
    title = title_of(index.document(document_id) or {})
    return f"{title} ({document_id})" if title else document_id


def _notes(plan: Plan, inventory: _Inventory, outcomes: Counter[str], knows_duplicates: bool) -> Iterator[str]:
    if inventory.added and 0 < outcomes["leftover"] == outcomes.total():
        yield (
            f"No job has the id of a document: the jobs' ids look like “{inventory.an_added_id}”. If these are the "
            "same jobs, each would be there twice. Set the source's id_fields and id_prefix to give the index's ids."
        )
    for source in plan.sources:
        if clashes := len(plan.ledger.shadowed(source.id)):
            yield (
                f"“{source.name}” has {counted(clashes, 'job')} with an id that an earlier source has too, and those "
                "are left out. Give it an id_prefix."
            )
    if plan.feed.duplicates == "merge" and not knows_duplicates:
        yield "Duplicates count as replaced or added here. The next sync merges them."
    if outcomes["kept"]:
        yield f"Failed jobs keep their documents as they are: {outcomes['kept']:,}."
    if (lists := SearchFields.of(plan.feed.destination).given()) and plan.feed.ledger_address != plan.feed.address:
        yield f"The feed's {' and '.join(lists)} fields will take the place of the index's own."
    if inventory.skipped_pipeline:
        yield "The pipeline asks a model, so it was not run: jobs that it would filter count as replaced or added."


def _obstacle(plan: Plan) -> str:
    if plan.feed.rebuild:
        return "The index is being rebuilt. Let that end, or cancel it, before removing leftovers"
    with reading() as session:
        sources = [catalog.by_id(session, SourceRow, each.id) for each in plan.sources]
    for source in sources:
        if source.error or not _has_been_read(source):
            cause = f" ({source.error})" if source.error else ""
            return (
                f"“{source.name}” has not been read in full{cause}, so documents of its jobs may count as left over. "
                "Leftovers can be removed once it has"
            )
    return ""


def _has_been_read(source: SourceRow) -> bool:
    if not SOURCE_TYPES[source.type].is_billed:
        return source.fetched_at is not None
    bookmark = bookmarks.current(source)  # it gets its watermark as a full scan ends
    return bool(bookmark.get("watermark") and not bookmark.get("question"))


class _Inventory:
    """The outcome of each id in the index. It is kept in a temporary file, so memory stays flat."""

    def __init__(self, plan: Plan, index: SharedIndex) -> None:
        self._index, self._address = index, plan.feed.address
        self.added, self.an_added_id = 0, ""
        self.skipped_pipeline = transformer(plan.recipe).waits
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE document (id TEXT PRIMARY KEY, outcome TEXT) WITHOUT ROWID")
        for ids in index.ids():
            self._database.executemany("INSERT OR IGNORE INTO document VALUES (?, 'leftover')", zip(ids))
        if plan.feed.ledger_address == plan.feed.address:
            for page in claims.claimed(plan.feed.id):
                for key, is_present in page:
                    self._claim(key, "own" if is_present else "kept")
        self._run_waiting_jobs(plan)

    def outcomes(self) -> Counter[str]:
        return Counter(dict(self._database.execute("SELECT outcome, count(*) FROM document GROUP BY outcome")))

    def leftovers(self) -> Iterator[str]:
        return (
            each for (each,) in self._database.execute("SELECT id FROM document WHERE outcome = 'leftover' ORDER BY id")
        )

    def consent(self) -> str:
        digest = xxhash.xxh3_128(self._address.encode())
        for each in self.leftovers():
            digest.update(encode(each))
        return digest.hexdigest()

    def close(self) -> None:
        self._database.close()

    def _run_waiting_jobs(self, plan: Plan) -> None:
        recipe = plan.recipe._replace(graph=None) if self.skipped_pipeline else plan.recipe
        pages = map(plan.ledger.work, plan.ledger.pending())
        chunks = (Chunk([each.key for each in work], bodies) for work, bodies in pages)
        with closing(map_chunks(partial(transform_stored, recipe), chunks)) as done:
            for keys, results in done:
                for key, result in zip(keys, results, strict=True):
                    if result.body is not None:
                        if not self._claim(key, "replaced"):
                            self.added, self.an_added_id = self.added + 1, self.an_added_id or self._index.id_of(key)
                    elif result.status == "failed":
                        self._claim(key, "kept")

    def _claim(self, key: str, outcome: str) -> bool:
        """Whether the index has this job's document."""
        claim = "UPDATE document SET outcome = iif(outcome = 'own', outcome, ?) WHERE id = ?"
        return bool(self._database.execute(claim, (outcome, self._index.id_of(key))).rowcount)
