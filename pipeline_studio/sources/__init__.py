"""A module a source type. `formats` reads files, and `shapes` turns known records into the job shape."""

from pipeline_studio.engine.registry import Registry
from pipeline_studio.sources.base import Source

SOURCE_TYPES = Registry(__name__, Source)
