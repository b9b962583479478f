"""When feeds sync, and alerts about those that need attention."""
