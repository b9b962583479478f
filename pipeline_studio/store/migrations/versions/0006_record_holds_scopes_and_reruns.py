"""Record why a sync is held, what it looked at, reruns, reads of sources, and requests to deliver edited jobs"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    columns: list[tuple[str, str, Any, Any]] = [
        ("source", "mapping", sa.JSON(), "{}"),
        ("source", "conversion", sa.String(), ""),
        ("feed", "ai_needs_approval", sa.Boolean(), sa.false()),
        ("feed", "delivers_all", sa.Boolean(), sa.false()),
        ("source", "failed_count", sa.Integer(), "0"),
        ("feed", "reruns", sa.JSON(), "[]"),
        ("feed", "holds", sa.JSON(), "{}"),
        ("run", "scope", sa.String(), "sources"),
        ("run", "holds", sa.JSON(), "[]"),
        ("run", "revisions", sa.JSON(), "[]"),
        *(("run", count, sa.Integer(), "0") for count in ("jobs", "merged", "waiting", "still_failed")),
    ]
    for table, name, kind, default in columns:
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    op.add_column("feed", sa.Column("deliver_at", sa.DateTime(timezone=True)))
    has_failed = sa.text("state = 'failed'")
    op.create_index(
        "ix_ledger_feed_id_state", "ledger", ["feed_id", "state"], sqlite_where=has_failed, postgresql_where=has_failed
    )
    op.create_table(
        "delivery_request",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("feed_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["feed_id"], ["feed.id"], name="fk_delivery_request_feed_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_delivery_request"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_delivery_request_feed_id", "delivery_request", ["feed_id"])
    op.create_table(
        "source_read",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("read_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("seconds", sa.Float(), nullable=False),
        *(sa.Column(count, sa.Integer(), nullable=False) for count in ("read", "stored", "failed")),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("failures", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["source_id"], ["source.id"], name="fk_source_read_source_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_source_read"),
    )
    op.create_index("ix_source_read_source_id", "source_read", ["source_id"])
