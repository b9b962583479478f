"""What AI calls cost, by feed, run, node and month (UTC). What is set aside counts against the budget too."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import FEEDS, SPENDING, Spent, now

line = SPENDING.c

_SPENT = select(func.coalesce(func.sum(line.cost + line.set_aside), 0.0)).where(
    line.feed_id == bindparam("feed"), line.month == bindparam("month")
)
_LEFT = select(FEEDS.c.ai_budget - _SPENT.scalar_subquery()).where(FEEDS.c.id == bindparam("feed"))
_ADD = (
    update(SPENDING)
    .where(line.id == bindparam("line"))
    .values(
        calls=line.calls + bindparam("more_calls"),
        reused=line.reused + bindparam("more_reused"),
        cost=line.cost + bindparam("more_cost"),
        set_aside=line.set_aside + bindparam("more_set_aside"),
    )
)


def this_month() -> str:
    return f"{now():%Y-%m}"


def budget_left(connection: Connection, feed_id: int) -> float:
    return float(connection.scalar(_LEFT, {"feed": feed_id, "month": this_month()}) or 0)


def open_line(connection: Connection, feed_id: int | None, run_id: int | None, node: str, month: str) -> int:
    new = insert(SPENDING).values(feed_id=feed_id, run_id=run_id, node=node, month=month, **Spent()._asdict())
    return int(connection.execute(new.returning(line.id)).scalar_one())


def add(connection: Connection, line_id: int, more: Spent) -> None:
    connection.execute(_ADD, {"line": line_id} | {f"more_{name}": value for name, value in more._asdict().items()})


def of_run(connection: Connection, run_id: int) -> Spent:
    sums = (func.coalesce(func.sum(line[name]), 0) for name in Spent._fields)
    return Spent._make(connection.execute(select(*sums).where(line.run_id == run_id)).one())


def roll_up(connection: Connection) -> None:
    """Past months keep one line for each feed and node."""
    groups = (line.feed_id, line.node, line.month)
    sums = (func.sum(line[name]).label(name) for name in Spent._fields)
    is_past = line.month < this_month()
    totals = connection.execute(select(*groups, *sums).where(is_past).group_by(*groups)).mappings().all()
    connection.execute(delete(SPENDING).where(is_past))
    if totals:
        connection.execute(insert(SPENDING), [dict(each) for each in totals])


def by_node(feed_id: int) -> dict[str, Spent]:
    """This month's."""
    return {node: spent for (node,), spent in _summed([line.node], line.feed_id == feed_id, line.month == this_month())}


def by_month_and_feed() -> list[tuple[tuple[str, int | None], Spent]]:
    """The feed is None for tests, `run` and feeds that were deleted."""
    return _summed([line.month, line.feed_id])


def _summed(groups: list[Any], *conditions: ColumnElement[bool]) -> list[tuple[Any, Spent]]:
    sums = [func.sum(line[name]) for name in Spent._fields]
    with reading() as session:
        rows = session.connection().execute(
            select(*groups, *sums).where(*conditions).group_by(*groups).order_by(*groups)
        )
        return [(tuple(row[: len(groups)]), Spent._make(row[len(groups) :])) for row in rows]
