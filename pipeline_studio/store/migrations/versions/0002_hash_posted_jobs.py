"""Give posted jobs a raw hash too, as samples are drawn in its order"""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("UPDATE job SET raw_hash = hash WHERE id IN (SELECT id FROM job WHERE length(raw_hash) = 0)")
