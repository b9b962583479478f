"""A module or package for each source type. `formats` reads files, and `mapping` and `producers` make jobs."""

from pipeline_studio.common.registry import Registry
from pipeline_studio.sources.base import Source

SOURCE_TYPES = Registry(
    __name__,
    Source,
    helpers=(
        "company",
        "convert",
        "error_replies",
        "file_of_jobs",
        "formats",
        "http",
        "mapping",
        "paging",
        "producers",
        "waiting",
    ),
)
