"""Finding, hiding and searching jobs."""
