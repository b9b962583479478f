"""A module a source type. `formats` reads files, `shapes` converts known records, and `remote` speaks HTTP."""

from pipeline_studio.engine.registry import Registry
from pipeline_studio.sources.base import Source

SOURCE_TYPES = Registry(__name__, Source)
