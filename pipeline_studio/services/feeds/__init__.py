"""Setting up feeds, syncing them, and how they stand."""
