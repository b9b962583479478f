"""Works out each feed's overlay: the owner's edits, and which jobs are duplicates."""
