"""Text helpers that know nothing of jobs."""
