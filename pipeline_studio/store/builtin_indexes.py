"""A built-in index belongs to a feed. With no feed, nobody can search it or remove its documents."""

from pipeline_studio.destinations.builtin import BuiltinDestination
from pipeline_studio.store import catalog
from pipeline_studio.store.database import writing
from pipeline_studio.store.tables import Feed


def erase_unused() -> None:
    with writing() as session:  # so that no feed takes one meanwhile
        feeds = catalog.every(session, Feed)
        used = {address for feed in feeds for address in (feed.address, feed.ledger_address)}
        for index in BuiltinDestination.on_disk():
            if (address := index.address()) not in used:
                index.erase()
                for feed in feeds:
                    feed.former_address = "" if feed.former_address == address else feed.former_address
