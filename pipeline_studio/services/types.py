"""The types of lower layers that services take and return. `web` and `cli` import them from here."""

from pipeline_studio.destinations.builtin.search import Facet, Query
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import Status
from pipeline_studio.engine.validation import Problem
from pipeline_studio.sources.formats.records import parse_json
from pipeline_studio.store.tables import Feed, Run, Spent, now

__all__ = [
    "Facet",
    "Feed",
    "Graph",
    "Problem",
    "Query",
    "Run",
    "Spent",
    "Status",
    "now",
    "parse_json",
]
