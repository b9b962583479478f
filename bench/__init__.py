"""Benchmarks and the soak test. docs/speed.md says how to run each."""
