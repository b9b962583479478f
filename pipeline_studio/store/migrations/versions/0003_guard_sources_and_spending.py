"""Record what the guards on sources, taken-over indexes, retries and AI spend need"""

import json
from contextlib import suppress

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "fill_rate",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("board", sa.String(), nullable=False),
        sa.Column("read_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("percents", sa.JSON(), nullable=False),
        sa.Column("lost", sa.JSON(), nullable=False),
        sa.Column("sample_hash", sa.LargeBinary(), nullable=False),
        sa.Column("newest_job", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["source_id"], ["source.id"], name="fk_fill_rate_source_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_fill_rate"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_fill_rate_source_id_board", "fill_rate", ["source_id", "board"])
    op.add_column("feed", sa.Column("retry_at", sa.DateTime(timezone=True)))
    op.add_column("feed", sa.Column("rerun_on", sa.Date()))
    op.add_column(
        "feed", sa.Column("has_looked_for_documents", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("feed", sa.Column("ai_history", sa.JSON()))
    op.add_column("run", sa.Column("ai_set_aside", sa.Float(), nullable=False, server_default="0"))
    op.add_column("spending", sa.Column("set_aside", sa.Float(), nullable=False, server_default="0"))
    op.add_column("ledger", sa.Column("source_id", sa.Integer()))
    op.add_column("ledger", sa.Column("is_inherited", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute(
        """UPDATE ledger SET source_id = (
            SELECT job.source_id FROM feed_source JOIN job ON job.source_id = feed_source.source_id
            WHERE feed_source.feed_id = ledger.feed_id AND job.key = ledger.key ORDER BY position LIMIT 1
        )"""
    )
    # A misread date may have expired a job, so those are looked at again.
    op.execute("UPDATE ledger SET generation = 0 WHERE node = 'feed expiry'")
    op.execute("UPDATE feed SET caught_up = '{}'")
    _list_max_tokens()


def _list_max_tokens() -> None:
    """The values that answers may have been saved under."""
    limits = {4096}
    for query in ("SELECT graph FROM version", "SELECT draft AS graph FROM pipeline"):
        for graph in op.get_bind().scalars(sa.text(query).columns(graph=sa.JSON)):
            for node in graph["nodes"]:
                with suppress(KeyError, TypeError, ValueError):  # a draft may hold anything
                    limits.add(int(node["config"]["maxTokens"]))
    insert = sa.text("INSERT INTO setting (name, value) VALUES ('max tokens', :value)")
    op.get_bind().execute(insert, {"value": json.dumps(sorted(limits))})
