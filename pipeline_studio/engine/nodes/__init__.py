"""A module a node type. Adding a module here adds it to the palette, the forms and the reference."""

from pipeline_studio.common.registry import Registry
from pipeline_studio.engine.nodes.base import NodeType

NODE_TYPES = Registry(__name__, NodeType)
