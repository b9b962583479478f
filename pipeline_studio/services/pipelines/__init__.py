"""Drafts, versions, pinned jobs and starters."""
