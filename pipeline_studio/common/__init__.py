"""JSON, paths, text, settings models and errors: what every other package may use."""
