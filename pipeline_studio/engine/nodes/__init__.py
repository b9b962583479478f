"""A module a node type. Adding a module here adds it to the palette, the forms and the reference."""

from pipeline_studio.engine.nodes.base import NodeType
from pipeline_studio.engine.registry import Registry

NODE_TYPES = Registry(__name__, NodeType)
