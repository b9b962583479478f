"""Keeps a destination in step with its sources: fetch, deliver, remove, and when to do so."""
