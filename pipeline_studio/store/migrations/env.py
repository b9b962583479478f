"""Alembic's entry point. database.py hands over a connection; the `alembic` command opens the usual database."""

from contextlib import ExitStack

from alembic import context

from pipeline_studio.store.database import writing
from pipeline_studio.store.tables import JOBS

with ExitStack() as stack:
    connection = context.config.attributes.get("connection") or stack.enter_context(writing()).connection()
    context.configure(connection=connection, target_metadata=JOBS.metadata, render_as_batch=True)
    context.run_migrations()
