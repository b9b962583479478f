"""A feed's settings as they stood when a sync began. Later edits leave work for the next one."""

from dataclasses import dataclass, replace
from typing import Any

from sqlmodel import Session

from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.destinations.base import Destination
from pipeline_studio.store import catalog
from pipeline_studio.store.ledger import Ledger, changes
from pipeline_studio.store.overlay import names_first_seen
from pipeline_studio.store.overlay.reading import View
from pipeline_studio.store.secrets import unsealed
from pipeline_studio.store.tables import Feed, Run, SourceRow, Version
from pipeline_studio.sync.transform import Recipe


@dataclass(frozen=True)
class Plan:
    feed: Feed
    sources: list[SourceRow]
    version: Version | None
    is_rebuild: bool = False
    is_rerun: bool = False  # of the unchanged jobs that `version` last ran
    up_to_request: int | None = None  # set if only the jobs of these delivery requests are to be run
    overlay_change: int | None = None  # the last change that this sync's overlay has seen

    @classmethod
    def of(cls, session: Session, feed: Feed) -> Plan:
        return cls(feed, catalog.sources_of(session, feed.id), catalog.latest_version(session, feed.pipeline_id))

    def with_feed(self, **changed: Any) -> Plan:
        return replace(self, feed=Feed(**self.feed.model_dump() | changed))

    @property
    def ledger(self) -> Ledger:
        source_ids = tuple(source.id for source in self.sources)
        cursor = None if self.is_rebuild else changes.cursor_of(self.feed, source_ids)
        rerun_version = self.version_id if self.is_rerun else None
        return Ledger(
            self.feed.id,
            source_ids,
            self.feed.generation,
            self.is_rebuild,
            cursor,
            rerun_version,
            self.up_to_request,
            self.overlay_change,
            names_first_seen(self.view.graph),
        )

    @property
    def view(self) -> View:
        return View(self.feed.id, self.version.graph if self.version else None)

    @property
    def trusted_generations(self) -> range:
        """Those whose documents are taken to be at the destination still. After a full resync, only the new one's."""
        last = self.feed.generation
        return range(self.feed.reruns[0] if self.feed.reruns[-1:] == [last] else last, last + 1)

    @property
    def revisions(self) -> list[list[int]]:
        """Changes whenever the feed's or a source's settings or the live version do."""
        rows: list[Feed | SourceRow] = [self.feed, *self.sources]
        return [*([each.id, each.revision] for each in rows), [self.version_id or 0]]

    def is_changed_since(self, run: Run) -> bool:
        """If so, the run's errors and holds may no longer apply."""
        return bool(run.revisions) and run.revisions != self.revisions

    @property
    def version_id(self) -> int | None:
        return self.version.id if self.version else None

    @property
    def recipe(self) -> Recipe:
        return Recipe.of_feed(self.version.graph if self.version else None, self.feed.filters, self.feed.max_age_days)


def configured_destination(feed: Feed) -> Destination:
    destination = DESTINATION_TYPES[feed.destination_type].model_validate(unsealed(feed.destination))
    return destination.with_state(feed.destination_state if feed.ledger_address == feed.address else {})
