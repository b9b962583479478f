"""A module a destination type, with its limits as data."""

from pipeline_studio.destinations.base import Destination
from pipeline_studio.engine.registry import Registry

DESTINATION_TYPES = Registry(__name__, Destination)
