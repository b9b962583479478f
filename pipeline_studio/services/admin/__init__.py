"""Access, settings, backups, metrics and the demo."""
