"""The database: tables, migrations, queries, locks and secrets."""
