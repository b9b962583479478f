"""Pipeline Studio: visual pipelines for job postings, and the sync that keeps an index in step."""
