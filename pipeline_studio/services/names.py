"""Names are how files, commands and people refer to things, so each is unique among its kind."""

import itertools

from sqlmodel import Session

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.settings import parse_settings
from pipeline_studio.services.specs import Renaming
from pipeline_studio.store import catalog
from pipeline_studio.store.tables import Feed, Pipeline, SourceRow


def available_name[Named: (SourceRow, Pipeline, Feed)](
    session: Session, table: type[Named], name: str, own_id: int | None = None
) -> str:
    kind = str(table.__tablename__)
    if not name.strip():
        raise UserError(f"Give the {kind} a name")
    name = parse_settings(Renaming, {"name": name}, kind.title(), by_label=True).name
    holder = catalog.find(session, table, name)
    if holder and holder.id != own_id:
        raise UserError(f"There is already a {kind} named “{name}”. Choose another name")
    return name


def fresh_name[Named: (SourceRow, Pipeline, Feed)](session: Session, table: type[Named], wanted: str) -> str:
    wanted = wanted[:90]
    candidates = itertools.chain([wanted], (f"{wanted} {number}" for number in itertools.count(2)))
    return next(name for name in candidates if not catalog.find(session, table, name))
