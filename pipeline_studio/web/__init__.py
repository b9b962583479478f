"""The dashboard: pages, their state, the HTTP API, and how they are served."""
