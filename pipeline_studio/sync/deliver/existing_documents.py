"""What a feed finds at its destination that its ledger does not know."""

from contextlib import suppress

from pyroaring import BitMap
from sqlmodel import Session
from xxhash import xxh32_intdigest

from pipeline_studio.common.errors import StopSync
from pipeline_studio.destinations.base import OwnIndex, SharedIndex
from pipeline_studio.store import jobs, ledger
from pipeline_studio.store.database import writing
from pipeline_studio.store.ledger import Ledger
from pipeline_studio.store.tables import Feed
from pipeline_studio.sync.report import Tally


def follow_address(session: Session, feed: Feed) -> None:
    """The ledger describes one address. Call with the feed's lock held."""
    if feed.ledger_address != feed.address:
        if ledger.forget(session, feed.id):
            feed.former_address = feed.ledger_address
        feed.ledger_address, feed.has_looked_for_documents, feed.destination_state = feed.address, False, {}


def drop_unknown(rows: Ledger, index: OwnIndex) -> None:
    """An earlier feed left them, and nothing else would remove them."""
    for keys in index.keys():  # noqa: SIM118
        if unknown := rows.without_documents(keys):
            index.remove(unknown)


def inherit(rows: Ledger, index: SharedIndex, tally: Tally) -> bool:
    """Note which jobs have a document already, so that it goes with its job even if the feed never replaces it.

    False if the index cannot be read: a key may be allowed only to write.
    """
    there = BitMap()  # of hashes, for flat memory. A false match costs one needless deletion
    with suppress(StopSync):
        for ids in index.ids():
            there.update([xxh32_intdigest(each.encode()) for each in ids])
            tally.progress()
        for keys in jobs.keys(rows.source_ids) if there else ():
            if found := [key for key in keys if xxh32_intdigest(index.id_of(key).encode()) in there]:
                with writing() as session:
                    rows.inherit(session, found)
        return True
    return False
