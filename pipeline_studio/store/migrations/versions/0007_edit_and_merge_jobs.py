"""Add edits, companies and duplicates, and put hidden jobs in their feeds' overlays"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("job", sa.Column("first_seen_at", sa.BigInteger()))
    op.add_column("change", sa.Column("feed_id", sa.Integer()))
    op.add_column("ledger", sa.Column("patch_hash", sa.BigInteger()))
    op.add_column("hidden", sa.Column("hidden_with", sa.String()))
    op.add_column("feed", sa.Column("duplicates", sa.String(), nullable=False, server_default="keep"))
    for name in ("overlay_cursor", "destination_state"):
        op.add_column("feed", sa.Column(name, sa.JSON(), nullable=False, server_default="{}"))
    op.create_table(
        "job_summary",
        _required("job_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite")),
        _required("source_id", sa.Integer()),
        _required("is_stale", sa.Boolean()),
        sa.Column("link_hash", sa.BigInteger()),
        sa.Column("role_hash", sa.BigInteger()),
        *(_required(name, sa.String()) for name in ("published_at", "company_key", "words", "key", "company", "place")),
        _reference("job_summary", "job_id", "job"),
        sa.PrimaryKeyConstraint("job_id", name="pk_job_summary"),
    )
    _index("job_summary", "source_id")
    _index("job_summary", "link_hash", "source_id")
    _index("job_summary", "role_hash", "source_id")
    _index("job_summary", "is_stale", where="is_stale")
    op.create_table(
        "edit",
        _required("source_id", sa.Integer()),
        _required("key", sa.String()),
        _required("fields", sa.JSON()),
        sa.Column("featured_until", sa.DateTime(timezone=True)),
        sa.Column("hidden_at", sa.DateTime(timezone=True)),
        sa.Column("hidden_with", sa.String()),
        _reference("edit", "source_id", "source"),
        sa.PrimaryKeyConstraint("source_id", "key", name="pk_edit"),
    )
    _index("edit", "featured_until")
    op.create_table(
        "company",
        _required("key", sa.String()),
        _required("name", sa.String()),
        _required("fields", sa.JSON()),
        _required("is_blocked", sa.Boolean()),
        sa.PrimaryKeyConstraint("key", name="pk_company"),
    )
    op.create_table(
        "distinct_pair",
        _required("source_id", sa.Integer()),
        _required("key", sa.String()),
        _required("other_source_id", sa.Integer()),
        _required("other_key", sa.String()),
        _reference("distinct_pair", "source_id", "source"),
        _reference("distinct_pair", "other_source_id", "source"),
        sa.PrimaryKeyConstraint("source_id", "key", "other_source_id", "other_key", name="pk_distinct_pair"),
    )
    op.create_table(
        "job_overlay",
        _required("feed_id", sa.Integer()),
        _required("key", sa.String()),
        _required("source_id", sa.Integer()),
        _required("state", sa.String()),
        sa.Column("duplicate_of", sa.String()),
        sa.Column("patch", sa.LargeBinary()),
        sa.Column("patch_hash", sa.BigInteger()),
        sa.Column("review_at", sa.BigInteger()),
        _reference("job_overlay", "feed_id", "feed"),
        sa.PrimaryKeyConstraint("feed_id", "key", "source_id", name="pk_job_overlay"),
    )
    _index("job_overlay", "feed_id", "duplicate_of", where="duplicate_of IS NOT NULL")
    _index("job_overlay", "feed_id", "review_at", where="review_at IS NOT NULL")
    op.execute("INSERT INTO job_overlay (feed_id, key, source_id, state) SELECT feed_id, key, 0, 'hidden' FROM hidden")


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _reference(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{target}.id"], name=f"fk_{table}_{column}", ondelete="CASCADE")


def _index(table: str, *columns: str, where: str | None = None) -> None:
    condition = sa.text(where) if where else None
    op.create_index(
        f"ix_{table}_{'_'.join(columns)}", table, columns, sqlite_where=condition, postgresql_where=condition
    )
