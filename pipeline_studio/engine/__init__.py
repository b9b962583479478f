"""Runs one job through a graph of nodes. Knows no database, page or destination."""
