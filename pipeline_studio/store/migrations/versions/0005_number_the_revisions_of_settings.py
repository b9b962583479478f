"""Give sources and feeds a revision, so that a stale form cannot overwrite newer settings"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for table in ("source", "feed"):
        op.add_column(table, sa.Column("revision", sa.Integer(), nullable=False, server_default="1"))
