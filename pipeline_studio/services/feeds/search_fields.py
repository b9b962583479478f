"""Choosing a feed's searchable, filterable and sortable fields from the documents that it really makes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse, islice

from pipeline_studio.common.documents import Document, decode, excerpt, kind_of
from pipeline_studio.common.errors import AlreadySyncing, UserError
from pipeline_studio.common.paths import values_at
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.destinations.shared.search_fields import ROLES, SearchFields, leaves
from pipeline_studio.engine.graph import Graph
from pipeline_studio.services.feeds.connections import DestinationError, connected, read_if_free
from pipeline_studio.services.preview.trial import run_draft
from pipeline_studio.services.stored_settings import StoredSettings
from pipeline_studio.store import catalog, sampling
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.locks import feed_lock
from pipeline_studio.store.tables import Feed
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.transform import transformer

_SAMPLE = 300
_MAX_FIELDS = 300


@dataclass(frozen=True)
class OutputField:
    path: str
    filled: int
    sample: str


@dataclass(frozen=True)
class Choices:
    documents: int  # in the sample
    fields: list[OutputField]  # the chosen ones first, also those that no document has
    chosen: dict[str, list[str]]  # by role: the feed's list or, where it sets none, the index's own
    meanings: dict[str, str]


def choices(feed_id: int) -> Choices:
    """No model is called: a job whose answers are not saved yet is left out of the sample."""
    with reading() as session:
        plan = Plan.of(session, _feed_with_fields(catalog.by_id(session, Feed, feed_id)))
    with connected(plan.feed) as index:
        lists = index.search_fields().given() | SearchFields.of(plan.feed.destination).given()
    chosen = {role: lists.get(role, []) for role in ROLES}
    in_use = SearchFields.of(chosen).roles_by_path()
    documents = sample_documents(plan)
    paths = dict.fromkeys([*in_use, *(path for document in documents for path, _ in leaves(document))])
    fields = [_output_field(path, documents) for path in list(paths)[:_MAX_FIELDS]]
    fields.sort(key=lambda field: (field.path not in in_use, not field.filled))
    settings = DESTINATION_TYPES[plan.feed.destination_type].model_fields
    return Choices(len(documents), fields, chosen, {role: settings[role].description or "" for role in ROLES})


def choose(feed_id: int, lists: dict[str, list[str]]) -> str:
    """Saves the given lists and applies them to the index. No job is run again. Returns what is left to do, if any."""
    with writing() as session:
        feed = _feed_with_fields(catalog.by_id(session, Feed, feed_id))
        kind, stored = DESTINATION_TYPES[feed.destination_type], StoredSettings.of(feed)
        _, new = stored.updated(kind, stored.shown() | lists, "Search fields")
        if new != stored:
            feed.destination, feed.revision = new.sealed, feed.revision + 1
    try:
        with feed_lock(feed_id), connected(feed) as index:
            index.configure()
    except AlreadySyncing:
        return "A sync is running, so the index gets them at the next one"
    except DestinationError as fault:
        return f"The index does not have them yet. {fault}"
    return ""


def field_warnings(fields: SearchFields, pairs: Sequence[tuple[Document, Document]]) -> Iterator[str]:
    """A warning for each field in use that is dropped or retyped, between each job's document before and after."""
    for path, roles in fields.roles_by_path().items():
        found = [(values_at(before, path), values_at(after, path)) for before, after in pairs]
        had, lost = sum(bool(old) for old, _ in found), sum(bool(old and not new) for old, new in found)
        old_kinds, new_kinds = (Counter(kind_of(value) for both in found for value in both[side]) for side in range(2))
        subject = f"“{path}” is {' and '.join(roles)}, but this draft"
        if had and not new_kinds:
            yield f"{subject} drops it."
        elif lost > had / 2:
            yield f"{subject} empties it in {lost:,} of the {had:,} documents that have it."
        elif had and (others := [kind for kind in new_kinds if kind not in old_kinds]):
            yield f"{subject} turns it from {old_kinds.most_common(1)[0][0]} into {others[0]}."


def _feed_with_fields(feed: Feed) -> Feed:
    if not DESTINATION_TYPES[feed.destination_type].has_search_fields():
        raise UserError(f"“{feed.name}” does not write to a search index")
    return feed


def sample_documents(plan: Plan) -> list[Document]:
    """The plan may be that of a feed which is not saved yet."""
    for source in plan.sources:
        if not source.job_count:
            read_if_free(source)
    stored = (decode(body) for _, body in sampling.spread(plan.ledger.source_ids, 5 * _SAMPLE, plan.view))
    jobs = list(islice(filterfalse(transformer(plan.recipe).kept_out, stored), _SAMPLE))
    if not plan.version:
        return jobs
    outcomes = (trial.outcome for trial in run_draft(Graph.model_validate(plan.version.graph), jobs))
    return [each.document for each in outcomes if each and each.document is not None]


def _output_field(path: str, documents: list[Document]) -> OutputField:
    filled = [values for document in documents if (values := values_at(document, path))]
    return OutputField(path, len(filled), excerpt(filled[0][0]) if filled else "")
