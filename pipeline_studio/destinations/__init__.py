"""A module or package for each destination type, with its limits as data."""

from pipeline_studio.common.registry import Registry
from pipeline_studio.destinations.base import Destination

DESTINATION_TYPES = Registry(__name__, Destination, helpers=("shared",))
