"""Asking a model: strict schemas, the OpenRouter client, and never paying twice."""
