"""Benchmarks. Run each from the repository's root: `.venv/bin/python -m bench.NAME`."""
