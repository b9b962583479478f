"""A module or package for each source type. `formats` reads files, and `producers` converts known records."""

from pipeline_studio.common.registry import Registry
from pipeline_studio.sources.base import Source

SOURCE_TYPES = Registry(__name__, Source, helpers=("company", "formats", "http", "producers"))
