"""Notices that a source has changed shape: a field that nearly all its jobs had is now empty in most of them.

The jobs are stored all the same, but no feed runs them until the field is back or the user accepts the loss.
"""

from collections.abc import Collection, Iterable, Sequence

from sqlmodel import Session

from pipeline_studio.common.documents import content_hash, decode
from pipeline_studio.common.fields import fields_of
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.store import fill_rates, ledger, sampling
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.tables import FillRate, SourceRow

_SAMPLE = 600
_DEPTH = 2  # company.name, but nothing inside it
_NEARLY_ALL, _HALF = 90, 50  # percent
_MIN_JOBS = 5  # in fewer, it is an edit and no pattern
_LOSSES_NAMED = 3


def measure(source: SourceRow, unread_parts: Collection[str] = ()) -> None:
    """Record the stored jobs' fill rates. Call with the source's lock held."""
    with reading() as session:
        unseen = fill_rates.latest(session, source.id)
    measured = []
    for board, sample in sampling.by_board(source.id, _SAMPLE, SOURCE_TYPES[source.type].has_boards):
        before, sample_hash = unseen.pop(board, None), content_hash(sorted(sample.items()))
        if not before or before.sample_hash != sample_hash:
            percents, lost = _rates(sorted(sample), before)
            # Half a read may show half a loss, which must not become the rate to compare with.
            if lost or not before or board not in unread_parts:
                is_same = before and (before.percents, before.lost) == (percents, lost)
                row = (
                    before
                    if before and is_same
                    else FillRate(source_id=source.id, board=board, percents=percents, lost=lost)
                )
                measured.append(row.sqlmodel_update({"sample_hash": sample_hash, "newest_job": max(sample)}))
    if measured or unseen:
        with writing() as session:
            fill_rates.forget(session, source.id, list(unseen))
            session.add_all(measured)


def _rates(job_ids: list[int], before: FillRate | None) -> tuple[dict[str, int], dict[str, int]]:
    """Each field's percent, and the earlier percent of each that is lost."""
    older = [each for each in job_ids if before and each <= before.newest_job]
    filled_older, filled_newer = _filled(older), _filled(job_ids[len(older) :])
    percents = {
        name: round(100 * (filled_older.get(name, 0) + filled_newer.get(name, 0)) / len(job_ids))
        for name in filled_older | filled_newer
    }
    had = dict(before.lost) if before else {}
    fallen = {
        name: percent
        for name, percent in (before.percents.items() if before and len(older) >= _MIN_JOBS else ())
        if percent >= _NEARLY_ALL and 100 * filled_older.get(name, 0) < _HALF * len(older)
    }
    if fallen and ledger.would_replace_documents(older):  # else there is nothing to protect
        had |= fallen
    return percents, {name: percent for name, percent in had.items() if percents.get(name, 0) < _HALF}


def _filled(job_ids: list[int]) -> dict[str, int]:
    jobs = (decode(body) for _, body in sampling.stored_bodies(job_ids))
    return {name: use.filled for name, use in fields_of(jobs, _DEPTH).items()}


def describe(losses: Iterable[FillRate], sources: Sequence[SourceRow]) -> str:
    names = {source.id: source.name for source in sources}
    falls = [
        f"{field} fell from {percent}% to {each.percents.get(field, 0)}% in {names[each.source_id]}"
        + (f" ({each.board})" if each.board else "")
        for each in losses
        for field, percent in each.lost.items()
        if not any(field.startswith((f"{parent}.", f"{parent}[")) for parent in each.lost)
    ]
    more = len(falls) - _LOSSES_NAMED
    return "; ".join(falls[:_LOSSES_NAMED]) + (f"; and {more:,} more" if more > 0 else "")


def accept(session: Session, source_ids: Iterable[int], fields: Collection[str] | None = None) -> None:
    """Accept the loss of these fields, by default of all that are lost now."""
    for each in fill_rates.with_losses(session, source_ids):
        each.lost = {name: percent for name, percent in each.lost.items() if fields is not None and name not in fields}
