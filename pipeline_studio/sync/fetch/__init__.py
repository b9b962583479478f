"""From a source into the job store."""
