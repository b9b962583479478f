"""Let one read of a source serve all the feeds that are due"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for name in ("scheduled_at", "read_at"):
        op.add_column("feed", sa.Column(name, sa.DateTime(timezone=True)))
    op.create_table(
        "shared_read",
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("outcome", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["source_id"], ["source.id"], name="fk_shared_read_source_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("source_id", name="pk_shared_read"),
    )
