"""The types of lower layers that services take and return. `web` and `cli` import them from here."""

from pipeline_studio.destinations.builtin import MATCH_END, MATCH_START, Hit, Query
from pipeline_studio.destinations.builtin.facet_tables import Facet
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import Status
from pipeline_studio.engine.validation import Problem
from pipeline_studio.sources.formats.records import parse_json
from pipeline_studio.store.tables import Feed, Run, Spent, now

__all__ = [
    "MATCH_END",
    "MATCH_START",
    "Facet",
    "Feed",
    "Graph",
    "Hit",
    "Problem",
    "Query",
    "Run",
    "Spent",
    "Status",
    "now",
    "parse_json",
]
