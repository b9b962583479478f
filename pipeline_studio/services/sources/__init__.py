"""Setting up sources and reading them."""
