"""Keep a sample of the text of jobs that share their employer and title with very many others"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("job_summary", sa.Column("sketch", sa.LargeBinary()))
