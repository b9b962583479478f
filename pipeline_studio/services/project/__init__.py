"""The project file: `apply`, `export` and `run`."""
