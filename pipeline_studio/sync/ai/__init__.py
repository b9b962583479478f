"""AI calls during a sync, with saved answers and the budget."""
